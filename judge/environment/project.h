// Which project an environment belongs to, and which environment a project has.
#pragma once

#include <string>

#include "judge/environment/environment.h"

namespace symdb {

// The prefix that the project in this folder installs into. Empty if there is none.
std::string ProjectEnvironment(Tree& tree, const std::string& folder, const Variables& variables);

// Sets the environment's project, if it has one: beside it, or in or above the working folder.
void FindProject(Tree& tree, const Variables& variables, Environment& environment);

// Makes that file the environment's project.
void SetProject(Tree& tree, Project::Kind kind, const std::string& file, const Variables& variables,
                Environment& environment);

}  // namespace symdb
