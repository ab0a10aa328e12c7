// What a pasted text shows of its environment, apart from its errors.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/packaging/requirement.h"
#include "core/records/filter.h"
#include "core/results/references.h"

namespace symdb {

struct Clues {
  struct Package {
    std::string name;
    std::string version;
    std::optional<Ecosystem> ecosystem;
    // These two are known only if the environment is there to read.
    std::vector<std::string> folders;  // As PackageOfPath gives them.
    std::vector<Requirement> requirements;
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
  std::vector<std::string> folders;   // Of the packages in its paths.
  std::string exceptions;             // The first few messages, in lower case.
  std::string last_frame;  // The file of the last line of a traceback that is in some package.
  std::vector<std::string> missing_libraries;  // Of all its errors.
  std::optional<PythonVersion> python;
  Installer installer = Installer::kUnknown;
  std::optional<Arch> arch;
  std::optional<Ecosystem> ecosystem;
  bool surely_venv = false;  // Otherwise it is taken for one only because conda is not mentioned.
  bool builds_from_source = false;
  bool has_new_abi_wheel = false;  // A name with "cxx11abiTRUE".
  bool has_old_abi_wheel = false;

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
