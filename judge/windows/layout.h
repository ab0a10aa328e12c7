// How Python lays out an environment on Windows. See SystemModel for each function.
//
// The files may lie anywhere on this machine: in a copied folder, on a mounted drive or in a Wine
// prefix. A folder above them that has Windows\System32 is taken for C:.
#pragma once

#include "judge/environment/environment.h"

namespace symdb::windows {

StatusOr<std::optional<Arch>> Recognise(Tree& tree, const std::string& place);
Status FindInterpreter(Tree& tree, const std::string& place, Environment& environment);
Host ReadHost(Tree& tree, const std::string& program);
std::vector<std::string> FindSites(Tree& tree, Environment& environment);
std::string SiteOfPrefix(const Environment& environment);
std::vector<std::string> LibraryFolders(const Environment& environment);
std::string PathForCommand(const Environment& environment, const std::string& path);
void ImagineLayout(Environment& environment);
std::vector<std::string> ModuleSuffixes(const Environment& environment);

}  // namespace symdb::windows
