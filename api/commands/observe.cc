#include "api/commands/observe.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/os/this_process.h"
#include "core/os/watch/watch.h"

namespace symdb {
namespace {

StatusOr<std::string> FindProgram(const std::string& name, const Variables& variables) {
  if (Contains(name, "/"))
    return name.starts_with('/') ? name : JoinPath(variables.Get("PWD"), name);
  const std::string folders =
      variables.Get("PATH").empty() ? "/bin:/usr/bin" : variables.Get("PATH");
  for (const std::string_view folder : Split(folders, ':')) {
    const std::string path = JoinPath(folder.empty() ? "." : folder, name);
    std::error_code ignored;
    if (CanRun(path) && std::filesystem::is_regular_file(path, ignored))
      return FindProgram(path, variables);
  }
  return Invalid("there is no program ", name, " on PATH");
}

// With those that symdb has set aside put back.
std::vector<std::string> UsersVariables(const Variables& variables) {
  std::vector<std::string> entries;
  for (std::string_view text : AllVariables()) {
    ConsumePrefix(text, "SYMDB_SAVED_");
    entries.push_back(text.starts_with("PATH=") ? "PATH=" + variables.Get("PATH")
                                                : std::string(text));
  }
  return entries;
}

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
  WatchRequest request{.command = {command.begin(), command.end()},
                       .variables = UsersVariables(variables),
                       .quiet_output = quiet_output};
  ASSIGN_OR_RETURN(request.program, FindProgram(command[0], variables));
  ASSIGN_OR_RETURN(const WatchedRun run, Watch(request));
  Observation observation{
      .program = request.program, .printed = run.printed, .gaps = GapsOf(request, run)};
  observation.ending.exit_status = run.exit_status;
  observation.ending.signal = run.signal;
  ReadLoaderTrace(run.trace, observation.trace);
  return observation;
}

}  // namespace symdb
