// Where in its project a fix has to record each requirement.
#pragma once

#include "core/results/finding.h"
#include "judge/environment/environment.h"

namespace symdb {

// Gives each of the finding's fixes the project's requirements that give way. A package that the
// project does not require itself goes beside the one that brings it in, so that a dependency of a
// group does not become one of the whole project.
void AddDeclaredPlaces(const Environment& environment, Finding& finding);

}  // namespace symdb
