// How a package's Python code loads binaries. The code is read as text, and never run.
#pragma once

#include <string_view>

namespace symdb {

struct LoadingCalls {
  bool opens_libraries = false;
  bool opens_globally = false;
  bool imports_by_path = false;  // With importlib, which lets it choose a module's name.

  // Adds the calls of one file of Python code.
  void Read(std::string_view source);
};

}  // namespace symdb
