#include "sample_facts.h"

namespace symdb {
namespace {

TEST(ShadowedRule, RemovesTheEntryThatChoseTheCopy) {
  Facts facts = LacksSymbol("f");
  facts.loaded_copy = {{"libcore.so", "/opt/libcore.so", SearchRule::kLibraryPath, "/opt"},
                       Basis::kFiles};
  EXPECT_FALSE(ShadowedRule(facts));

  facts.other_copies = {{kCoreLibrary.path, true}};
  EXPECT_EQ(Verdict(facts), "shadowed, proved");
  const Trials trials = ShadowedRule(facts)->trials;
  const auto& edit = std::get<EditVariable>(trials.adjustments.at(0));
  EXPECT_EQ(edit.edit, EditVariable::Edit::kRemove);
  EXPECT_EQ(edit.entry, "/opt");
  EXPECT_FALSE(trials.consumer);
}

TEST(ShadowedRule, APrivateSymbolOfGlibcMeansTwoGlibcs) {
  EXPECT_EQ(Verdict(LacksSymbol("_dl_x", "GLIBC_PRIVATE")), "shadowed, likely");
  EXPECT_FALSE(ShadowedRule(LacksSymbol("_dl_x", "GLIBC_2.34")));
}

TEST(ShadowedRule, AProviderThatLddShowsOutsideIsOnlyLikely) {
  Facts facts = Pasted(LacksSymbol("f"));
  facts.outside_copies = {{{"libcore.so", "/opt/libcore.so"}, true}};
  EXPECT_EQ(Verdict(facts), "shadowed, likely");
}

}  // namespace
}  // namespace symdb
