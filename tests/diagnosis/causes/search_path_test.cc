#include "sample_facts.h"

namespace symdb {
namespace {

TEST(SearchPathRule, ReportsAnEntryThatLeavesTheInstallation) {
  Facts facts = FactsOf(std::nullopt);
  EXPECT_FALSE(SearchPathRule(facts));
  facts.escaping_path = {{"/home/builder/lib"}, Basis::kFiles};
  EXPECT_EQ(Verdict(facts), "search-path, proved");
}

}  // namespace
}  // namespace symdb
