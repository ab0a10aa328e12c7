// What is known of particular packages. The data is in packages.toml, which explains each field.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "core/base/status.h"
#include "core/results/failure.h"

namespace symdb {

// What importing a package opens.
struct ImportRecipe {
  struct Step {
    std::string pattern;
    bool global = false;
    bool lazy = false;
    bool may_fail = false;
    bool opens_each = false;  // Of the files that match, and not only the first.
    std::string since;
  };
  std::string folder;  // The package's name.
  std::string when;
  std::vector<std::string> plugin_libraries;
  std::vector<std::string> added_folders;
  std::vector<Step> steps;
  bool at_start = false;  // A .pth file has Python do it before any import.
};

struct ErrorPattern {
  FailedStart::Reason reason = FailedStart::Reason::kException;
  std::string provider;
  std::string pattern;
};

struct PackageData {
  using Texts = std::vector<std::string>;
  using ByName = std::map<std::string, std::string, std::less<>>;

  ByName project_names;  // By each of their other names.
  ByName lighter_packages;
  ByName packages_by_module;
  ByName short_names;
  Texts with_abi_of_minor_release;
  // Of all packages together.
  Texts optional_modules;
  Texts one_must_load;
  Texts add_on_modules;
  Texts core_modules;
  Texts window_plugins;
  std::vector<ImportRecipe> recipes;

  Texts gpu_driver;
  Texts installed_in_system32;
  Texts must_be_alone;
  Texts openmp_runtimes;
  struct {
    std::string runtime;
    std::string part_mark;
    std::string version_check;
    std::string windows_runtime;
    Texts windows_libraries;
  } cuda;
  std::vector<ErrorPattern> errors;
};

// Refuses a key or a value that it does not know.
StatusOr<PackageData> ParsePackageData(std::string_view text);
std::string_view PackageDataText();  // Of packages.toml.
const PackageData& Packages();       // From that.

bool MatchesAny(std::span<const std::string> patterns, std::string_view text);

// The package that a library of this name plugs into. Empty if there is none.
std::string_view HostPackageOf(std::string_view library);
// Whether it is the plug-in through which windows are shown on this platform, such as "xcb".
bool IsWindowPlugin(std::string_view path, std::string_view platform);
bool MustBeAlone(std::string_view library);
bool IsOpenMpRuntime(std::string_view library);
bool IsDriverLibrary(std::string_view name);
// Empty if there is none.
std::string_view LighterPackage(std::string_view package);
// The package that a top-level module is known to come from. Empty if there is none.
std::string_view PackageOfModule(std::string_view module);
bool AbiLastsOneMinorRelease(std::string_view package);
// Those by which the version of another package may name it.
std::vector<std::string> NamesInVersions(std::string_view package);

// `path` is relative to site-packages. Neither holds for a module that its package is seen to
// import in any case.
bool IsOptionalModule(std::string_view path);
bool IsAddOnModule(std::string_view path);

// Whether two package names, perhaps of two ecosystems, stand for one project with one numbering.
bool SameProject(std::string_view a, std::string_view b);

}  // namespace symdb
