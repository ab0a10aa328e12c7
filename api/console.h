// Where a running command tells its user what it is doing.
#pragma once

#include <atomic>
#include <string_view>

#include "core/results/maintenance.h"

namespace symdb {

// This base class is for a program: it shows no progress, and cannot be interrupted.
class Console {
 public:
  virtual ~Console() = default;

  // Something was left out that the reply does not show. Goes to standard error.
  virtual void Warn(std::string_view line);
  // For a person who is watching.
  virtual void Tell(std::string_view /*line*/) {}

  // Asks that person. With nobody to ask, the answer is no.
  virtual bool Confirm(std::string_view /*question*/) { return false; }

  // A run that reads packages calls these. It stops early if the flag that it gets is set.
  virtual const std::atomic<bool>* BeginProgress() { return nullptr; }
  virtual void ShowProgress(const IndexProgress& /*progress*/) {}
  virtual void ShowOutcome(const FileOutcome& /*outcome*/, const IndexProgress& /*progress*/) {}
  virtual void EndProgress() {}
  virtual bool interrupted() const { return false; }
};

}  // namespace symdb
