// Finds the messages of loaders in a text by their shapes.
#pragma once

#include <re2/re2.h>

#include <array>
#include <functional>
#include <map>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/results/reported_error.h"

namespace symdb {

inline constexpr size_t kLongestContext = 4096;

// One match of a shape, with the text around it.
struct ShapeMatch {
  std::string_view before;  // From the start of its line, or of the line above if it starts one.
  std::string_view after;   // To the end of the text.
  std::array<std::string, 5> groups;

  std::string_view RestOfLine() const {
    return Trim(after.substr(0, std::min(after.find('\n'), limits::kMangledBytes)));
  }
  bool Follows(const RE2& pattern, std::string* capture) const {
    const std::string_view near = after.substr(0, kLongestContext);
    return RE2::PartialMatch({near.data(), near.size()}, pattern, capture);
  }
};

// It leaves the error empty if the match is none after all.
using ShapeReader = std::function<void(ShapeMatch&, ReportedError&)>;

class ShapeFinder {
 public:
  explicit ShapeFinder(std::string_view text) : text_(text) {}

  // A space in `pattern` stands for any white space, since a line may break there. Each pattern is
  // compiled once and kept, so it must be a literal.
  void Each(std::string_view pattern, const ShapeReader& read);
  std::string_view text() const { return text_; }
  std::multimap<size_t, ReportedError>& found() { return found_; }  // By position.

 private:
  const std::string_view text_;
  std::multimap<size_t, ReportedError> found_;
};

// The path or library name that `text` ends with. An absolute one may hold spaces.
std::string PathAtEnd(std::string_view text);
Refusal Quoting(Refusal::Reason reason, std::string_view words);

// Each is in the file of its system's name.
void FindMacosErrors(ShapeFinder& shapes);
void FindWindowsErrors(ShapeFinder& shapes);

}  // namespace symdb
