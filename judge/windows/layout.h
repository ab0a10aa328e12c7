// How Python lays out an environment on Windows. See SystemModel for each function.
//
// On Windows itself, the variables say where the system is. Elsewhere there are none, and the files
// lie in a copied folder, on a mounted drive or in a Wine prefix. A folder above them that has
// Windows\System32 is then taken for C:.
#pragma once

#include "judge/environment/environment.h"

namespace symdb::windows {

StatusOr<std::optional<Arch>> Recognise(Tree& tree, const std::string& place);
Status FindInterpreter(Tree& tree, const std::string& place, Environment& environment);
Host ReadHost(Tree& tree, const std::string& program, const Variables& variables);
std::vector<std::string> FindSites(Tree& tree, const Variables& variables,
                                   Environment& environment);
std::string SiteOfPrefix(const Environment& environment);
std::vector<std::string> LibraryFolders(const Environment& environment);
std::string PathForCommand(const Environment& environment, const std::string& path);
void ImagineLayout(Environment& environment);
std::vector<std::string> ModuleSuffixes(const Environment& environment);

}  // namespace symdb::windows
