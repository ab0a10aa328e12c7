#pragma once

#include <memory>
#include <string>

#include <functional>
#include "db/generations.h"

namespace symdb::db {

// A writer should commit once so much is pending.
inline constexpr size_t kCommitBytes = size_t{192} << 20;

// Changes an index. Nothing is visible, or durable, before Commit, and then all of it is.
// Not thread-safe. After an error, discard the writer: the index is as its last commit left it.
class Writer {
 public:
  // With `create`, an absent or empty folder becomes an index.
  static StatusOr<std::unique_ptr<Writer>> Open(const std::string& folder, bool create);
  ~Writer();

  // Replaces the artifact with the same SHA-256, if there is one. Every binary must have its table.
  Status Add(const Artifact& artifact);
  // Does nothing if the artifact is not there.
  Status Remove(std::string_view sha256);
  // Without its tables. Sees what is pending too.
  StatusOr<std::optional<Artifact>> Find(std::string_view sha256) const;
  // `change` may set what a listing knows, and returns whether it did.
  Status Amend(std::string_view sha256, const std::function<bool(Artifact&)>& change);
  void NoteFile(const std::string& path, const SeenFile& seen);

  Status Commit(Packing packing = Packing::kForMoreCommits);

  // From here on, commits free memory but publish nothing, until Release publishes them all.
  void Withhold();
  Status Release();

  // The last commit.
  const Generation& generation() const;
  // Roughly the memory that the next commit will free.
  size_t pending_bytes() const;

 private:
  class State;
  explicit Writer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace symdb::db
