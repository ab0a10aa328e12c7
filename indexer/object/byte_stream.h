#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace symdb {

// Bytes that can be read once, in order: a decompressor, or a member of an archive.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  // The next bytes, valid until the next call. Empty at the end, after any checksum has passed.
  virtual StatusOr<std::string_view> Next() = 0;
};

// Reads a ByteStream in pieces of the caller's choosing, and copies only what is asked for.
//
// A failure of the stream looks like its end, and is kept in status(). So a parser reports what is
// wrong with a binary, and its caller asks separately whether the package around it is damaged.
class StreamReader {
 public:
  explicit StreamReader(ByteStream& stream) : stream_(stream) {}

  // Up to `size` bytes, without moving on. Valid until the next call.
  std::string_view Peek(size_t size);
  // Each returns false if the stream ends first. A null `out` skips.
  bool Read(char* out, uint64_t size);
  bool SkipTo(uint64_t position) {
    return position >= position_ && Read(nullptr, position - position_);
  }
  // Reads to the end, so that checksums are checked.
  const Status& Drain();

  // From now on, shows `watcher` every byte from the present position, read or skipped.
  void Watch(std::function<void(std::string_view)> watcher);

  uint64_t position() const { return position_; }
  const Status& status() const { return status_; }

 private:
  bool Fill();

  ByteStream& stream_;
  std::function<void(std::string_view)> watcher_;
  std::string peeked_;  // Comes before `chunk_`.
  std::string_view chunk_;
  uint64_t position_ = 0;
  bool ended_ = false;
  Status status_;
};

// All of a stream of `size` bytes, which the caller has bounded.
StatusOr<std::string> ReadWhole(ByteStream& stream, uint64_t size);

}  // namespace symdb
