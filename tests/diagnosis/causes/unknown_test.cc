#include "sample_facts.h"

namespace symdb {
namespace {

TEST(UnknownRule, SaysWhatWasExamined) {
  Facts facts = LacksSymbol("f");
  facts.libraries_in_scope = 7;
  EXPECT_EQ(Verdict(facts), "unknown, unknown");
  EXPECT_EQ(FindCause(facts).finding.Get<NotInScope>()->libraries, 7);
}

TEST(UnknownRule, GivesWayToGuesses) {
  EXPECT_TRUE(UnknownRule(Pasted(LacksSymbol("f"))));
  EXPECT_FALSE(UnknownRule(ExportedIn("1.0", Pasted(LacksSymbol("f")))));
}

}  // namespace
}  // namespace symdb
