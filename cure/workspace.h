// The folder of `fix` within an environment, and what --undo needs.
//
//   .symdb/lock      held by `fix` and by its installer
//   .symdb/trial/    the copy for trials, and uv's cache for them if it needs one
//   .symdb/pending/  the environment and the project's files as they were, while a cure is applied
//   .symdb/undo/     the same afterwards, cut down to what the cure changed
//
// Each of the last two gets its name in one step, once it is whole. So wherever a kill comes,
// either nothing was changed yet, or one of them can put it back.
#pragma once

#include <string>
#include <vector>
#include "core/base/status.h"
#include "core/os/file.h"

namespace symdb::cure {

class Workspace {
 public:
  // Fails if another `fix` is at work there.
  static StatusOr<std::unique_ptr<Workspace>> Open(const std::string& prefix);
  Workspace(const Workspace&) = delete;
  ~Workspace();  // Leaves only what --undo needs.

  // Whether a cure was cut off while it was applied.
  static bool IsHalfChanged(const std::string& prefix);
  static bool HasUndo(const std::string& prefix);

  std::string TrialPrefix() const { return folder_ + "/trial/prefix"; }
  std::string TrialCache() const { return folder_ + "/trial/cache"; }
  int lock_descriptor() const { return lock_.fd(); }

  // Before the real environment is changed. `paths` are those that are expected to change.
  Status BackUp(const std::vector<std::string>& paths,
                const std::vector<std::string>& project_files);
  // After it has been. `packages` is any text that tells whether they are still the same later.
  Status Commit(const std::string& packages);
  // Puts back the cure that is pending, or else the last. Gives the project's files that it
  // changed. Fails, and changes nothing, if that would lose a later change.
  StatusOr<std::vector<std::string>> Undo(const std::string& packages);

 private:
  Workspace() = default;

  std::string prefix_;
  std::string folder_;
  File lock_;
};

}  // namespace symdb::cure
