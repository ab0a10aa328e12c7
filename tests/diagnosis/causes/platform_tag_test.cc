#include "sample_facts.h"

namespace symdb {
namespace {

TEST(PlatformTagRule, ReportsAnExceededPromise) {
  Facts facts = FactsOf(std::nullopt);
  EXPECT_FALSE(PlatformTagRule(facts));
  facts.exceeded_promise = {{"GLIBC_2.34", "GLIBC_2.17"}, Basis::kFiles};
  EXPECT_EQ(Verdict(facts), "platform-tag, proved");
}

}  // namespace
}  // namespace symdb
