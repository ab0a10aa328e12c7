// The imports that a file of Python code makes as it is imported. The code is read, and never run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace symdb {

struct PythonImport {
  std::string module;  // With its leading dots. `from a import b` gives "a" and "a.b".
  bool conditional = false;
};

// Leaves out those in functions, those for a type checker, and those whose error is caught and not
// raised again.
std::vector<PythonImport> ImportsOfSource(std::string_view source);

}  // namespace symdb
