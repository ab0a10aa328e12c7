// The processes that have started this one.
#pragma once

#include <string>
#include <vector>

namespace symdb {

struct Ancestor {
  std::vector<std::string> arguments;
  std::vector<std::string> variables;  // As NAME=VALUE, and as they were at its start.
};

// The parent comes first. The list ends at one that cannot be read.
std::vector<Ancestor> Ancestors(size_t most);

}  // namespace symdb
