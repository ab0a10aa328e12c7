#include "cure/runner.h"

#include <cstring>
#include "core/base/limits.h"
#include "core/os/file.h"
#include "core/os/paths.h"

namespace symdb::cure {
namespace {

std::string EndOfFile(const std::string& path) {
  const StatusOr<File> file = File::Open(path);
  const uint64_t size = file.ok() ? file->Size().value_or(0) : 0;
  const uint64_t kept = std::min(size, limits::kKeptErrorBytes);
  return kept == 0 ? "" : file->ReadAt(size - kept, kept).value_or("");
}

}  // namespace

StatusOr<Runner> Runner::Make(const std::atomic<bool>& interrupted) {
  Runner runner;
  runner.interrupted_ = &interrupted;
  ASSIGN_OR_RETURN(runner.scratch_, TemporaryFolder::Make());
  return runner;
}

Status Runner::CheckLimits() const {
  if (*interrupted_) return absl::CancelledError("interrupted");
  if (!guarded_.empty() && FreeBytesAt(guarded_).value_or(UINT64_MAX) < limits::kSpareDiskBytes)
    return OverLimit("the disk of ", guarded_, " is nearly full");
  return OkStatus();
}

StatusOr<Ran> Runner::Run(const Step& step, const ChildVariables& variables,
                          std::chrono::seconds limit, std::optional<int> kept_descriptor) const {
  RETURN_IF_ERROR(CheckLimits());
  const std::string program = variables.FindProgram(step[0]);
  if (program.empty()) return absl::NotFoundError(Cat("there is no program ", step[0], " on PATH"));
  const ChildRequest request{.program = program,
                             .arguments = step,
                             .variables = variables.Entries(),
                             .output_file = scratch_.path() + "/out",
                             .error_file = scratch_.path() + "/error",
                             .has_own_group = true,
                             .kept_descriptor = kept_descriptor};
  const Child child = StartChild(request);
  if (child.start_error != 0)
    return Ran{.printed = Cat(step[0], ": ", std::strerror(child.start_error))};
  const auto start = std::chrono::steady_clock::now();
  Ran ran;
  Status stop;
  ran.end = WatchChild(child, [&] {
    stop = CheckLimits();
    ran.timed_out = std::chrono::steady_clock::now() - start > limit;
    return ran.timed_out || !stop.ok();
  });
  RETURN_IF_ERROR(stop);
  ran.printed = ReplaceAll(Cat(EndOfFile(request.output_file), '\n', EndOfFile(request.error_file)),
                           "\r\n", "\n");
  return ran;
}

}  // namespace symdb::cure
