// The system that packages are to run on, if its files are there to read: a folder, a container
// image, or the one around an installed environment.
#pragma once

#include "judge/environment/environment.h"

namespace symdb {

struct Deployment {
  Tree tree;
  Host host;
  std::optional<PythonVersion> python;  // Its own, if it has one.
  Installer installer = Installer::kUnknown;
  bool is_image = false;
};

StatusOr<Deployment> DeploymentInFolder(const std::string& folder);
StatusOr<Deployment> DeploymentInImage(const std::string& path, std::optional<Arch> arch);

}  // namespace symdb
