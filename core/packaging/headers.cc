#include "core/packaging/headers.h"

#include "core/base/text.h"

namespace symdb {

Headers::Headers(std::string_view text) {
  ConsumePrefix(text, "\xef\xbb\xbf");
  while (!text.empty()) {
    std::string_view line = ConsumeWhile(text, [](char c) { return c != '\n'; });
    ConsumePrefix(text, "\n");
    ConsumeSuffix(line, "\r");
    if (line.empty()) break;
    const size_t colon = line.find(':');
    if (IsSpace(line.front())) {
      if (!headers_.empty()) Append(headers_.back().second, ' ', Trim(line));
    } else if (colon != std::string_view::npos) {
      headers_.emplace_back(Lower(line.substr(0, colon)), line.substr(colon + 1));
    }
  }
}

std::string Headers::First(std::string_view name) const {
  const std::vector<std::string> values = All(name);
  return values.empty() ? "" : values.front();
}

std::vector<std::string> Headers::All(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : headers_) {
    if (key == name) values.emplace_back(Trim(value));
  }
  return values;
}

}  // namespace symdb
