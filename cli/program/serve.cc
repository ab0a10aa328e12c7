#include "api/commands/published.h"
#include "cli/program/commands.h"
#include "core/os/pages.h"
#include "core/os/this_process.h"
#include "server/http_server.h"

namespace symdb::cli {

StatusOr<Reply> RunServe(Call& call) {
  const Arguments& arguments = call.arguments;
  ASSIGN_OR_RETURN(const IndexChoice choice, ChooseIndex(arguments));
  ASSIGN_OR_RETURN(const std::optional<db::SecretKey> key, SigningKeyOf(arguments));
  ASSIGN_OR_RETURN(const uint64_t port, NumberOf(arguments, "port", 8080));
  ASSIGN_OR_RETURN(const uint64_t time_limit, NumberOf(arguments, "time-limit-ms", 2000));
  if (port > UINT16_MAX) return Invalid("--port takes at most ", UINT16_MAX);
  const std::string address = arguments.Has("bind") ? arguments.Value("bind") : "127.0.0.1";
  Service service(choice, std::chrono::milliseconds(std::min<uint64_t>(time_limit, 3'600'000)),
                  key);
  RETURN_IF_ERROR(service.Check());

  HoldInterruptions();
  ASSIGN_OR_RETURN(const HttpServer server,
                   HttpServer::Start(service, {.address = address,
                                               .port = static_cast<uint16_t>(port),
                                               .origins = arguments.List("cors"),
                                               .access_log = arguments.Value("access-log")}));
  call.console.Tell(Cat("Serving on http://",
                        Contains(address, ":") ? Cat('[', address, ']') : address, ':',
                        server.port(), "/"));
  while (!AwaitInterruption(std::chrono::seconds(1))) {
    service.Check().IgnoreError();
    TrimHeap();  // The caches of old generations leave holes in every thread's heap.
  }
  return Reply::Verbatim("");
}

}  // namespace symdb::cli
