// A user pastes commands into a shell, and packages have supplied some of their words. So each word
// is quoted, and there is no command at all for a name that an installer could take for an option.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/escape.h"
#include "core/base/text.h"

namespace symdb {

using ShellWords = std::vector<std::string>;

inline void AddWords(ShellWords& words, const ShellWords& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// Whether it has only what names and versions do, and the characters of `also`.
inline bool IsPlainWord(std::string_view text, std::string_view also = "") {
  return !text.starts_with('-') && std::ranges::all_of(text, [also](char c) {
    return IsWordChar(c) || Contains("-.+!", {&c, 1}) || Contains(also, {&c, 1});
  });
}

inline std::string ShellLine(ShellWords words) {
  for (std::string& word : words) word = ShellWord(word);
  return Join(words, " ");
}

}  // namespace symdb
