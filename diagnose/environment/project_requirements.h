// What a project itself asks for, which a fix may have to replace.
#pragma once

#include <string>
#include <vector>

#include "core/packaging/requirement.h"
#include "core/results/remedy.h"

namespace symdb {

// `text` is that of its file. What cannot be read is left out, and so are the files that it
// includes.
std::vector<Requirement> RequirementsOfProject(Project::Kind kind, const std::string& text);

}  // namespace symdb
