#include "indexer/object/byte_stream.h"

#include <algorithm>
#include <cstring>

namespace symdb {

bool StreamReader::Fill() {
  if (!chunk_.empty()) return true;
  if (ended_) return false;
  const StatusOr<std::string_view> next = stream_.Next();
  status_ = next.status();
  chunk_ = next.value_or("");
  ended_ = chunk_.empty();
  if (watcher_) watcher_(chunk_);
  return !ended_;
}

void StreamReader::Watch(std::function<void(std::string_view)> watcher) {
  watcher_ = std::move(watcher);
  if (!watcher_) return;
  watcher_(peeked_);
  watcher_(chunk_);
}

std::string_view StreamReader::Peek(size_t size) {
  while (peeked_.size() < size && Fill()) {
    const size_t count = std::min(size - peeked_.size(), chunk_.size());
    peeked_.append(chunk_.substr(0, count));
    chunk_.remove_prefix(count);
  }
  return std::string_view(peeked_).substr(0, size);
}

bool StreamReader::Read(char* out, uint64_t size) {
  while (size > 0) {
    if (peeked_.empty() && !Fill()) return false;
    const std::string_view source = peeked_.empty() ? chunk_ : peeked_;
    const size_t count = std::min<uint64_t>(size, source.size());
    if (out != nullptr) {
      std::memcpy(out, source.data(), count);
      out += count;
    }
    if (peeked_.empty()) {
      chunk_.remove_prefix(count);
    } else {
      peeked_.erase(0, count);
    }
    position_ += count;
    size -= count;
  }
  return true;
}

const Status& StreamReader::Drain() {
  Read(nullptr, UINT64_MAX);
  return status_;
}

StatusOr<std::string> ReadWhole(ByteStream& stream, uint64_t size) {
  StreamReader reader(stream);
  std::string content(size, '\0');
  const bool whole = reader.Read(content.data(), size);
  RETURN_IF_ERROR(reader.Drain());
  if (!whole) return Damaged("it is shorter than its stated size");
  return content;
}

}  // namespace symdb
