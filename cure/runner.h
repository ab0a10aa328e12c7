// Runs the children of `fix`, within its limits of time and disk.
#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include "core/base/status.h"
#include "core/os/child.h"
#include "core/os/child_variables.h"
#include "core/os/temporary_folder.h"
#include "core/results/installation.h"

namespace symdb::cure {

struct Ran {
  ChildEnd end;
  bool timed_out = false;
  std::string printed;  // The end of its output, and then that of its errors.

  bool worked() const { return end.exit_status == 0; }
};

class Runner {
 public:
  // The flag must outlive it.
  static StatusOr<Runner> Make(const std::atomic<bool>& interrupted);

  // Cancelled after Ctrl-C, and ResourceExhausted if the guarded disk is as good as full.
  StatusOr<Ran> Run(const Step& step, const ChildVariables& variables, std::chrono::seconds limit,
                    std::optional<int> kept_descriptor = std::nullopt) const;
  void GuardDiskOf(std::string folder) { guarded_ = std::move(folder); }
  Status CheckLimits() const;

  const TemporaryFolder& scratch() const { return scratch_; }

 private:
  const std::atomic<bool>* interrupted_ = nullptr;
  TemporaryFolder scratch_;
  std::string guarded_;
};

}  // namespace symdb::cure
