// The steps of each tool, each in the file of its name, and what they share.
#pragma once

#include <span>

#include "core/results/finding.h"

namespace symdb {

using Steps = std::vector<Step>;

Steps SystemSteps(const Fix& fix, const Finding& finding);
Steps PipSteps(const Installation& installation);
Step PipStep(const Installation& installation, const std::string& action);
Steps CondaSteps(const Installation& installation);

// Those that record the requirements in the project, and lock it. With `installs`, they also see to
// it that the installation's very builds are then in its environment.
Steps RecordingSteps(const Installation& installation, std::span<const std::string> requirements,
                     bool installs);
// Those that put back what the project's lock has.
Steps SyncSteps(const Installation& installation);
// It takes a wheel out of the project's main requirements, and leaves the environment as it is if
// it can.
Step ProjectRemovalStep(const Project& project, const std::string& package);
Step ProjectStep(const Project& project, Step words);

// In steps.cc.

void AddWords(Step& step, const Step& more);
// With sed. The file is its last word.
Step ReplacingStep(const WrittenRange& written, std::string_view text);
// Whether it has only what names and versions do, and the characters of `also`.
bool IsPlainWord(std::string_view text, std::string_view also = "");
// The exact builds, and then the other requirements.
Step PinWords(const Installation& installation);
// Each once. A source that the settings give needs no flag, and would lose its password by one.
std::vector<PackageSource> SourcesToName(const Installation& installation);

// The same steps with the tools of the finding's system. None if it lacks one.
Steps StepsForSystem(Steps steps, const Finding& finding);

}  // namespace symdb
