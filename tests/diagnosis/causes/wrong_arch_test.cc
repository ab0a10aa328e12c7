#include "sample_facts.h"

namespace symdb {
namespace {

TEST(WrongArchRule, TakesOnlyRefusalsOfTheProcessor) {
  EXPECT_EQ(Verdict(IsRefused(Refusal::Reason::kOtherArch)), "wrong-arch, proved");
  EXPECT_EQ(Verdict(IsRefused(Refusal::Reason::kThirtyTwoBit)), "wrong-arch, proved");
  EXPECT_FALSE(WrongArchRule(IsRefused(Refusal::Reason::kEmpty)));
}

TEST(WrongArchRule, IsOneMeaningOfAPathThatATextSaysIsAbsent) {
  EXPECT_EQ(Verdict(Pasted(LacksLibrary("/env/ext.so"))), "wrong-arch, unknown");
  EXPECT_FALSE(WrongArchRule(Pasted(LacksLibrary("libcore.so"))));
  EXPECT_FALSE(WrongArchRule(LacksLibrary("/env/ext.so")));
}

}  // namespace
}  // namespace symdb
