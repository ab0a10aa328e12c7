#include <csignal>

#include <malloc.h>
#include "cli/handlers.h"
#include "cli/output.h"
#include "server/http_server.h"

namespace symdb::cli {

StatusOr<Exit> RunServe(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  ASSIGN_OR_RETURN(const uint64_t port, NumberOption(invocation, "port", 8080));
  ASSIGN_OR_RETURN(const uint64_t time_limit, NumberOption(invocation, "time-limit-ms", 2000));
  if (port > UINT16_MAX) return Invalid("--port takes at most ", UINT16_MAX);
  const std::string address = invocation.Has("bind") ? invocation.Value("bind") : "127.0.0.1";
  Service service(folder, std::chrono::milliseconds(std::min<uint64_t>(time_limit, 3'600'000)));
  RETURN_IF_ERROR(service.Check());

  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);  // Before any thread starts.
  ASSIGN_OR_RETURN(const HttpServer server,
                   HttpServer::Start(service, address, static_cast<uint16_t>(port)));
  PrintError(Cat("Serving on http://", Contains(address, ":") ? Cat('[', address, ']') : address,
                 ':', server.port(), "/\n"));
  for (const timespec second{1, 0}; sigtimedwait(&stop, nullptr, &second) < 0;) {
    service.Check().IgnoreError();
#ifdef __GLIBC__
    malloc_trim(0);  // The caches of old generations leave holes in every thread's heap.
#endif
  }
  return Exit::kSuccess;
}

}  // namespace symdb::cli
