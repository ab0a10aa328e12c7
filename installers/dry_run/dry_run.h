// Asks uv, pip or micromamba what it would install.
//
// An installer starts the environment's Python, which runs the packages' .pth files, and it may
// build a source archive, which runs that. symdb runs no package's code. So the installer is taken
// from outside the environment, is told to take only binaries, and is shown a shadow: a temporary
// prefix that holds nothing but a record of each package. Otherwise it runs the step that the user
// is shown.
#pragma once

#include "indexer/remote/http.h"
#include "indexer/remote/wheel_sources.h"
#include "judge/environment/environment.h"

namespace symdb {

struct DryRun {
  const Environment& environment;
  Installation installation;  // Without its sources, which are these:
  WheelSources wheels;
  std::vector<std::string> channels;
  HttpOptions http;
};

// NotFound if there is no installer that could be asked.
StatusOr<Resolution> Rehearse(const DryRun& run);

}  // namespace symdb
