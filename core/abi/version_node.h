// ELF version nodes, such as GLIBCXX_3.4.30.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace symdb {

// Splits "GLIBCXX_3.4.30" into "GLIBCXX_" and "3.4.30". The second is empty if there is no number.
std::pair<std::string_view, std::string_view> SplitVersionNode(std::string_view node);

// Of the nodes of the same series as `node`. Empty if there is none.
std::string NewestVersionNode(const std::vector<std::string>& nodes, std::string_view node);

}  // namespace symdb
