#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <string_view>

namespace symdb {

// As `bytes.find(mark)`, and several times as fast in megabytes of machine code.
inline size_t FindBytes(std::string_view bytes, std::string_view mark) {
#ifdef _WIN32
  const char* found = std::search(bytes.begin(), bytes.end(),
                                  std::boyer_moore_horspool_searcher(mark.begin(), mark.end()));
  if (found == bytes.end()) found = nullptr;
#else
  const char* found =
      static_cast<const char*>(memmem(bytes.data(), bytes.size(), mark.data(), mark.size()));
#endif
  return found != nullptr ? found - bytes.data() : std::string_view::npos;
}

}  // namespace symdb
