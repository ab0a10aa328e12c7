// The commands doctor, explain and check: their files and options, around diagnose/.
#include <unistd.h>

#include "api/full/fetch.h"
#include "api/full/observe.h"
#include "api/full_handlers.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "diagnose/check/baseline.h"
#include "diagnose/check/check.h"
#include "diagnose/environment/saved.h"
#include "diagnose/explain.h"
#include "indexer/package/package_reader.h"

namespace symdb {
namespace {

constexpr std::initializer_list<uint64_t> kWideningRounds = {3, 8, 20};

Reply DiagnosisReply(const Call& call, bool positive, Diagnosis result) {
  if (call.arguments.Flag("verbose")) return {positive, std::move(result), ToVerboseText};
  return {positive, std::move(result)};
}

// The call keeps it, since unmapping every library one by one takes a while.
StatusOr<EnvironmentTree*> OpenNamedEnvironment(Call& call, const Variables& variables) {
  ASSIGN_OR_RETURN(
      EnvironmentTree opened,
      OpenEnvironment(call.arguments.Value("env"), call.arguments.Value("root"), variables));
  const auto kept = std::make_shared<EnvironmentTree>(std::move(opened));
  call.kept = kept;
  return kept.get();
}

Status SaveReport(Call& call, EnvironmentTree& opened, const Variables& variables) {
  // A report holds the files that were read, and has to serve for the whole environment.
  if (Index empty; call.arguments.Has("load")) RETURN_IF_ERROR(Examine(opened, empty, {}).status());
  RETURN_IF_ERROR(SaveEnvironment(opened.tree, opened.environment, variables.Get("HOME"),
                                  call.arguments.Value("report")));
  call.console.Tell(
      "The report is saved. It holds paths, package names and symbol names; `zless` shows it.");
  return OkStatus();
}

StatusOr<std::string> PastedText(const Call& call) {
  if (call.front_end != kTerminal) return DecodeText(call.arguments.Value("text"));
  const std::string file = call.arguments.Has("file") ? call.arguments.Value("file") : "-";
  if (file == "-" && isatty(STDIN_FILENO) == 1)
    call.console.Tell("Paste the error, then press Enter and Ctrl-D.");
  if (Contains(file, ": ") && access(file.c_str(), F_OK) != 0)
    return Invalid("explain takes a file: give the error's text on standard input");
  return ReadTextFile(file, limits::kPastedBytes);
}

}  // namespace

StatusOr<Reply> RunDoctor(Call& call) {
  const Variables variables = Variables::Current();
  ASSIGN_OR_RETURN(EnvironmentTree* const opened, OpenNamedEnvironment(call, variables));
  const DoctorOptions options{call.arguments.List("load"), call.arguments.Flag("verbose"),
                              call.arguments.List("import")};
  if (!options.files.empty() && !options.imports.empty())
    return Invalid("give --import or --load, not both");
  const auto examine = [&](Index& index) { return Examine(*opened, index, options); };
  ASSIGN_OR_RETURN(Diagnosis result,
                   DiagnoseAndFetch(call, examine, kWideningRounds, IndexUse::kHelpful));
  if (call.arguments.Has("report")) RETURN_IF_ERROR(SaveReport(call, *opened, variables));
  // Having checked nothing is no sign of health. An import may well load nothing native.
  const bool sound =
      result.findings.empty() && (result.environment->checked > 0 || !options.imports.empty());
  return DiagnosisReply(call, sound, std::move(result));
}

StatusOr<Reply> RunTraced(Call& call) {
  const Variables variables = Variables::Current();
  const bool json = call.arguments.Flag("json");
  ASSIGN_OR_RETURN(const Observation observation,
                   Observe(call.arguments.All("command"), variables, json));
  const auto diagnose = [&](Index& index) { return DiagnoseRun(observation, variables, index); };
  ASSIGN_OR_RETURN(Diagnosis result,
                   DiagnoseAndFetch(call, diagnose, kWideningRounds, IndexUse::kHelpful));
  const bool sound = result.findings.empty() && !observation.ending.failed();
  if (!sound || json) return DiagnosisReply(call, sound, std::move(result));
  // The output of a command that works stays as it is.
  call.console.Tell(Trim(DiagnosisReply(call, sound, std::move(result)).Text()));
  return Reply::Verbatim("");
}

StatusOr<Reply> RunExplain(Call& call) {
  ASSIGN_OR_RETURN(const std::string text, PastedText(call));
  const Variables variables = Variables::Current();
  ExplainOptions options;
  if (call.arguments.Has("env") || call.arguments.Has("root")) {
    ASSIGN_OR_RETURN(options.environment, OpenNamedEnvironment(call, variables));
  }
  // A program's text may be anyone's, so the paths in it are not opened.
  if (call.front_end == kTerminal) options.local = &variables;
  const auto explain = [&](Index& index) { return Explain(text, index, options); };
  ASSIGN_OR_RETURN(Diagnosis result,
                   DiagnoseAndFetch(call, explain, kWideningRounds, IndexUse::kHelpful));
  const bool sound = result.findings.empty() && !result.errors.empty();
  return DiagnosisReply(call, sound, std::move(result));
}

StatusOr<Artifact> ReadOperandFile(const std::string& path) { return ReadPackageOrLibrary(path); }

StatusOr<Reply> RunCheck(Call& call) {
  constexpr uint64_t kLongestBaseline = 16 * limits::kMiB;
  constexpr uint64_t kVersionsToFetch = 8;
  const std::string baseline_path = call.arguments.Value("baseline");
  const bool update = call.arguments.Flag("update-baseline");
  if (update && baseline_path.empty()) return Invalid("--update-baseline needs --baseline FILE");
  ASSIGN_OR_RETURN(const Artifact artifact,
                   ReadPackageOrLibrary(call.arguments.Value("package-file")));
  std::string baseline;
  if (!baseline_path.empty() && !update) {
    ASSIGN_OR_RETURN(baseline, ReadTextFile(baseline_path, kLongestBaseline));
  }
  const auto check = [&](Index& index) { return Check(artifact, index, call.filter.python); };
  ASSIGN_OR_RETURN(Diagnosis result,
                   DiagnoseAndFetch(call, check, {kVersionsToFetch}, IndexUse::kNeeded));
  if (update) {
    baseline = BaselineOf(result);
    RETURN_IF_ERROR(ReplaceFile(baseline_path, baseline));
  }
  ApplyBaseline(baseline, result);
  const bool sound = result.findings.empty();
  return DiagnosisReply(call, sound, std::move(result));
}

}  // namespace symdb
