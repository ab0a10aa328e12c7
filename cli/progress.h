// How a long run shows its progress, and ends when it is interrupted.
#pragma once

#include "cli/command.h"
#include "indexer/pipeline.h"

namespace symdb::cli {

// On a terminal, one line that is redrawn, with problems above it. Elsewhere, a line for each file.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(bool quiet);
  ~ProgressDisplay() { Erase(); }

  // With the threads that were asked for and this display. From here on, the first signal lets the
  // run commit what it has. A second one ends it at once, which is safe too.
  StatusOr<IndexOptions> Options(const Invocation& invocation);
  void Erase();

 private:
  void Update(const IndexProgress& progress);
  void Show(const FileOutcome& outcome, const IndexProgress& progress);

  const bool quiet_;
  bool terminal_;
  bool drawn_ = false;
};

// Dies of the signal, so that a calling script stops too.
void DieIfInterrupted();

}  // namespace symdb::cli
