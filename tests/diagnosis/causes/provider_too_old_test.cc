#include "sample_facts.h"

namespace symdb {
namespace {

TEST(ProviderTooOldRule, IsProvedByLaterBuilds) {
  Facts facts = ExportedIn("3.0", LacksSymbol("f"));
  EXPECT_FALSE(ProviderTooOldRule(facts));
  facts.age = {Age::kOlder, Basis::kFiles};
  EXPECT_EQ(Verdict(facts), "provider-too-old, proved");
}

TEST(ProviderTooOldRule, GoesByADeclaredRangeWithoutAnIndex) {
  Facts facts = LacksSymbol("f");
  facts.range_breach = {{{kApp, "core>=3"}, kCoreLibrary, Age::kOlder}, Basis::kInferred};
  EXPECT_EQ(Verdict(facts), "provider-too-old, likely");
  EXPECT_EQ(FindCause(facts).finding.provider.package, kCore);
}

}  // namespace
}  // namespace symdb
