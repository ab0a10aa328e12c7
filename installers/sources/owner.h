// Whose settings say where packages come from.
#pragma once

#include <optional>

#include "core/results/diagnosis.h"
#include "installers/locks/package_list.h"
#include "installers/settings/wheel_settings.h"

namespace symdb {

// The tool that owns an environment or a lock, with the files that it goes by.
struct Owner {
  std::optional<EnvironmentSummary> environment;
  std::optional<Project> project;  // Only one that has a tool, and that is on this machine.
  SettingsScope scope;
  PackageList list;  // The lock or the requirements.

  // `given` is what the user has named. An installed environment's own files take its place.
  static Owner Of(const std::optional<EnvironmentSummary>& environment, PackageList given);

  const ArtifactInfo* Installed(Ecosystem ecosystem, const std::string& name) const;

  // As that tool reads them. The public index has its address, if that can be learned.
  WheelSettings ReadWheelSettings() const;
  // Those of pip or of `uv pip`, which know nothing of a project's sources.
  WheelSettings ReadSettingsOf(Installation::Tool tool) const;
};

}  // namespace symdb
