#include "core/packaging/secrets.h"

#include <gmock/gmock.h>

#include "core/packaging/url.h"

namespace symdb {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Secrets, AnAddressWhosePasswordHasNoClearEndHasNoHost) {
  for (const char* url : {"https://me:a@b/c@host.test/simple", "https://me:a/b@host.test/simple",
                          "https://me:a#b@host.test/simple", "https://me:a?b@host.test/simple"}) {
    EXPECT_FALSE(SplitUrl(url)) << url;
    EXPECT_EQ(PublicAddress(url), "https://***") << url;
  }
  EXPECT_EQ(SplitUrl("https://me@mail.test:a@b@host.test:8080/simple")->host, "host.test:8080");
  EXPECT_EQ(SplitUrl("http://[::1]:8080/simple")->host, "[::1]:8080");
}

TEST(Secrets, OnlyWhatIsKnownToBePublicIsKept) {
  for (const char* url :
       {"https://host.test/simple/", "https://host.test/whl/cu121", "file:///srv/my/wheels",
        "https://host.test/conda-forge/label/broken/linux-64"})
    EXPECT_EQ(PublicAddress(url), url);
  for (const char* url : {"https://x7Kq2@host.test/simple", "https://host.test/x7Kq2/team/simple",
                          "https://host.test/team/x7Kq2", "https://host.test/t/x7Kq2/team",
                          "https://host.test/simple?key=x7Kq2", "https://host.test/simple#x7Kq2"}) {
    const std::string shown = PublicAddress(url);
    EXPECT_THAT(shown, Not(HasSubstr("x7Kq2")));
    EXPECT_EQ(PublicAddress(shown), shown);
    EXPECT_TRUE(IsSameSource(url, shown)) << url;
  }
  EXPECT_FALSE(IsSameSource("https://host.test/one/simple", "https://host.test/two/simple"));
}

TEST(Secrets, ACommandGetsTheWholePathOrNone) {
  EXPECT_EQ(AddressForCommand("https://me:hush@host.test/team/simple"),
            "https://host.test/team/simple");
  EXPECT_EQ(AddressForCommand("https://host.test/x7Kq2/simple"), std::nullopt);
}

}  // namespace
}  // namespace symdb
