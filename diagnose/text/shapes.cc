#include "diagnose/text/shapes.h"

#include <mutex>

namespace symdb {
namespace {

const RE2& Compiled(std::string_view pattern) {
  static std::mutex mutex;
  static std::map<std::string_view, RE2> compiled;
  const std::lock_guard lock(mutex);
  if (const auto known = compiled.find(pattern); known != compiled.end()) return known->second;
  const std::string full = Cat("(?i)", ReplaceAll(pattern, " ", "\\s+"));
  return compiled.try_emplace(pattern, full, RE2::Latin1).first->second;
}

}  // namespace

void ShapeFinder::Each(std::string_view pattern, const ShapeReader& read) {
  const RE2& regex = Compiled(pattern);
  const re2::StringPiece whole(text_.data(), text_.size());
  std::array<re2::StringPiece, 6> parts;
  size_t at = 0;
  for (size_t count = 0; count < 100 * limits::kPastedErrors &&
                         regex.Match(whole, at, whole.size(), RE2::UNANCHORED, parts.data(),
                                     1 + regex.NumberOfCapturingGroups());
       ++count) {
    const size_t begin = parts[0].data() - text_.data();
    at = begin + parts[0].size();
    std::string_view before =
        text_.substr(begin - std::min(begin, kLongestContext), std::min(begin, kLongestContext));
    while (!before.empty() && IsSpace(before.back())) before.remove_suffix(1);
    ShapeMatch match{before.substr(before.rfind('\n') + 1), text_.substr(at)};
    for (int i = 0; i < regex.NumberOfCapturingGroups(); ++i)
      match.groups[i] = std::string(parts[i + 1]);
    ReportedError error;
    read(match, error);
    if (!error.symbol.empty() || !error.symbol_version.empty() || !error.library.empty() ||
        error.refusal)
      found_.emplace(begin, std::move(error));
  }
}

std::string PathAtEnd(std::string_view text) {
  text = Trim(text);
  ConsumeSuffix(text, ":");
  text = text.substr(text.find_last_of("'\"`[=\n\t") + 1);
  if (const size_t colon = text.rfind(": "); colon != std::string_view::npos)
    text.remove_prefix(colon + 2);
  text = Trim(text);
  if (const size_t last = text.rfind(" /"); last != std::string_view::npos)
    text.remove_prefix(last + 1);
  if (!text.starts_with('/')) text = text.substr(text.find_last_of(" (:") + 1);
  return std::string(Contains(text, "/") || Contains(text, ".") ? text : "");
}

Refusal Quoting(Refusal::Reason reason, std::string_view words) {
  return {.reason = reason, .quoted = Join(Words(words), " ")};
}

}  // namespace symdb
