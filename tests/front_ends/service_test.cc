// The server's two lanes, with the time of arrival chosen here.
#include "server/service.h"

#include "db/writer.h"
#include "support.h"

namespace symdb {
namespace {

TEST(Service, AQuestionWhoseTimeRanOutInTheQueueIsToldToTryAgain) {
  const TemporaryFolder folder;
  Must(Must(db::Writer::Open(folder.path(), true))->Commit());
  constexpr std::chrono::minutes kTimeLimit(1);
  Service service({.kind = IndexChoice::Kind::kFolder, .folder = folder.path()}, kTimeLimit, {});

  WebRequest request{.method = "GET", .path = "/api/v1/list"};
  request.arrival = std::chrono::steady_clock::now() - kTimeLimit;
  EXPECT_EQ(service.Handle(request, Lane::kSlow)->status, 503);

  request.arrival = std::chrono::steady_clock::now();
  EXPECT_EQ(service.Handle(request, Lane::kSlow)->status, 200);
}

}  // namespace
}  // namespace symdb
