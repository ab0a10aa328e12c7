#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

namespace symdb {

// Owns copies of text. A copy stays where it is until the arena is destroyed, even if the arena is
// moved.
class Arena {
 public:
  std::string_view Copy(std::string_view text) {
    if (text.empty()) return {};
    if (text.size() > free_) {
      free_ = std::max(text.size(), std::clamp<size_t>(bytes_, 1024, size_t{1} << 20));
      next_ = blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(free_)).get();
      bytes_ += free_;
    }
    std::memcpy(next_, text.data(), text.size());
    const std::string_view copy(next_, text.size());
    next_ += text.size();
    free_ -= text.size();
    return copy;
  }

  size_t bytes() const { return bytes_; }

 private:
  std::vector<std::unique_ptr<char[]>> blocks_;
  char* next_ = nullptr;
  size_t free_ = 0;
  size_t bytes_ = 0;
};

}  // namespace symdb
