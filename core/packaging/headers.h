#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace symdb {

// The "Name: value" lines that start a wheel's METADATA or WHEEL file, up to the first empty line.
class Headers {
 public:
  explicit Headers(std::string_view text);

  // `name` is in lower case. First gives empty text if there is no such header.
  std::string First(std::string_view name) const;
  std::vector<std::string> All(std::string_view name) const;

 private:
  std::vector<std::pair<std::string, std::string>> headers_;
};

}  // namespace symdb
