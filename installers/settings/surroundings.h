// What all the installers' settings are read from: variables, files and installed tools.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/os/conventions.h"

namespace symdb {

// Whose settings are meant.
struct SettingsScope {
  std::string prefix;     // An environment whose own settings count. May be empty.
  std::string project;    // The folder of its project. If it is empty, the working folder counts.
  bool is_pixis = false;  // That project is.
};

// "UV_INDEX_MY_MIRROR" for "UV_INDEX_my-mirror".
std::string VariableName(std::string_view text);

// Replaces each "${NAME}" that is set, and with `bare` each "$NAME" too.
std::string WithVariables(std::string_view text, bool bare);

bool IsTrue(std::string_view setting);
bool IsFalse(std::string_view setting);

// Empty if there is no such file, or if it cannot be read. `problems` then gets the reason.
std::string TextOfSettings(const std::string& path, std::vector<std::string>& problems);

// The folder and each above it.
std::vector<std::string> FoldersUpFrom(const std::string& folder);

// Whether it is no path, but an address such as "host.org/simple" that has lost its "https://".
bool LacksScheme(const std::string& folder, const std::string& place);

// An address stays as it is. A path is taken from `folder`, or from the home folder after "~/".
std::string PlaceFrom(const std::string& folder, const std::string& place);

// The environments that the user works in, and the prefix of each folder on PATH.
std::vector<std::string> KnownPrefixes(const std::string& prefix);

// symdb knows no address of its own, so an installer's defaults are read from the installer, which
// is not run. These are the addresses from `mark` up to `end`, in the first file that matches
// `pattern` in one of the known prefixes. kSitePattern leads to Python's packages there.
inline constexpr std::string_view kSitePattern =
    kIsWindows ? "Lib/site-packages" : "lib/python3*/*-packages";
std::vector<std::string> BuiltInAddresses(const std::string& prefix, std::string_view pattern,
                                          std::string_view mark, char end);

}  // namespace symdb
