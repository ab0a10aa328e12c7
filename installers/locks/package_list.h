// A file that names packages: requirements, a conda environment or a lock file. Its content says
// which it is, whatever it is called.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "indexer/remote/listing.h"
#include "indexer/remote/wheel_sources.h"
#include "installers/locks/lock.h"

namespace symdb {

struct PackageList {
  std::vector<std::string> wheels;  // Requirements.
  std::vector<std::string> conda;
  std::vector<std::string> constraints;  // On wheels: they narrow, and ask for nothing.
  std::map<std::string, std::vector<std::string>> hashes;  // By requirement, as written.
  std::vector<std::string> places;  // Lines that name a file, a folder or a repository.
  std::vector<std::string> unknown_options;
  std::map<std::string, uint64_t> lines;  // By a package's name: the first that starts with it.
  std::optional<PythonVersion> python;    // That a compiled list says it is for.

  std::vector<WheelSource> sources;
  bool replaces_index = false;  // Otherwise `sources` adds to the settings.
  bool no_index = false;
  std::vector<std::string> trusted_hosts;
  std::vector<std::string> channels;
  bool replaces_channels = false;  // Otherwise those of the settings follow them.

  // Someone else's text, which may not include a file or read a variable of this process.
  bool is_foreign = false;

  std::vector<Lock> locks;
  std::vector<ListedFile> files;  // That are taken by their addresses, with no listing.
};

// Adds what the file names. A plain list is conda's if `conda` is set, or if conda wrote it.
Status ReadPackageList(const std::string& path, bool conda, PackageList& list);
Status ParsePackageList(std::string_view text, const std::string& path, bool conda,
                        PackageList& list);

// The one lock that a list was read from, or that its requirements make if all are pinned. If one
// is not, the error has the command that locks the file.
StatusOr<Lock> LockOf(const PackageList& list, const std::string& path);

// Asks for a locked package: by the addresses of `files` if they have any and `by_address` is set,
// and otherwise by its name.
void AskFor(const LockedPackage& package, std::span<const LockedFile> files, bool by_address,
            PackageList& list);

}  // namespace symdb
