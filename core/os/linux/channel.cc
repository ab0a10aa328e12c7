#include "core/os/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <cerrno>
#include <charconv>

namespace symdb {

std::optional<std::pair<Channel, Channel>> Channel::MakePair() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return std::nullopt;
  return std::pair(Channel(ends[0], ends[0]), Channel(ends[1], ends[1]));
}

Channel Channel::Inherited(std::string_view name) {
  int socket = 0;
  std::from_chars(name.data(), name.data() + name.size(), socket);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  return {socket, socket};
}

Channel::~Channel() {
  if (incoming_ >= 0) close(incoming_);
}

bool Channel::Send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = send(outgoing_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool Channel::ReceiveMore(std::string& buffer) const {
  char block[1 << 16];
  ssize_t count = 0;
  do {
    count = recv(incoming_, block, sizeof block, 0);
  } while (count < 0 && errno == EINTR);
  if (count > 0) buffer.append(block, count);
  return count > 0;
}

void Channel::HangUp() const { shutdown(incoming_, SHUT_RDWR); }

void Channel::AwaitHangUp() const {
  pollfd watched{.fd = incoming_, .events = POLLRDHUP};
  while (poll(&watched, 1, -1) <= 0) {
  }
}

}  // namespace symdb
