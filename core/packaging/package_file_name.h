// Package files' names, as published and as browsers and file managers change them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/packaging/artifact_info.h"

namespace symdb {

struct PackageFileName {
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string stem;            // Decoded, without a copy's marks.
  std::string_view extension;  // ".whl", ".conda" or ".tar.bz2".

  std::string Published() const { return stem + std::string(extension); }
  // The package's name, or nothing if the stem lacks the fields of one.
  std::string_view Package() const;
};

// Undoes what saving does: "torch-2.1.0%2Bcpu-cp311-cp311-linux_x86_64 (1).WHL", "x.tar(2).bz2",
// "x copy.conda", "x.whl.1", "x.whl.zip". Empty if the name has no package's extension.
std::optional<PackageFileName> ParsePackageFileName(std::string_view path);

struct WheelName {
  std::string name;
  std::string version;
  std::string build;
  std::vector<std::string> tags;  // Expanded and sorted.
};

// `stem` is "name-version[-build]-python-abi-platform".
std::optional<WheelName> ParseWheelStem(std::string_view stem);
std::string WheelStem(const WheelName& wheel);

// "py2.py3-none-any" to "py2-none-any" and "py3-none-any". Nothing if it is no tag set.
std::vector<std::string> ExpandTags(std::string_view tag_set);

}  // namespace symdb
