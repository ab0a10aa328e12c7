#include "sample_facts.h"

namespace symdb {
namespace {

TEST(RuntimeTooOldRule, ReplacesTheCompilersRuntimeButNeverGlibc) {
  Facts facts = LacksVersion("libx.so.6", "X_2.38");
  facts.provider = {kCoreLibrary, Basis::kFiles};
  EXPECT_FALSE(RuntimeTooOldRule(facts));

  facts.library_kind = LibraryKind::kCompilerRuntime;
  EXPECT_EQ(Verdict(facts), "runtime-too-old, proved");
  EXPECT_THAT(RuntimeTooOldRule(facts)->trials.providers, testing::ElementsAre(kCore));

  facts.library_kind = LibraryKind::kGlibc;
  EXPECT_TRUE(RuntimeTooOldRule(facts)->trials.providers.empty());
  EXPECT_EQ(RuntimeTooOldRule(facts)->trials.consumer, kApp);
}

}  // namespace
}  // namespace symdb
