#include "sample_facts.h"

namespace symdb {
namespace {

TEST(NumpyAbiRule, AdvisesTheRangeThatTheModuleTakes) {
  const auto range = [](const Facts& facts) {
    return std::get<InstallWithin>(NumpyAbiRule(facts)->advice.at(0)).versions;
  };
  Facts facts = FailsToStart(FailedStart::Reason::kNumpyTooNew);
  EXPECT_EQ(Verdict(facts), "numpy-abi, proved");
  EXPECT_EQ(range(facts), "<2");
  facts.start.value = {.reason = FailedStart::Reason::kNumpyTooOld, .wanted = "1.25"};
  EXPECT_EQ(range(facts), ">=1.25");
  EXPECT_FALSE(NumpyAbiRule(FailsToStart(FailedStart::Reason::kCythonLayout)));
}

}  // namespace
}  // namespace symdb
