// The steps by which the tool that owns an environment does an action, there or in a copy of it.
#pragma once

#include "core/os/child_variables.h"
#include "cure/action.h"
#include "fetch/sources.h"

namespace symdb::cure {

// The interpreter of the environment's copy at `prefix`.
std::string PythonIn(const Environment& real, const std::string& prefix);

class OwnInstaller {
 public:
  // Both must outlive it.
  OwnInstaller(const Environment& real, Sources& sources);

  // It solves, and takes only binaries. None if the installer cannot be told to do just that.
  std::vector<Step> SolvingSteps(const Action& action, const std::string& prefix);
  // For an action that was done in a copy: they make just its changes.
  std::vector<Step> ExactSteps(const Action& done, const std::string& prefix);

  void FillInSources(Installation& installation);
  // Whether a version from the usual index could be a stranger's package of that name.
  bool HasOwnSource(const std::string& package);
  // For an installer that works on that prefix, and touches no package outside it.
  ChildVariables VariablesFor(const std::string& prefix) const;

 private:
  std::optional<Installation> Plan(const Action& action, const std::string& prefix);
  void ChooseProgram(Installation& installation) const;
  std::vector<Step> StepsOf(const Action& action, const std::string& prefix, bool solves);

  Environment plain_;  // Without its project, whose tool would change the project's files.
  bool is_pixis_;
  Sources& sources_;
  ChildVariables users_ = ChildVariables::OfUser();
};

}  // namespace symdb::cure
