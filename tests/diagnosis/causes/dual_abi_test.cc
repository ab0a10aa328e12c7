#include "sample_facts.h"

namespace symdb {
namespace {

constexpr char kTakesOldString[] = "_ZN3lib5parseERKSs";
constexpr char kTakesNewString[] =
    "_ZN3lib5parseERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";

TEST(DualAbiRule, IsProvedByTheTwinInTheProvider) {
  EXPECT_EQ(Verdict(WithNearest(kTakesNewString, LacksSymbol(kTakesOldString))),
            "dual-abi, proved");
  EXPECT_FALSE(DualAbiRule(WithNearest("_ZN3lib5parseERKSsb", LacksSymbol(kTakesOldString))));
}

TEST(DualAbiRule, AStringInAPastedNameOnlyRaisesTheQuestion) {
  EXPECT_EQ(Verdict(Pasted(LacksSymbol(kTakesOldString))), "dual-abi, unknown");
  EXPECT_FALSE(DualAbiRule(Pasted(LacksSymbol("_ZN3lib5parseEi"))));
  EXPECT_FALSE(DualAbiRule(LacksSymbol(kTakesOldString)));
}

}  // namespace
}  // namespace symdb
