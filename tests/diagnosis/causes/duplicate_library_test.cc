#include "sample_facts.h"

namespace symdb {
namespace {

TEST(DuplicateLibraryRule, TriesAnyBuildOfTheCopyThatAPackageInstalled) {
  Facts facts = FailsToStart(FailedStart::Reason::kSecondCopy);
  facts.provider = {kCoreLibrary, Basis::kFiles};
  EXPECT_EQ(Verdict(facts), "duplicate-library, proved");
  EXPECT_EQ(DuplicateLibraryRule(facts)->trials.choice, Trials::Builds::kAny);
  EXPECT_FALSE(DuplicateLibraryRule(FailsToStart(FailedStart::Reason::kCrash)));
}

}  // namespace
}  // namespace symdb
