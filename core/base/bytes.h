// Reading from untrusted bytes without leaving them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace symdb {

// Zeros where it would lie past the end.
template <class T>
T StructAt(std::string_view bytes, uint64_t offset) {
  T value{};
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset)
    std::memcpy(static_cast<void*>(&value), bytes.data() + offset, sizeof value);
  return value;
}

inline std::string_view TextAt(std::string_view bytes, uint64_t offset) {
  const std::string_view rest = bytes.substr(std::min<uint64_t>(offset, bytes.size()));
  return rest.substr(0, rest.find('\0'));
}

}  // namespace symdb
