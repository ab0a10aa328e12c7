#pragma once

#include <string>

namespace symdb {

// The commands that programs can call, with their operands and options, as JSON. The MCP server
// makes its tools from it, and scripts/generate_types.py the Python package's option types.
std::string DescribeCommands();

}  // namespace symdb
