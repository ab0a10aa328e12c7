#include "judge/requirements.h"
#include <gtest/gtest.h>
#include "judge/abi/numpy.h"

namespace symdb {
namespace {

std::vector<Requirement> Requiring(const std::string& text) {
  return ParseRequirements(Ecosystem::kWheel, {text});
}

TEST(Requirements, TheClauseThatRulesAVersionOutSaysWhichSideItIsOn) {
  EXPECT_FALSE(IsAboveRange(Requiring("a!=1.24.0,>=1.26")[0], "1.25"));
  EXPECT_FALSE(IsAboveRange(Requiring("a>2.1")[0], "2.1"));
  EXPECT_FALSE(IsAboveRange(Requiring("a==2.1.*")[0], "2.0"));
  EXPECT_TRUE(IsAboveRange(Requiring("a<2.3,>=1.22")[0], "2.3"));
  EXPECT_TRUE(IsAboveRange(Requiring("a~=2.1")[0], "3.0"));
}

TEST(Requirements, AnyReleaseOfNumpy2Counts) {
  EXPECT_TRUE(FirstNumpy2Allowed(Requiring("numpy!=2.0.0"), std::nullopt));
  EXPECT_TRUE(FirstNumpy2Allowed(Requiring("numpy>=2.1,<2.3"), std::nullopt));
  EXPECT_FALSE(FirstNumpy2Allowed(Requiring("numpy<2"), std::nullopt));
  EXPECT_FALSE(FirstNumpy2Allowed(Requiring("numpy"), PythonVersion{3, 8}));
}

}  // namespace

}  // namespace symdb
