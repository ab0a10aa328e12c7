// PEP 508's environment markers, such as `platform_machine == "x86_64" and extra == "gpu"`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/packaging/platform.h"
#include "core/packaging/python_version.h"

namespace symdb {

// CPython on some platform.
struct MarkerTarget {
  Platform platform;
  std::optional<PythonVersion> python;
  std::vector<std::string> extras;  // Normalised.
};

// True for an empty marker. Empty if it cannot be read, or hangs on what the target does not say.
std::optional<bool> EvaluateMarker(std::string_view marker, const MarkerTarget& target);

// Whether it can hold there, with whichever extra it names.
bool MayHold(std::string_view marker, Platform platform, std::optional<PythonVersion> python);

}  // namespace symdb
