// Changes the real environment, so that it is either cured or as it was.
#pragma once

#include "cure/installer.h"
#include "cure/test.h"
#include "cure/workspace.h"

namespace symdb::cure {

struct Application {
  const Environment& real;
  const OwnInstaller& installer;
  const Runner& runner;
  const Tester& tester;
  Workspace& workspace;
  std::vector<Test> tests;           // That have to pass afterwards.
  std::vector<std::string> working;  // The other modules that imported in the trial.
};

// The trial's copy must have the cure. Gives empty text if it works, and sets its changes to those
// that were really made. Otherwise it puts everything back, and gives the error.
StatusOr<std::string> Apply(const Application& application, Cure& cure);

StatusOr<UndoResult> UndoLastFix(const std::string& prefix);

}  // namespace symdb::cure
