#include "sample_facts.h"

namespace symdb {
namespace {

TEST(BuildVariantRule, NeedsTheFileToShowThatThisBuildLacksIt) {
  Facts facts = ExportedIn("2.0", LacksSymbol("f"));
  facts.age = {Age::kSameVersion, Basis::kFiles};
  EXPECT_EQ(Verdict(facts), "build-variant, proved");
  EXPECT_FALSE(BuildVariantRule(Pasted(facts)));
}

TEST(BuildVariantRule, TakesLinkageForAnOptionAndParametersNot) {
  EXPECT_EQ(Verdict(WithNearest("parse", LacksSymbol("_Z5parsei"))), "build-variant, likely");
  EXPECT_FALSE(BuildVariantRule(WithNearest("_Z5parseib", LacksSymbol("_Z5parsei"))));
}

}  // namespace
}  // namespace symdb
