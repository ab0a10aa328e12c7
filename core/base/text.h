// String operations on std::string_view. Debian builds Abseil with its own string_view type, so
// Abseil's versions of these do not accept the standard one.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace symdb {

inline void AppendPiece(std::string& out, std::string_view piece) { out.append(piece); }
inline void AppendPiece(std::string& out, char piece) { out.push_back(piece); }
template <std::integral T>
void AppendPiece(std::string& out, T piece) {
  out.append(std::to_string(piece));
}

// Appends strings, characters and decimal integers.
template <class... Pieces>
void Append(std::string& out, const Pieces&... pieces) {
  (AppendPiece(out, pieces), ...);
}

template <class... Pieces>
std::string Cat(const Pieces&... pieces) {
  std::string out;
  Append(out, pieces...);
  return out;
}

template <class Range>
std::string Join(const Range& pieces, std::string_view separator) {
  std::string out;
  bool first = true;
  for (const auto& piece : pieces) {
    if (!first) out.append(separator);
    first = false;
    AppendPiece(out, piece);
  }
  return out;
}

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool IsWordChar(char c) { return IsDigit(c) || IsLetter(c) || c == '_'; }
constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string Lower(std::string_view text);
std::string_view Trim(std::string_view text);
bool AllDigits(std::string_view text);  // False for empty text.

// Keeps empty pieces.
std::vector<std::string_view> Split(std::string_view text, char separator);
// Splits at runs of white space.
std::vector<std::string_view> Words(std::string_view text);

// Each removes the affix and returns true if it is there.
bool ConsumePrefix(std::string_view& text, std::string_view prefix);
bool ConsumeSuffix(std::string_view& text, std::string_view suffix);

// Removes and returns the leading characters that satisfy `wanted`.
template <class Predicate>
std::string_view ConsumeWhile(std::string_view& text, Predicate wanted) {
  size_t size = 0;
  while (size < text.size() && wanted(text[size])) ++size;
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);

// What follows the last slash.
std::string_view BaseName(std::string_view path);

// What precedes it: "/" for a file there, and "." if there is no slash.
std::string_view DirName(std::string_view path);

std::optional<uint64_t> ParseUnsigned(std::string_view text);
std::string ToHex(std::string_view bytes);
std::optional<std::string> FromHex(std::string_view hex);
// Decodes %XX escapes, and leaves malformed ones alone. `text` holds no NUL.
std::string PercentDecode(std::string_view text);

// Whether all of `text` matches `pattern`, in which `*` stands for any run of characters.
bool StarMatch(std::string_view pattern, std::string_view text);

// "12,345", and "1 file" or "12,345 files". The plural defaults to the noun with an "s".
std::string Grouped(uint64_t number);
std::string Counted(uint64_t number, std::string_view noun, std::string_view plural = "");

// Lets hash containers with string keys be searched by std::string_view.
struct TextHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const;
};

}  // namespace symdb
