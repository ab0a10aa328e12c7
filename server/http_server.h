// Serves a Service over HTTP. This is the only part of symdb that knows libmicrohttpd.
#pragma once

#include <memory>
#include <string>

#include "server/service.h"

struct MHD_Daemon;

namespace symdb {

// Serves from its own threads until it is destroyed.
class HttpServer {
 public:
  // `address` is a numeric one, or "localhost". Port 0 takes a free one. `service` must outlive it.
  static StatusOr<HttpServer> Start(Service& service, const std::string& address, uint16_t port);

  uint16_t port() const { return port_; }

 private:
  std::shared_ptr<MHD_Daemon> daemon_;
  uint16_t port_ = 0;
};

}  // namespace symdb
