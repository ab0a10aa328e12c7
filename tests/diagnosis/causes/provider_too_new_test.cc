#include "sample_facts.h"

namespace symdb {
namespace {

TEST(ProviderTooNewRule, IsAsFirmAsTheProvidersAge) {
  Facts facts = ExportedIn("1.0", LacksSymbol("f"));
  facts.age = {Age::kNewer, Basis::kFiles};
  EXPECT_EQ(Verdict(facts), "provider-too-new, proved");
  facts.age.basis = Basis::kInferred;
  EXPECT_EQ(Verdict(facts), "provider-too-new, likely");
  facts.age.value = Age::kOlder;
  EXPECT_FALSE(ProviderTooNewRule(facts));
}

TEST(ProviderTooNewRule, ReadsTheNumberOfAnInlineNamespace) {
  constexpr char kOlder[] = "_ZN4absl12lts_202301251fEv";
  constexpr char kNewer[] = "_ZN4absl12lts_202401161fEv";
  EXPECT_EQ(Verdict(WithNearest(kNewer, LacksSymbol(kOlder))), "provider-too-new, proved");
  EXPECT_FALSE(ProviderTooNewRule(WithNearest(kOlder, LacksSymbol(kNewer))));
}

}  // namespace
}  // namespace symdb
