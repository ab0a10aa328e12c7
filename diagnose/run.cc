#include "diagnose/run.h"

#include <algorithm>
#include <cstring>

#include "core/abi/library_name.h"
#include "core/os/paths.h"
#include "core/os/this_process.h"
#include "diagnose/explain.h"
#include "diagnose/facts/wrapped_libraries.h"
#include "diagnose/reproduce.h"
#include "diagnose/text/errors.h"
#include "diagnose/text/indirect_errors.h"
#include "diagnose/text/unwrap.h"
#include "judge/data/packages.h"
#include "judge/data/system_packages.h"
#include "judge/symbol_words.h"

namespace symdb {
namespace {

bool IsInPackage(const std::string& path) { return !PackageOfPath(path).empty(); }

ReportedError ErrorOfOpen(const FailedOpen& open) {
  const std::vector<ReportedError> errors =
      ExtractErrors(open.message, [](std::string_view) { return true; });
  ReportedError error{.kind = ReportedError::Kind::kUnnamed,
                      .library = std::string(BaseName(open.opened)),
                      .provider = open.opened,
                      .refusal = Refusal{Refusal::Reason::kUnexplained}};
  if (!errors.empty()) error = errors[0];
  if (error.consumer.empty() && !error.refusal) error.consumer = open.opened;
  return error;
}

// Its package expects that it may fail.
bool IsExpected(const FailedOpen& open, const ReportedError& error) {
  const size_t site = open.opened.rfind("-packages/");
  const std::string_view inside =
      site == std::string::npos ? "" : std::string_view(open.opened).substr(site + 10);
  return IsOptionalModule(inside) || IsDriverLibrary(error.library) ||
         (IsAddOnModule(inside) && error.kind == ReportedError::Kind::kLibrary);
}

void AddSwallowedErrors(const LoaderTrace& trace, Diagnosis& result) {
  UnloadableFiles expected;
  for (const FailedOpen& open : trace.failures) {
    // A file that is there, and got no link map, was refused.
    const bool refused = open.opened.starts_with('/') && Exists(open.opened);
    if (!open.found && !refused) continue;
    ReportedError error = ErrorOfOpen(open);
    const auto is_same = [&error](const ReportedError& other) {
      return error.symbol.empty() ? BaseName(other.library) == BaseName(error.library)
                                  : other.symbol == error.symbol;
    };
    if (std::ranges::any_of(result.errors, is_same)) continue;
    if (IsExpected(open, error)) {
      expected.files.push_back({open.opened, open.message});
    } else {
      result.errors.push_back(std::move(error));
    }
  }
  if (!expected.files.empty()) result.notes.emplace_back(std::move(expected));
}

// The library that was starting, or else the last that a package opened.
std::optional<ReportedError> ErrorOfSignal(const Observation& observation) {
  constexpr int kShellsOffset = 128;
  const Ending& ending = observation.ending;
  const int signal = ending.signal.value_or(ending.exit_status.value_or(0) - kShellsOffset);
  const std::optional<Crash> crash = CrashOfSignal(signal);
  if (!crash) return std::nullopt;
  const LoaderTrace& trace = observation.trace;
  FailedStart start{.reason = crash->is_illegal_instruction
                                  ? FailedStart::Reason::kIllegalInstruction
                                  : FailedStart::Reason::kCrash,
                    .quoted = crash->description};
  const auto last = std::find_if(trace.opened.rbegin(), trace.opened.rend(), IsInPackage);
  const std::string recent = last != trace.opened.rend() ? *last : "";
  return IndirectError(std::move(start), trace.starting.empty() ? recent : trace.starting);
}

// Packages also ask for libraries that they can do without, so the exception has to name it.
std::optional<ReportedError> ErrorOfUnfoundLibrary(const Observation& observation,
                                                   std::string_view text) {
  const std::optional<ReportedError> exception = ExtractImportException(text);
  if (!exception) return std::nullopt;
  std::string message;  // Of each exception of a chain, without the lines of code.
  for (const std::string_view line : Split(text, '\n')) {
    if (!line.starts_with(' ')) Append(message, Lower(line), '\n');
  }
  std::optional<ReportedError> error;
  for (const std::string& name : observation.unfound_libraries) {
    const std::string library = LibraryOfShortName(name);
    const std::string word = FirstWordOf(library);
    if (word.size() > 2 && Contains(message, word) &&
        (!error || (!HasSystemPackage(error->library) && HasSystemPackage(library))))
      error = {.kind = ReportedError::Kind::kLibrary,
               .library = library,
               .consumer = exception->consumer};
  }
  return error;
}

// The command may be a script or a launcher such as `uv run`, so its files say where it ran.
std::optional<EnvironmentTree> EnvironmentOfRun(const Observation& observation,
                                                const Diagnosis& result,
                                                const Variables& variables) {
  std::vector<std::string> paths;
  paths.reserve(result.errors.size());
  for (const ReportedError& error : result.errors) paths.push_back(error.consumer);
  for (const FailedOpen& open : observation.trace.failures) paths.push_back(open.opened);
  paths.insert(paths.end(), observation.trace.opened.rbegin(), observation.trace.opened.rend());
  const auto inside = std::ranges::find_if(paths, IsInPackage);
  Tree disk = Tree::OnDisk("");
  std::string place = inside != paths.end() ? PrefixAround(disk, *inside) : "";
  if (BaseName(observation.program).starts_with("python")) place = observation.program;
  if (place.empty()) return std::nullopt;
  StatusOr<EnvironmentTree> opened = OpenEnvironment(place, "", variables);
  if (!opened.ok() && inside != paths.end())
    opened = OpenEnvironment(PrefixAround(disk, *inside), "", variables);
  return opened.ok() ? std::optional(*std::move(opened)) : std::nullopt;
}

// OpenMP's message names two runtimes, and the trace has their paths.
void LocateCopies(const LoaderTrace& trace, FailedStart& start) {
  for (std::string& copy : start.copies) {
    const auto loaded = std::ranges::find(trace.initialised, LibraryStem(copy), LibraryStem);
    if (IsOpenMpRuntime(copy) && loaded != trace.initialised.end()) copy = *loaded;
  }
}

}  // namespace

StatusOr<Diagnosis> DiagnoseRun(const Observation& observation, Variables variables, Index& index,
                                Solver& solver) {
  Diagnosis result{
      .command = Diagnosis::Command::kRun, .indexed = index.exists(), .ending = observation.ending};
  result.unchecked = observation.gaps;
  if (observation.trace.has_more_failures)
    result.unchecked.push_back({Unchecked::Kind::kLaterFailedOpens});
  const std::string text = Unwrap(observation.printed);
  RETURN_IF_ERROR(ReadErrors(text, index, result));
  // A command that works may print anything. Only NumPy's refusal would not be in the trace.
  std::erase_if(result.errors, [&](const ReportedError& error) {
    return !observation.ending.failed() && !(error.start && error.start->IsOfNumpy());
  });
  for (ReportedError& error : result.errors) {
    if (error.start) LocateCopies(observation.trace, *error.start);
  }
  const bool says_why = !result.errors.empty();
  AddSwallowedErrors(observation.trace, result);
  KeepOneOfAlternatives(result);
  if (observation.ending.failed() && !says_why) {
    std::optional<ReportedError> error = ErrorOfSignal(observation);
    if (!error) error = ErrorOfUnfoundLibrary(observation, text);
    if (!error && result.errors.empty()) error = ExtractImportException(text);
    if (error) result.errors.insert(result.errors.begin(), *error);
  }
  if (result.errors.empty() && !observation.ending.failed()) return result;
  KeepFirstErrors(result);

  // The command may have set the variable itself.
  if (observation.trace.library_path)
    variables.values["LD_LIBRARY_PATH"] = *observation.trace.library_path;
  std::optional<EnvironmentTree> opened = EnvironmentOfRun(observation, result, variables);
  if (!result.errors.empty())
    RETURN_IF_ERROR(
        ExplainErrors(FindClues(text), opened ? &*opened : nullptr, index, solver, result));
  if (opened && observation.ending.failed())
    RETURN_IF_ERROR(FallBackOnDoctor(text, *opened, index, solver, result));
  for (Finding& finding : result.findings) finding.observed = true;
  return result;
}

}  // namespace symdb
