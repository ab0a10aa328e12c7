// Serves a Service over HTTP. This is the only part of symdb that knows libmicrohttpd.
#pragma once

#include <memory>
#include <string>

#include "server/service.h"

struct MHD_Daemon;

namespace symdb {

struct ServerOptions {
  std::string address;               // A numeric one, or "localhost".
  uint16_t port = 0;                 // 0 takes a free one.
  std::vector<std::string> origins;  // Whose pages may ask it; "*" for all.
  std::string access_log;            // Empty for none.
};

// Serves from its own threads until it is destroyed.
class HttpServer {
 public:
  // `service` must outlive it.
  static StatusOr<HttpServer> Start(Service& service, const ServerOptions& options);

  uint16_t port() const { return port_; }

 private:
  std::shared_ptr<MHD_Daemon> daemon_;
  uint16_t port_ = 0;
};

}  // namespace symdb
