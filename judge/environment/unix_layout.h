// How Python lays out an environment on Linux and macOS. See SystemModel for each function.
#pragma once

#include "judge/environment/environment.h"

namespace symdb::unix_layout {

Status FindInterpreter(Tree& tree, const std::string& place, Environment& environment);
std::vector<std::string> FindSites(Tree& tree, const Variables& variables,
                                   Environment& environment);
std::string SiteOfPrefix(const Environment& environment);
void ImagineLayout(Environment& environment);
// `platforms` are such as "-x86_64-linux-gnu".
std::vector<std::string> ModuleSuffixes(const Environment& environment,
                                        std::span<const std::string> platforms);

}  // namespace symdb::unix_layout
