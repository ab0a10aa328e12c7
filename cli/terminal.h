// How a long run shows its progress, and ends when it is interrupted.
#pragma once

#include "api/console.h"

namespace symdb::cli {

// On a terminal, one line that is redrawn, with problems above it. Elsewhere, a line for each file.
// All goes to standard error.
class Terminal : public Console {
 public:
  explicit Terminal(bool quiet) : quiet_(quiet) {}

  void Tell(std::string_view line) override;
  bool Confirm(std::string_view question) override;
  // From here on, the first signal lets the run commit what it has. A second one ends it at once,
  // which is safe too.
  const std::atomic<bool>* BeginProgress() override;
  void ShowProgress(const IndexProgress& progress) override;
  void ShowOutcome(const FileOutcome& outcome, const IndexProgress& progress) override;
  void EndProgress() override;
  bool interrupted() const override;

 private:
  const bool quiet_;
  bool redraws_ = false;
  bool drawn_ = false;
};

// Dies of the signal, so that a calling script stops too.
void DieIfInterrupted();

}  // namespace symdb::cli
