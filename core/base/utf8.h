// Bytes to text, and text to characters.
#pragma once

#include <string>
#include <string_view>

#include "core/base/status.h"

namespace symdb {

// UTF-8 without a byte order mark. The mark alone says whether the bytes are UTF-16.
StatusOr<std::string> DecodeText(std::string bytes);

// The same for the whole of a file or pipe, as ReadFile gives it.
StatusOr<std::string> ReadTextFile(const std::string& path, uint64_t limit);

struct Utf8Char {
  char32_t code = 0;
  size_t size = 1;  // 1 if it is not valid.
  bool valid = false;
};

// The first character of `text`, which is not empty. Overlong forms and surrogates are not valid.
Utf8Char DecodeUtf8(std::string_view text);

}  // namespace symdb
