#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace symdb {

// A whole number of any size, as both version schemes allow.
class VersionNumber {
 public:
  VersionNumber() = default;
  explicit VersionNumber(std::string_view digits) {
    while (digits.starts_with('0')) digits.remove_prefix(1);
    digits_ = digits;
  }

  bool operator==(const VersionNumber&) const = default;
  std::strong_ordering operator<=>(const VersionNumber& other) const {
    if (digits_.size() != other.digits_.size()) return digits_.size() <=> other.digits_.size();
    return digits_ <=> other.digits_;
  }

 private:
  std::string digits_;  // Empty for zero.
};

inline int Sign(std::strong_ordering order) {
  if (std::is_eq(order)) return 0;
  return std::is_lt(order) ? -1 : 1;
}

}  // namespace symdb
