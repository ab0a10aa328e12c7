// A clone that was made without Git LFS has a short text in place of each large file.
#pragma once

#include <string_view>

namespace symdb {

inline bool IsLfsPointer(std::string_view head) { return head.starts_with("version https:"); }

}  // namespace symdb
