#include "api/commands/observe.h"

#include <algorithm>
#include <array>

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/child_variables.h"
#include "core/os/paths.h"
#include "core/os/this_process.h"
#include "core/os/watch/watch.h"

namespace symdb {
namespace {

// A launcher such as `env -i` or sudo takes the trace's variables away from what it starts.
std::string UntracedPython(std::span<const std::string> command, std::string_view trace) {
  const auto names_python = [](const std::string& word) {
    std::string_view name = BaseName(word);
    return ConsumePrefix(name, "python") &&
           name.find_first_not_of("0123456789.t") == std::string_view::npos;
  };
  const auto python = std::ranges::find_if(command.subspan(1), names_python);
  if (python == command.end() ||
      !Contains(" env sudo doas su runuser setpriv ", Cat(' ', BaseName(command[0]), ' ')))
    return "";
  return Contains(trace, Cat("transferring control: ", *python, '\n')) ? "" : *python;
}

std::vector<Unchecked> GapsOf(const WatchRequest& request, const WatchedRun& run) {
  using enum Unchecked::Kind;
  std::string untraced = run.untraced;
  if (untraced.empty())
    untraced = run.trace.empty() ? request.program : UntracedPython(request.command, run.trace);
  std::vector<Unchecked> gaps;
  if (run.has_own_trace) {
    gaps.push_back({kOwnTrace});
  } else if (run.lacked_room) {
    gaps.push_back({kNoRoomForTrace});
  } else if (!untraced.empty()) {
    gaps.push_back({kNoTrace, untraced});
  }
  if (run.printed_more) gaps.push_back({kEarlierErrorText});
  return gaps;
}

}  // namespace

StatusOr<Observation> Observe(std::span<const std::string> command, const Variables& variables,
                              bool quiet_output) {
  ChildVariables users = ChildVariables::OfUser();
  if (!users.Get("PATH").empty()) users.Set("PATH", variables.Get("PATH"));
  WatchRequest request{.command = {command.begin(), command.end()},
                       .variables = users.Entries(),
                       .quiet_output = quiet_output};
  request.program = users.FindProgram(command[0]);
  if (request.program.empty()) return Invalid("there is no program ", command[0], " on PATH");
  ASSIGN_OR_RETURN(const WatchedRun run, Watch(request));
  Observation observation{
      .program = request.program, .printed = run.printed, .gaps = GapsOf(request, run)};
  observation.ending.exit_status = run.exit_status;
  observation.ending.signal = run.signal;
  ReadLoaderTrace(run.trace, observation.trace);
  return observation;
}

}  // namespace symdb
