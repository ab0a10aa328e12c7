// The files that make uv look for each package just where the user's own tool would.
#pragma once

#include "installers/dry_run/dry_run.h"
#include "installers/dry_run/shadow.h"

namespace symdb {

// The packages that are not looked for in all the general sources, with those that they are in.
std::map<std::string, std::vector<WheelSource>> TiedPackages(const DryRun& run);

// Writes them into the shadow, and gives the options that name them. Addresses go in files, since
// any user can read a command's arguments. They are for `uv pip compile` or for `uv pip install`.
StatusOr<Step> WriteUvFiles(const DryRun& run, const Shadow& shadow, bool is_compiling);

// A string of TOML, which is also one of JSON and YAML.
std::string QuotedSetting(std::string_view text);

}  // namespace symdb
