#include "sample_facts.h"

namespace symdb {
namespace {

TEST(UnderlinkedRule, NamesTheHolderUnlessTheProviderIsLinked) {
  Facts facts = LacksSymbol("f");
  facts.holder = Fact<Holder>{{{kCoreLibrary}, "libcore.so", true}, Basis::kFiles};
  EXPECT_EQ(Verdict(facts), "underlinked, proved");
  EXPECT_EQ(UnderlinkedRule(facts)->provider.path, kCoreLibrary.path);
  facts.linked = {true, Basis::kFiles};
  EXPECT_FALSE(UnderlinkedRule(facts));
}

TEST(UnderlinkedRule, PatchesOnlyTheUsersOwnFile) {
  Facts facts = LacksSymbol("f");
  facts.holder = Fact<Holder>{{{kCoreLibrary}, "libcore.so", true}, Basis::kFiles};
  EXPECT_TRUE(std::holds_alternative<EditVariable>(UnderlinkedRule(facts)->trials.adjustments[0]));
  facts.built_by_user = true;
  EXPECT_TRUE(std::holds_alternative<AddNeed>(UnderlinkedRule(facts)->trials.adjustments[0]));
}

}  // namespace
}  // namespace symdb
