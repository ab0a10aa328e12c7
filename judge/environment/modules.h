// Which of an environment's files are extension modules, and for which interpreter.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/results/failure.h"
#include "judge/environment/environment.h"
#include "judge/environment/ownership.h"

namespace symdb {

// "_C" for "torch/_C.cpython-311-x86_64-linux-gnu.so".
std::string_view ModuleName(std::string_view path);

// Like "cpython-311-x86_64-linux-gnu", "cp311-win_amd64" or "abi3". Empty for a plain ".so".
std::string_view ModuleTag(std::string_view path);
bool IsTagged(std::string_view path);  // For some interpreter.

// Whether this interpreter would look for a module under that name.
bool HasOwnSuffix(const Environment& environment, std::string_view path);
// If so: 0 for the suffix that it tries first.
std::optional<size_t> RankOfSuffix(const Environment& environment, std::string_view path);

// Whether it exports the function that Python calls to import that path, as PyInit__C for _C.so.
bool HasEntryPoint(const ObjectFile& file, std::string_view path);
bool IsModule(Tree& tree, const Environment& environment, const std::string& path);
// For a file that is named and built like a module, and lacks that function: it was renamed, or the
// function is hidden or mangled. Code that opens such a file by its path can still use it.
std::optional<FailedStart> MissingEntryPoint(Tree& tree, const Environment& environment,
                                             const std::string& path);

// Modules for another interpreter, of packages that have none for this one.
std::vector<std::string> ForeignModules(Tree& tree, const Environment& environment,
                                        const Ownership& owners);

// A library that a package's record lists, and that is not there.
struct GoneFile {
  std::string path;
  const InstalledPackage* package = nullptr;
  bool imported = false;  // It is a module, or its package opens it.
};
std::vector<GoneFile> GoneFiles(Tree& tree, Environment& environment);

}  // namespace symdb
