// What a project itself asks for, and where its files say so. A fix has to change a requirement in
// that very place: `uv add 'core<2'` fails if a group has "core>=2", and `pixi add` changes nothing
// if a [target] table overrides it.
#pragma once

#include <string>
#include <vector>

#include "core/results/installation.h"

namespace symdb {

// What cannot be read is left out. `environment` is the
// name of a pixi project's.
std::vector<Declaration> ReadDeclarations(const Project& project,
                                          const std::string& environment = "default");

// In listed_declarations.cc: those of a requirements or environment file, and the pins that conda
// keeps in an environment's conda-meta/pinned.
std::vector<Declaration> ReadListedDeclarations(const Project& project);
std::vector<Declaration> ReadCondaPins(const std::string& path);

// The marker that holds on just the platforms of a conda subdir, or of a pixi target such as
// "unix". Empty if symdb reads no such.
std::string MarkerOfSubdir(std::string_view subdir);

}  // namespace symdb
