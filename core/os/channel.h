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
  // Nothing, with errno set, if it cannot be made.
  static std::optional<std::pair<Channel, Channel>> MakePair();
  explicit Channel(int descriptor);
  Channel(Channel&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Channel();

  // Each returns false once the other end is gone.
  bool Send(std::string_view bytes) const;
  bool ReceiveMore(std::string& buffer) const;  // Waits for some bytes, and appends them.

  // Ends the connection, even if a forked process still has this end.
  void HangUp() const;
  void AwaitHangUp() const;

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace symdb
