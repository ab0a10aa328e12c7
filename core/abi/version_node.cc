#include "core/abi/version_node.h"

#include "core/base/text.h"
#include "core/packaging/artifact_info.h"

namespace symdb {

std::pair<std::string_view, std::string_view> SplitVersionNode(std::string_view node) {
  size_t start = node.find_last_not_of("0123456789._") + 1;
  while (start < node.size() && !IsDigit(node[start])) ++start;
  return {node.substr(0, start), node.substr(start)};
}

std::string NewestVersionNode(const std::vector<std::string>& nodes, std::string_view node) {
  std::string_view newest;
  for (const std::string& other : nodes) {
    const auto [series, number] = SplitVersionNode(other);
    if (series == SplitVersionNode(node).first && !number.empty() &&
        (newest.empty() ||
         CompareVersions(Ecosystem::kConda, number, SplitVersionNode(newest).second) > 0)) {
      newest = other;
    }
  }
  return std::string(newest);
}

}  // namespace symdb
