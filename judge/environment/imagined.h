// An environment that is not on any disk: packages from the index, installed into a tree for
// the loader model. That is empty, or lies over the files of the system that they are to run on.
// `check` makes one of a lock, and one of a package with its dependencies.
#pragma once

#include <optional>
#include <set>
#include "judge/environment/environment_tree.h"
#include "judge/environment/staging.h"
#include "judge/environment/unseen_libraries.h"

namespace symdb {

class ImaginedEnvironment {
 public:
  // `target` has its layout, and any packages that `local` holds. The others must outlive it.
  ImaginedEnvironment(Environment target, Index& index, LocalSystem& local);
  ImaginedEnvironment(const ImaginedEnvironment&) = delete;

  // Each gives the package's record, which is valid until the next is installed.
  InstalledPackage& Install(const Build& build);
  InstalledPackage& Install(const Artifact& artifact);  // Its binaries have their tables.
  InstalledPackage& InstallWithoutFiles(const ArtifactInfo& info, const ArtifactContents& record);

  // What a library that is missing leads to.
  enum class IfMissing : uint8_t {
    kFail,
    kGoOn,  // It gets a placeholder too, so that the model reaches the symbols. The caller reports
            // it.
  };
  // After the last package. `unseen` are those that would be installed, and whose binaries are not
  // there.
  void Complete(std::set<std::string> unseen, IfMissing if_missing);

  EnvironmentTree& files() { return files_; }
  Environment& environment() { return files_.environment; }
  const Environment& environment() const { return files_.environment; }
  const UnseenLibraries& unseen() const { return *unseen_; }
  Status status() const;  // Of the reads of the index, which go on while the model runs.

 private:
  InstalledPackage& GrantUnreadCode();

  Index& index_;
  LocalSystem& local_;
  Status status_;
  EnvironmentTree files_;
  std::optional<UnseenLibraries> unseen_;
};

}  // namespace symdb
