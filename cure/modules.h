// Which modules `fix` imports.
#pragma once

#include "judge/environment/environment_tree.h"

namespace symdb::cure {

// For when the user names none: those that the model suspects, the user's own packages, and the
// project's requirements. With no project, each package that no other requires.
StatusOr<std::vector<std::string>> UsualModules(EnvironmentTree& opened);

// People also give a package's name, such as scikit-learn for sklearn.
StatusOr<std::vector<std::string>> ModulesMeantBy(const std::vector<std::string>& names,
                                                  const Environment& environment);

// What the project always requires, and the environment lacks.
std::vector<Requirement> AbsentFromProject(const Environment& environment);

}  // namespace symdb::cure
