#include "sample_facts.h"

namespace symdb {
namespace {

TEST(NeverDefinedRule, HoldsOnlyIfNobodyExportsIt) {
  Facts facts = LacksSymbol("ext_helper");
  EXPECT_FALSE(NeverDefinedRule(facts));
  facts.looks_like_own = Fact<bool>{true, Basis::kInferred};
  EXPECT_EQ(Verdict(facts), "never-defined, likely");
  facts.exporters.builds = {BuildOf("core", "1.0")};
  EXPECT_FALSE(NeverDefinedRule(facts));
}

}  // namespace
}  // namespace symdb
