#include <unistd.h>

#include <algorithm>
#include "cli/fetch.h"
#include "cli/handlers.h"
#include "cli/output.h"
#include "core/file.h"
#include "core/limits.h"
#include "diagnose/check/check.h"
#include "diagnose/environment/saved.h"
#include "diagnose/explain.h"
#include "indexer/package/package_reader.h"

namespace symdb::cli {
namespace {

using Diagnose = std::function<StatusOr<Diagnosis>(Catalog*)>;

StatusOr<Diagnosis> WithIndex(const Invocation& invocation, const Diagnose& diagnose) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Catalog> catalog, OpenIfThere(invocation));
  return diagnose(catalog.get());
}

StatusOr<Exit> Conclude(const Invocation& invocation, const Diagnose& diagnose) {
  ASSIGN_OR_RETURN(Diagnosis result, WithIndex(invocation, diagnose));
  // The nearest versions first, and further ones only while there is no version to install.
  for (const uint64_t versions : {3, 8, 20}) {
    const auto settled = [](const Finding& finding) {
      return !finding.fixes.empty() && !finding.fixes[0].version.empty();
    };
    const bool ranked =
        versions > 3 && !result.environment && std::ranges::any_of(result.findings, settled);
    const bool checking = result.command == Diagnosis::Command::kCheck;
    if (!invocation.Has("fetch") || result.wanted.empty() || ranked || (checking && versions > 8))
      break;
    if (checking && versions < 8) continue;
    ASSIGN_OR_RETURN(const bool listed, FetchWanted(invocation, result, versions));
    if (!listed) break;
    ASSIGN_OR_RETURN(result, WithIndex(invocation, diagnose));
  }
  if (invocation.Has("fetch")) result.wanted.clear();
  const bool nothing_to_explain =
      result.command == Diagnosis::Command::kExplain && result.errors.empty();
  return Answer(invocation, result.findings.empty() && !nothing_to_explain, result,
                invocation.Has("verbose"));
}

}  // namespace

StatusOr<Exit> RunDoctor(const Invocation& invocation) {
  const Variables variables = Variables::Current();

  // Left to the end of the process: unmapping every library one by one takes a while.
  static std::optional<Patient> patient;
  ASSIGN_OR_RETURN(patient,
                   OpenEnvironment(invocation.Value("env"), invocation.Value("root"), variables));
  const DoctorOptions options{{invocation.All("load").begin(), invocation.All("load").end()},
                              invocation.Has("verbose")};
  ASSIGN_OR_RETURN(const Exit exit, Conclude(invocation, [&](Catalog* catalog) {
                     return Examine(*patient, catalog, options);
                   }));
  if (invocation.Has("report")) {
    if (!options.files.empty()) RETURN_IF_ERROR(Examine(*patient, nullptr, {}).status());
    RETURN_IF_ERROR(SaveEnvironment(patient->tree, patient->environment, variables.Get("HOME"),
                                    invocation.Value("report")));
    PrintError(
        "The report is saved. It holds paths, package names and symbol names; `zless` shows it.\n");
  }
  return exit;
}

StatusOr<Artifact> ReadOperandFile(const Invocation& /*invocation*/, const std::string& path) {
  return ReadPackageOrLibrary(path);
}

StatusOr<Exit> RunCheck(const Invocation& invocation) {
  constexpr uint64_t kLongestBaseline = 16 * limits::kMiB;
  ASSIGN_OR_RETURN(const Artifact artifact, ReadPackageOrLibrary(invocation.Value("package-file")));
  ASSIGN_OR_RETURN(const Filter filter, FilterOf(invocation));
  const std::string baseline = invocation.Value("baseline");
  const bool update = invocation.Has("update-baseline");
  if (update && baseline.empty()) return Invalid("--update-baseline needs --baseline FILE");
  CheckOptions options{filter.python};
  if (!baseline.empty() && !update) {
    ASSIGN_OR_RETURN(options.baseline, ReadFile(baseline, kLongestBaseline));
  }
  return Conclude(invocation, [&](Catalog* catalog) -> StatusOr<Diagnosis> {
    ASSIGN_OR_RETURN(Diagnosis result, Check(artifact, catalog, options));
    if (!update) return result;
    const CheckOptions accepting{options.python, BaselineOf(result)};
    RETURN_IF_ERROR(ReplaceFile(baseline, accepting.baseline));
    return Check(artifact, catalog, accepting);
  });
}

StatusOr<Exit> RunExplain(const Invocation& invocation) {
  const std::string file = invocation.Has("file") ? invocation.Value("file") : "-";
  if (file == "-" && isatty(STDIN_FILENO) == 1)
    PrintError("Paste the error, then press Enter and Ctrl-D.\n");
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file, limits::kPastedBytes));
  const Variables variables = Variables::Current();
  std::optional<Patient> patient;
  if (invocation.Has("env") || invocation.Has("root")) {
    ASSIGN_OR_RETURN(patient,
                     OpenEnvironment(invocation.Value("env"), invocation.Value("root"), variables));
  }
  const ExplainOptions options{patient ? &*patient : nullptr, &variables};
  return Conclude(invocation, [&](Catalog* catalog) { return Explain(text, catalog, options); });
}

}  // namespace symdb::cli
