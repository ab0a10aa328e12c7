// The commands doctor, run and explain: their files and options, around diagnose/.

#include <algorithm>

#include "api/commands/handlers.h"
#include "api/commands/observe.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/os/conventions.h"
#include "core/os/paths.h"
#include "core/os/terminal.h"
#include "diagnose/explain.h"
#include "fetch/fetch.h"
#include "judge/environment/saved.h"

namespace symdb {
namespace {

StatusOr<EnvironmentTree> OpenPostedReport(const std::string& body, Catalog& catalog) {
  constexpr uint64_t kMostUnpacked = 96 * limits::kMiB;
  ASSIGN_OR_RETURN(File file, File::InMemory());
  RETURN_IF_ERROR(file.WriteAt(0, body));
  const std::string path = file.DescriptorPath();
  if (!IsSavedEnvironment(path))
    return Invalid("the body is no report: `symdb doctor --report FILE` saves one");
  EnvironmentTree opened;
  const Status loaded = LoadEnvironment(path, opened.tree, opened.environment, kMostUnpacked,
                                        [&catalog] { return catalog.reader().CheckDeadline(); });
  if (loaded.ok()) return opened;
  const std::string cause = ReplaceAll(Message(loaded), path, "the report");
  return absl::IsResourceExhausted(loaded) ? OverLimit(cause) : Invalid(cause);
}

StatusOr<EnvironmentTree> OpenEnvironmentOf(const Call& call, const Variables& variables) {
  const Arguments& given = call.arguments;
  if (call.front_end == kHttp) return OpenPostedReport(given.Value("saved-report"), *call.catalog);
  if (!given.Has("image"))
    return OpenEnvironment(given.Value("env"), given.Value("root"), variables);
  if (given.Has("root")) return Invalid("give --root or --image, not both");
  return OpenEnvironmentInImage(given.Value("env"), given.Value("image"));
}

// The call keeps it, since unmapping every library one by one takes a while.
StatusOr<EnvironmentTree*> OpenNamedEnvironment(Call& call, const Variables& variables) {
  ASSIGN_OR_RETURN(EnvironmentTree opened, OpenEnvironmentOf(call, variables));
  const auto kept = std::make_shared<EnvironmentTree>(std::move(opened));
  call.kept = kept;
  return kept.get();
}

Status SaveReport(Call& call, EnvironmentTree& opened) {
  // A report holds the files that were read, and has to serve for the whole environment.
  Index empty;
  Solver no_solver;
  if (call.arguments.Has("load")) RETURN_IF_ERROR(Examine(opened, empty, no_solver, {}).status());
  RETURN_IF_ERROR(SaveEnvironment(opened.tree, opened.environment, call.arguments.Value("report")));
  call.console.Tell(
      "The report is saved. It holds the names of packages, libraries and symbols, and none of "
      "your own folders. It is text, packed with gzip.");
  return OkStatus();
}

StatusOr<std::string> PastedText(const Call& call) {
  if (call.front_end != kTerminal) return DecodeText(call.arguments.Value("text"));
  const std::string file = call.arguments.Has("file") ? call.arguments.Value("file") : "-";
  if (file == "-" && InputIsTerminal())
    call.console.Tell(Cat("Paste the error, then press Enter and ", kEndOfInputKeys, '.'));
  // The error itself may stand in place of a file's name.
  if (file.find_first_of(" \n") != std::string::npos && Contains(file, ":") && !Exists(file))
    return DecodeText(file);
  return ReadTextFile(file, limits::kPastedBytes);
}

// Reading Python code shows only some of what an import loads.
Status DoubtAboutImports(const DoctorOptions& options, const Diagnosis& result) {
  const std::string remedy =
      Cat(", so this is no pass; `symdb fix ", Join(options.imports, " "), "` really imports");
  if (std::ranges::count(result.unchecked, Unchecked::Kind::kFailingOutsideImports,
                         &Unchecked::kind) > 0)
    return Inconclusive("the import may reach a module that cannot load", remedy);
  if (result.environment->checked == 0)
    return Inconclusive("the import is not seen to load any binary", remedy);
  return OkStatus();
}

}  // namespace

StatusOr<Reply> RunDoctor(Call& call) {
  const Variables variables = Variables::Current();
  ASSIGN_OR_RETURN(EnvironmentTree* const opened, OpenNamedEnvironment(call, variables));
  const DoctorOptions options{call.arguments.List("load"), call.arguments.Flag("verbose"),
                              call.arguments.List("import")};
  if (!options.files.empty() && !options.imports.empty())
    return Invalid("give --import or --load, not both");
  const auto examine = [&](Index& index, Solver& solver) {
    return Examine(*opened, index, solver, options);
  };
  ASSIGN_OR_RETURN(Diagnosis result, DiagnoseAndFetch(call, examine));
  if (call.arguments.Has("report")) RETURN_IF_ERROR(SaveReport(call, *opened));
  if (!result.findings.empty()) return DiagnosisReply(call, false, std::move(result));
  // Having checked nothing is no sign of health.
  if (options.imports.empty() && result.environment->checked == 0) {
    result.inconclusive = Inconclusive("no extension module was found, so this is no pass");
    return DiagnosisReply(call, false, std::move(result));
  }
  const Status doubt = options.imports.empty() ? OkStatus() : DoubtAboutImports(options, result);
  result.inconclusive = doubt;
  return DiagnosisReply(call, true, std::move(result)).WithDoubt(doubt);
}

StatusOr<Reply> RunTraced(Call& call) {
  const Variables variables = Variables::Current();
  const bool json = call.arguments.Flag("json");
  ASSIGN_OR_RETURN(const Observation observation,
                   Observe(call.arguments.All("command"), variables, json));
  const auto diagnose = [&](Index& index, Solver& solver) {
    return DiagnoseRun(observation, variables, index, solver);
  };
  ASSIGN_OR_RETURN(Diagnosis result, DiagnoseAndFetch(call, diagnose));
  const bool sound = result.findings.empty() && !observation.ending.failed();
  if (sound && std::ranges::any_of(result.unchecked, IsGapInTrace))
    result.inconclusive = Inconclusive(
        "the command could not be watched, so this is no pass; `symdb doctor` needs no trace");
  const Status doubt = result.inconclusive;
  if (!sound || json) return DiagnosisReply(call, sound, std::move(result)).WithDoubt(doubt);
  // The output of a command that works stays as it is.
  call.console.Tell(Trim(DiagnosisReply(call, sound, std::move(result)).Text()));
  return Reply::Verbatim("").WithDoubt(doubt);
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
  const auto explain = [&](Index& index, Solver& solver) {
    return Explain(text, index, solver, options);
  };
  ASSIGN_OR_RETURN(Diagnosis result, DiagnoseAndFetch(call, explain));
  const bool sound = result.findings.empty() && !result.errors.empty();
  return DiagnosisReply(call, sound, std::move(result));
}

}  // namespace symdb
