// A two-way connection between a process and its child.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace symdb {

// Owns one end. No child inherits it, unless its request says so.
class Channel {
 public:
  // The end that the parent has passed on, by the name that it gave on the command line.
  static Channel Inherited(std::string_view name);
  Channel(Channel&& other) noexcept
      : incoming_(std::exchange(other.incoming_, -1)), outgoing_(other.outgoing_) {}
  ~Channel();

  // Each returns false once the other end is gone.
  bool Send(std::string_view bytes) const;
  bool ReceiveMore(std::string& buffer) const;  // Waits for some bytes, and appends them.

  void AwaitHangUp() const;

  // These are for the C++ library, which Windows does not have.
  // Nothing, with errno set, if it cannot be made.
  static std::optional<std::pair<Channel, Channel>> MakePair();
  // Ends the connection, even if a forked process still has this end.
  void HangUp() const;
  int descriptor() const { return incoming_; }

 private:
  Channel(int incoming, int outgoing) : incoming_(incoming), outgoing_(outgoing) {}

  // On Linux both are one socket.
  int incoming_;
  int outgoing_;
};

}  // namespace symdb
