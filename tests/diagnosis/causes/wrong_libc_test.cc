#include "sample_facts.h"

namespace symdb {
namespace {

TEST(WrongLibcRule, IsProvedByTheFilesOwnNeeds) {
  Facts facts = LacksLibrary("libc.musl-x86_64.so.1");
  EXPECT_FALSE(WrongLibcRule(facts));
  facts.foreign_build = {{facts.consumer, ForeignBuild::Aspect::kLibc, "musl"}, Basis::kFiles};
  EXPECT_EQ(Verdict(facts), "wrong-libc, proved");
}

TEST(WrongLibcRule, KnowsGlibcsNamesInMuslsMessage) {
  Facts facts = Pasted(LacksSymbol("__sprintf_chk"));
  EXPECT_FALSE(WrongLibcRule(facts));
  facts.system.libc = Libc::kMusl;
  EXPECT_EQ(Verdict(facts), "wrong-libc, likely");
}

}  // namespace
}  // namespace symdb
