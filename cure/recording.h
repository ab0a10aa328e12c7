// The steps that make a tried change in the real environment, and record it in its project.
#pragma once

#include "cure/installer.h"

namespace symdb::cure {

// `diagnosis` says which package brings in one that the project does not require itself.
Cure CureOf(const Environment& real, OwnInstaller& installer, const Proposal& done,
            const Diagnosis& diagnosis);

// Those that the steps of any cure may change.
std::vector<std::string> FilesOfProject(const Environment& real);

}  // namespace symdb::cure
