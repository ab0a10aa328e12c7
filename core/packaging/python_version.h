#pragma once

#include <optional>
#include <string>

#include "core/base/status.h"

namespace symdb {

struct PythonVersion {
  uint64_t major = 3;
  uint64_t minor = 0;

  std::string Text() const;  // "3.11".

  // From "3.11", "3.11.7", "311" or "cp311".
  static StatusOr<PythonVersion> Parse(std::string_view text);
};

// A Python as a user asks for one.
struct PythonRequest {
  PythonVersion version;
  std::optional<uint64_t> micro;
  bool free_threaded = false;

  // From those, and from "3.14t", "3.14.0rc1", "cpython@3.10" or "cpython-3.12.1-linux-x86_64-gnu".
  static StatusOr<PythonRequest> Parse(std::string_view text);
};

// "3.9" for libpython3.9.so.1.0. Empty for another library, and for libpython3.so, which serves
// every Python 3.
std::string LibpythonVersion(std::string_view library);

}  // namespace symdb
