#include "sample_facts.h"

namespace symdb {
namespace {

TEST(ClobberedRule, ReinstallsThePackageOfAChangedFile) {
  Facts facts = LacksSymbol("f");
  EXPECT_FALSE(ClobberedRule(facts));
  facts.altered_file = Fact<AlteredFile>{{kCoreLibrary}, Basis::kFiles};
  EXPECT_EQ(Verdict(facts), "clobbered, proved");
  EXPECT_EQ(std::get<Reinstall>(ClobberedRule(facts)->advice.at(0)).package, kCore);
}

TEST(ClobberedRule, MovesAsideAFileThatNobodyOwns) {
  Facts facts = LacksSymbol("f");
  facts.altered_file =
      Fact<AlteredFile>{{{"/env/lib/libold.so"}, AlteredFile::State::kUnowned}, Basis::kInferred};
  EXPECT_EQ(Verdict(facts), "clobbered, likely");
  EXPECT_TRUE(Advises(ClobberedRule(facts), Advice::kMoveFileAside));
}

}  // namespace
}  // namespace symdb
