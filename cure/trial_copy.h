// The copy of an environment in which cures are tried.
#pragma once

#include "cure/installer.h"
#include "cure/runner.h"
#include "cure/workspace.h"
#include "judge/environment/environment_tree.h"

namespace symdb::cure {

class TrialCopy {
 public:
  // All must outlive it.
  TrialCopy(const Environment& real, OwnInstaller& installer, const Runner& runner,
            const Workspace& workspace)
      : real_(real),
        installer_(installer),
        runner_(runner),
        workspace_(workspace),
        prefix_(workspace.TrialPrefix()) {}

  // Makes it the real environment with these actions done.
  Status Become(const Proposal& done);
  // Fills in the action's changes. Gives the reason if it could not be done, and otherwise empty
  // text. The packages that the change would leave with a broken requirement may change with it.
  StatusOr<std::string> Do(Action& action);

  // Makes it a new venv, with only what the action installs. Gives the steps that do the same in
  // the place of the real environment, or none if it could not be done.
  StatusOr<std::vector<Step>> BecomeVenvOf(const std::string& python, const Action& action);

  // After Do: it now has all these actions.
  void NoteDone(const Proposal& done) { state_ = ChangesOf(done); }

  const std::string& prefix() const { return prefix_; }
  EnvironmentTree& opened() { return *opened_; }
  const Environment& environment() const { return opened_->environment; }
  // The first requirement that is broken there, and is not in the real environment.
  std::optional<BrokenRequirement> NewlyBroken() const;

 private:
  StatusOr<std::string> RunSteps(const std::vector<Step>& steps);
  StatusOr<ChildVariables> InstallerVariables(const Step& step);
  Status Read();
  std::string StrangerInCopy() const;
  bool AddDependants(Action& action) const;

  const Environment& real_;
  OwnInstaller& installer_;
  const Runner& runner_;
  const Workspace& workspace_;
  const std::string prefix_;
  std::optional<EnvironmentTree> opened_;
  std::optional<std::vector<PackageChange>> state_;  // Nothing while it is in between.
  std::optional<bool> needs_own_cache_;
};

// What an installer gave as its reason, in a few lines and without secrets.
std::string ReasonOfInstaller(const Ran& ran);

// What that reason says.
bool SaysIndexIsUnreachable(std::string_view reason);
bool SaysNoBuildFits(std::string_view reason);

}  // namespace symdb::cure
