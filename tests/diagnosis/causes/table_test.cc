#include "sample_facts.h"

namespace symdb {
namespace {

TEST(CauseTable, ACertainCauseComesAloneAndLaterFactsAreNeverSought) {
  Facts facts = IsRefused(Refusal::Reason::kOtherArch);
  bool sought = false;
  facts.altered_file = LazyFact<AlteredFile>::From([&sought] {
    sought = true;
    return Fact<AlteredFile>();
  });
  EXPECT_EQ(RankCauses({&facts, 1}).size(), 1);
  EXPECT_FALSE(sought);
}

TEST(CauseTable, GuessesAreRankedAndOnlyTheFirstIsLikely) {
  Facts facts = ExportedIn("1.0", Pasted(LacksSymbol("f")));
  facts.history.value.absent_after = {"2.0"};
  facts.age = {Age::kNewer, Basis::kText};
  facts.linked = {false, Basis::kText};
  const std::vector<Diagnosed> ranked = RankCauses({&facts, 1});
  ASSERT_EQ(ranked.size(), 2);
  EXPECT_EQ(ranked[0].finding.cause, Cause::kUnderlinked);
  EXPECT_EQ(ranked[0].finding.confidence, Confidence::kLikely);
  EXPECT_EQ(ranked[1].finding.cause, Cause::kProviderTooNew);
  EXPECT_EQ(ranked[1].finding.confidence, Confidence::kUnknown);
}

TEST(CauseTable, ATextProvesNothing) {
  EXPECT_EQ(Verdict(Pasted(IsRefused(Refusal::Reason::kStaticTls))), "loader-refusal, likely");
}

}  // namespace
}  // namespace symdb
