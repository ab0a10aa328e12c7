#include "sample_facts.h"

namespace symdb {
namespace {

TEST(LoaderRefusalRule, AdvisesByTheReason) {
  EXPECT_EQ(Verdict(IsRefused(Refusal::Reason::kLfsPointer)), "loader-refusal, proved");
  EXPECT_TRUE(Advises(LoaderRefusalRule(IsRefused(Refusal::Reason::kExecutableStack)),
                      Advice::kClearExecutableStack));
  const Trials trials = LoaderRefusalRule(IsRefused(Refusal::Reason::kStaticTls))->trials;
  EXPECT_EQ(std::get<EditVariable>(trials.adjustments.at(0)).entry, kCoreLibrary.path);
}

TEST(LoaderRefusalRule, ClaimsNothingWhereWindowsGivesNoReason) {
  EXPECT_FALSE(LoaderRefusalRule(IsRefused(Refusal::Reason::kSomeDllMissing)));
}

}  // namespace
}  // namespace symdb
