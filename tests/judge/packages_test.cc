#include "judge/data/packages.h"
#include <gtest/gtest.h>

namespace symdb {
namespace {

TEST(PackageData, TheFileIsValid) {
  const StatusOr<PackageData> data = ParsePackageData(PackageDataText());
  ASSERT_TRUE(data.ok()) << data.status();
  EXPECT_FALSE(data->recipes.empty());
}

TEST(PackageData, ATableAddsAPackage) {
  const StatusOr<PackageData> data = ParsePackageData("[packages.a]\nother_names = ['b']");
  ASSERT_TRUE(data.ok()) << data.status();
  EXPECT_EQ(data->project_names.at("b"), "a");
}

TEST(PackageData, AMistypedKeyOrValueIsRefused) {
  EXPECT_FALSE(ParsePackageData("[packages.a]\nother_name = ['b']").ok());
  EXPECT_FALSE(ParsePackageData("[packages.a]\nabi_lasts = 'a-while'").ok());
  EXPECT_FALSE(ParsePackageData("[[errors]]\nreason = 'none'\npattern = 'x'").ok());
}

}  // namespace

}  // namespace symdb
