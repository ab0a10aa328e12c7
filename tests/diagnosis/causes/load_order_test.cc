#include "sample_facts.h"

namespace symdb {
namespace {

TEST(LoadOrderRule, NeedsAnEarlierImportThatBroughtTheCopy) {
  Facts facts = LacksSymbol("f");
  facts.loaded_copy = {{"libcore.so", "/env/first/libcore.so"}, Basis::kFiles};
  facts.other_copies = {{"/env/app/libcore.so", true}};
  EXPECT_FALSE(LoadOrderRule(facts));

  facts.earlier_import = {{{"/env/first/ext.so"}}, Basis::kFiles};
  facts.better_order = {"app", "first"};
  EXPECT_EQ(Verdict(facts), "load-order, proved");
  EXPECT_EQ(std::get<ImportFirst>(LoadOrderRule(facts)->advice.at(0)).package, "app");
}

}  // namespace
}  // namespace symdb
