// Where a Python on Linux has its files. judge/system.h says what each function does.
#pragma once

#include "judge/environment/environment.h"

namespace symdb::linux_layout {

Status FindInterpreter(Tree& tree, const std::string& place, Environment& environment);
std::vector<std::string> FindSites(Tree& tree, const Variables& variables,
                                   Environment& environment);
Installer InstallerOfSystem(Tree& tree);
void ImagineLayout(Environment& environment);
std::vector<std::string> ModuleSuffixes(const Environment& environment);

}  // namespace symdb::linux_layout
