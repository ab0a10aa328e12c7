// What the server needs of sockets, beside its HTTP library.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace symdb {

struct SocketAddress {
  bool is_ipv6 = false;
  std::shared_ptr<void> system_form;  // A sockaddr.
};

// Nothing unless it is an IP address.
std::optional<SocketAddress> ParseSocketAddress(const std::string& address, uint16_t port);
// The IP address in a sockaddr, or "-".
std::string NumericHostOf(const void* system_form);
// Whoever reads or writes it then sees its end.
void ShutDownSocket(int socket);

}  // namespace symdb
