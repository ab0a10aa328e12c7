#include "core/os/sockets.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#endif
#include <array>

namespace symdb {

std::optional<SocketAddress> ParseSocketAddress(const std::string& address, uint16_t port) {
  sockaddr_in four{.sin_family = AF_INET, .sin_port = htons(port)};
  if (inet_pton(AF_INET, address.c_str(), &four.sin_addr) == 1)
    return SocketAddress{false, std::make_shared<sockaddr_in>(four)};
  sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  if (inet_pton(AF_INET6, address.c_str(), &six.sin6_addr) == 1)
    return SocketAddress{true, std::make_shared<sockaddr_in6>(six)};
  return std::nullopt;
}

std::string NumericHostOf(const void* system_form) {
  const auto* address = static_cast<const sockaddr*>(system_form);
  std::array<char, NI_MAXHOST> host{'-'};
  getnameinfo(address, address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6),
              host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

void ShutDownSocket(int socket) {
  constexpr int kBothWays = 2;  // SHUT_RDWR, which Windows calls SD_BOTH.
  shutdown(socket, kBothWays);
}

}  // namespace symdb
