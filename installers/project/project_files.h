// Which lock file a project has, and which project a lock file belongs to.
#pragma once

#include <optional>
#include <string>

#include "core/results/installation.h"
#include "installers/locks/lock.h"

namespace symdb {

// For a project that has no tool, it is the list itself.
std::string LockFileOf(const Project& project);

// `path` is the lock's, and absolute. Nothing if the lock has no tool that symdb gives commands
// for.
std::optional<Project> ProjectOfLock(const Lock& lock, const std::string& path);

// The project of a folder or of a manifest, as a lock of its tool's without any package: it has the
// kind, the path and the Pythons. A project that no tool has marked as its own is read as uv would.
StatusOr<Lock> OutlineOfProject(const std::string& path);

// The nearest locked project in or above the working folder.
std::optional<Project> ProjectAroundHere();

}  // namespace symdb
