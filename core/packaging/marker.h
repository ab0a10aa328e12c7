// PEP 508's environment markers, such as `platform_machine == "x86_64" and extra == "gpu"`.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <functional>
#include "core/packaging/artifact_info.h"
#include "core/packaging/platform.h"
#include "core/packaging/python_version.h"

namespace symdb {

// What an installation from a lock file has switched on. The names are normalised.
struct ChosenParts {
  std::set<std::string> extras;
  std::set<std::string> groups;
};

// CPython on some platform.
struct MarkerTarget {
  Platform platform;
  std::optional<PythonVersion> python;
  std::vector<std::string> extras;  // Normalised. The marker holds if it does for one of them.
  // In place of `extras`, for the markers of a lock file. These test several at once, as in
  // `extra == "cpu" and extra != "gpu"` and `"dev" in dependency_groups`.
  std::optional<ChosenParts> chosen;
  std::optional<uint64_t> python_micro;  // Otherwise the answer has to hold for the whole series.
  // For conda's conditions: the installed package of a name, or null. Unset if that is not known.
  std::function<const ArtifactInfo*(std::string_view)> find_installed;
};

// True for an empty marker. Empty if it cannot be read, or hangs on what the target does not say.
std::optional<bool> EvaluateMarker(std::string_view marker, const MarkerTarget& target);

}  // namespace symdb
