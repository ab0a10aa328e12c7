// conda's versions (CEP 33) and the version field of its match specifications (CEP 29). Where the
// proposals and conda's own code disagree, this follows the code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/packaging/version_number.h"

namespace symdb {

class CondaVersion {
 public:
  static std::optional<CondaVersion> Parse(std::string_view text);
  int Compare(const CondaVersion& other) const;
  // Whether this matches "`prefix`.*": 1.8.2 starts with 1.8, and 1.80 does not.
  bool StartsWith(const CondaVersion& prefix) const;

 private:
  // A run of digits or of other characters. The default is the 0 that pads shorter versions.
  struct Run {
    enum Rank : uint8_t { kDev, kText, kNumber, kPost } rank = kNumber;
    std::string text;
    VersionNumber number;
    auto operator<=>(const Run&) const = default;
  };
  using Part = std::vector<Run>;
  using Parts = std::vector<Part>;

  static bool ParseParts(std::string_view text, Parts& parts);
  static int CompareRuns(const Part& a, const Part& b, size_t length);
  static int CompareParts(const Parts& a, const Parts& b, size_t length = SIZE_MAX);

  Parts main_;  // The epoch comes first.
  Parts local_;
};

// A pattern has stars, or is a regular expression between "^" and "$". Empty if it cannot be read.
std::optional<bool> MatchesCondaPattern(std::string_view pattern, std::string_view text);

// Whether `version` satisfies a field such as ">=1.8,<2.0a0|1.7.*". Empty if it cannot be read.
std::optional<bool> MatchesCondaSpec(std::string_view spec, std::string_view version);

}  // namespace symdb
