// Python package versions and version specifiers (PEP 440).
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/packaging/version_number.h"

namespace symdb {

struct Pep440Version {
  struct Pre {
    char phase;  // 'a', 'b' or 'c'.
    VersionNumber number;
    auto operator<=>(const Pre&) const = default;
  };

  VersionNumber epoch;
  std::vector<VersionNumber> release;
  std::optional<Pre> pre;
  std::optional<VersionNumber> post;
  std::optional<VersionNumber> dev;
  std::vector<std::variant<std::string, VersionNumber>> local;  // Text sorts before numbers.

  static std::optional<Pep440Version> Parse(std::string_view text);
  int Compare(const Pep440Version& other) const;
};

// Whether `version` satisfies a list such as ">=1.2,!=1.3.*". Pre-releases are not set apart.
// Empty if the list cannot be read.
std::optional<bool> MatchesSpecifiers(std::string_view specifiers, std::string_view version);

}  // namespace symdb
