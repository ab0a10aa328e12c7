#include "sample_facts.h"

namespace symdb {
namespace {

TEST(UndeclaredProviderRule, AsksForARequirementOnTheHolder) {
  Facts facts = LacksLibrary("libcore.so");
  facts.undeclared = {true, Basis::kFiles};
  EXPECT_FALSE(UndeclaredProviderRule(facts));
  facts.exporters.builds = {BuildOf("core", "1.0")};
  EXPECT_EQ(Verdict(facts), "undeclared-provider, proved");
  EXPECT_EQ(std::get<Require>(UndeclaredProviderRule(facts)->advice.at(0)).package, "core");
}

}  // namespace
}  // namespace symdb
