#include "sample_facts.h"

namespace symdb {
namespace {

TEST(MissingLibraryRule, TriesTheFolderOfACopyThatIsNotSearched) {
  Facts facts = LacksLibrary("libcore.so");
  facts.other_copies = {{kCoreLibrary.path}};
  EXPECT_EQ(Verdict(facts), "missing-library, proved");
  const Trials trials = MissingLibraryRule(facts)->trials;
  EXPECT_EQ(std::get<EditVariable>(trials.adjustments.at(0)).entry, "/env/core");
  EXPECT_FALSE(MissingLibraryRule(LacksSymbol("f")));
}

TEST(MissingLibraryRule, OffersNoPackageForTheDriver) {
  Facts facts = LacksLibrary("libcuda.so.1");
  facts.library_kind = LibraryKind::kGpuDriver;
  facts.exporters.builds = {BuildOf("stubs", "1")};
  EXPECT_TRUE(Advises(MissingLibraryRule(facts), Advice::kInstallGpuDriver));
  EXPECT_TRUE(MissingLibraryRule(facts)->trials.builds.empty());
}

}  // namespace
}  // namespace symdb
