// How some packages load their libraries, and who supplies others. No binary says these things, so
// they are kept as data, all in package_facts.cc. Nothing here is about a particular symbol.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/abi/platform_policy.h"
#include "core/packaging/platform.h"
#include "core/results/references.h"
#include "diagnose/loader/graph.h"

namespace symdb {

// What importing a package opens. Patterns are relative to site-packages; `*` matches any text.
struct ImportRecipe {
  struct Step {
    std::string_view pattern;
    OpenMode mode;
    bool may_fail = false;   // The package catches the error and goes on.
    std::string_view since;  // The release that added the step.
  };
  std::string_view folder;
  std::string_view when;  // A file that tells this release's way from the next recipe's.
  // A library that needs one of these is a plug-in: its package imports this one, then opens it.
  std::vector<std::string_view> host_libraries;
  std::vector<Step> steps;
};

std::span<const ImportRecipe> ImportRecipes();
// The folder of the package that a library of this name plugs into. Empty if there is none.
std::string_view HostPackageOf(std::string_view library);

// Whether it is the plug-in through which Qt shows windows on this platform, such as "xcb".
bool IsQtPlatformPlugin(std::string_view path, std::string_view platform);

// Whether two copies of it in one scope end the process, since each registers the same things.
bool MustBeAlone(std::string_view library);
bool IsOpenMpRuntime(std::string_view library);

// A package of the same project that needs no desktop libraries. Empty if there is none.
std::string_view LighterPackage(std::string_view package);

// Whether Windows or macOS itself, or Python, has the library.
bool ComesWithSystem(Os os, std::string_view name);

// Neither of the next two holds for a module that its package is seen to import in any case.

// A back end that its package tries, and can do without. `path` is relative to site-packages.
bool IsOptionalModule(std::string_view path);
// A part that is imported only on request, and whose libraries are often left uninstalled.
bool IsAddOnModule(std::string_view path);

// By a library's name.
LibraryKind KindOfLibrary(std::string_view name);
bool IsDriverLibrary(std::string_view name);

// Whether two package names, perhaps of two ecosystems, stand for one project with one numbering.
bool SameProject(std::string_view a, std::string_view b);

}  // namespace symdb
