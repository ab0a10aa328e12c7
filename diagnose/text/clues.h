// What a pasted text shows of its environment, apart from its errors.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/records/filter.h"

namespace symdb {

struct Clues {
  struct Package {
    std::string name;
    std::string version;
    std::optional<Ecosystem> ecosystem;
  };
  struct Resolution {  // A line of ldd.
    std::string name;
    std::string path;     // Empty if it was not found.
    std::string subject;  // The file that ldd was run on, if the text shows the command.
  };

  std::vector<Package> packages;
  std::vector<Resolution> resolutions;
  std::vector<std::string> exports;   // From lines of nm or objdump.
  std::vector<std::string> prefixes;  // Of Python environments.
  std::optional<PythonVersion> python;
  std::optional<Arch> arch;
  std::optional<Ecosystem> ecosystem;
  bool builds_from_source = false;

  // Whether the path lies outside every Python environment that the text shows.
  bool IsOutsideEnvironment(std::string_view path) const;
  // Empty if it may be either, as for a line of `pip list` in a conda environment.
  std::optional<Ecosystem> EcosystemOf(const Package& package) const;
};

// The package that a path lies in, by its folder in site-packages. Empty if there is none.
std::string PackageOfPath(std::string_view path);

// `text` comes from Unwrap.
Clues FindClues(std::string_view text);

}  // namespace symdb
