// The command check, of a package or of a lock file.

#include <algorithm>

#include "api/commands/handlers.h"
#include "api/commands/run_lock_check.h"
#include "core/base/add_once.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/os/paths.h"
#include "core/packaging/package_file_name.h"
#include "diagnose/check/baseline.h"
#include "diagnose/check/check.h"
#include "fetch/fetch.h"
#include "indexer/discover.h"
#include "indexer/package/package_reader.h"
#include "report/diagnosis/wording.h"

namespace symdb {
namespace {

// By its name, or else by its first bytes. The package reader words what cannot be opened.
bool IsPackageOrLibrary(const std::string& path) {
  if (path == "-" || path.starts_with("/dev/")) return false;
  StatusOr<File> file = File::Open(path, File::Mode::kReadWithoutWaiting);
  std::string start(8, '\0');
  if (!file.ok() || !file->Read(start.data(), start.size()).ok()) return true;
  const auto has_magic = [&start](std::string_view magic) { return start.starts_with(magic); };
  constexpr std::string_view kMagics[] = {
      "PK\3\4", "\177ELF", "BZh", "MZ\x90", "!<arch>", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"};
  return ParsePackageFileName(path) || NamedLikeSharedLibrary(path) ||
         std::ranges::any_of(kMagics, has_magic);
}

StatusOr<Diagnosis> CheckPackageFile(Call& call, const std::string& path) {
  ASSIGN_OR_RETURN(const Artifact artifact, ReadPackageOrLibrary(path));
  for (const char* name : {"root", "image"}) {
    if (call.arguments.Has(name))
      return Invalid("--", name,
                     " is for a lock file: index the package, and check a list that pins it");
  }
  for (const char* name : {"os", "arch", "glibc", "macos"}) {
    if (call.arguments.Has(name))
      return Invalid("--", name, " is for a lock file: a package says what it is for");
  }
  std::optional<PythonVersion> python;
  if (call.arguments.Has("python")) {
    ASSIGN_OR_RETURN(const PythonRequest request,
                     PythonRequest::Parse(call.arguments.Value("python")));
    if (request.free_threaded)
      return Invalid(
          "a package says itself whether it is for a free-threaded Python: leave the t out");
    python = request.version;
  }
  const auto check = [&](Index& index, Solver& /*solver*/) {
    return Check(artifact, index, python);
  };
  return DiagnoseAndFetch(call, check, {IndexUse::kNeeded});
}

StatusOr<Diagnosis> CheckFile(Call& call, const std::string& path, const LockOptions& options) {
  if (IsPackageOrLibrary(path)) return CheckPackageFile(call, path);
  PackageList read;
  RETURN_IF_ERROR(ReadPackageList(path, /*conda=*/false, read));
  return CheckList(call, read, path, options);
}

StatusOr<Diagnosis> CheckPostedLock(Call& call, const LockOptions& options) {
  const std::string name = "the lock file";
  PackageList read{.is_foreign = true};
  const StatusOr<std::string> text = DecodeText(call.arguments.Value("text"));
  const Status parsed =
      text.ok() ? ParsePackageList(*text, name, /*conda=*/false, read) : text.status();
  return parsed.ok() ? CheckList(call, read, name, options) : Invalid(Message(parsed));
}

Status AddPackagesIn(const std::string& folder, std::vector<std::string>& paths) {
  ASSIGN_OR_RETURN(const Discovery found, Discover({folder}, ""));
  if (!found.failed.empty())
    return absl::UnknownError(Cat(found.failed[0].path, ": ", found.failed[0].cause));
  std::set<std::string> packages;
  for (const PackageFile& file : found.files) packages.insert(file.path);
  if (packages.empty())
    return Invalid(folder, " holds no wheel or conda package; a lock file has to be named itself");
  paths.insert(paths.end(), packages.begin(), packages.end());
  return OkStatus();
}

StatusOr<CheckedFiles> CheckAll(Call& call) {
  ASSIGN_OR_RETURN(const LockOptions options, LockOptionsOf(call));
  if (call.front_end == kHttp) {
    ASSIGN_OR_RETURN(Diagnosis diagnosis, CheckPostedLock(call, options));
    return CheckedFiles{{{"", std::move(diagnosis)}}, true};
  }
  const std::vector<std::string> named = call.arguments.List("package-file");
  std::vector<std::string> paths;
  for (const std::string& path : named) {
    if (IsFolder(path)) {
      RETURN_IF_ERROR(AddPackagesIn(path, paths));
    } else {
      paths.push_back(path);
    }
  }
  if (paths.empty()) return Invalid("check takes a package-file");
  CheckedFiles checked{.just_one = paths.size() == 1 && paths == named};
  for (const std::string& path : paths) {
    StatusOr<Diagnosis> diagnosis = CheckFile(call, path, options);
    if (!diagnosis.ok())
      return checked.just_one || Contains(Message(diagnosis.status()), BaseName(path))
                 ? diagnosis.status()
                 : InContext(path, diagnosis.status());
    checked.files.push_back({path, *std::move(diagnosis)});
  }
  return checked;
}

// What --strict fails for. It also counts a package of the user's own.
bool LacksLinkedCode(const Diagnosis& result) {
  return std::ranges::any_of(result.unchecked, [](const Unchecked& item) {
    return IsUnseenCode(item) && !item.is_accepted;
  });
}

// Whether the gate finds no fault. It fails itself, if a fetch has left it with nothing to go by.
StatusOr<bool> Passes(Call& call, const CheckedFiles& checked) {
  bool passes = true;
  for (const auto& [path, diagnosis] : checked.files) {
    const bool incomplete = call.arguments.Flag("strict") && LacksLinkedCode(diagnosis);
    if (incomplete)
      call.console.Warn(Cat("--strict: some packages could not be checked",
                            checked.just_one ? "" : " for " + path));
    passes = passes && diagnosis.findings.empty() && !incomplete;
    const auto failed =
        std::ranges::find(diagnosis.unchecked, Unchecked::Kind::kFailedFetch, &Unchecked::kind);
    if (diagnosis.findings.empty() && failed != diagnosis.unchecked.end())
      return absl::UnknownError("--fetch could not finish, so the check is not whole: " +
                                failed->subject);
  }
  return passes;
}

// The error that takes the place of a pass, if a package was not looked at.
Status UnseenAsError(const CheckedFiles& checked) {
  using enum Unchecked::Kind;
  std::vector<std::string> names;
  bool fetch_may_help = false;
  for (const CheckedFiles::File& file : checked.files) {
    for (const Unchecked& item : file.diagnosis.unchecked) {
      if (!StandsInWayOfPass(item)) continue;
      if (item.kind == kNoBinaries)
        return Inconclusive("symdb does not model ", item.subject, ", so this is no pass");
      AddOnce(names, item.subject.empty() ? item.file : item.subject);
      const bool is_unindexed = item.kind == kUnindexedLocked || item.kind == kOtherBuildOfLocked ||
                                item.kind == kUnindexedLibrary ||
                                item.kind == kUnindexedLibrarySymbols;
      fetch_may_help |= is_unindexed && !file.diagnosis.fetched;
    }
  }
  if (names.empty()) return OkStatus();
  return Inconclusive(names[0], names.size() > 1 ? Cat(" and ", names.size() - 1, " more") : "",
                      " could not be checked, so this is no pass: ",
                      fetch_may_help ? "--fetch indexes what is missing; " : "",
                      "--allow-unchecked or a baseline accepts what is left out");
}

StatusOr<Reply::Renderer<CheckedFiles>> RendererOf(const Arguments& arguments) {
  using Renderer = Reply::Renderer<CheckedFiles>;
  const std::string format = arguments.Value("format");
  if (!format.empty() && arguments.Flag("json"))
    return Invalid("give --format or --json, not both");
  if (format == "markdown") return Renderer(ToMarkdown);
  if (format == "github") return Renderer(ToAnnotations);
  if (format == "sarif") return Renderer(ToSarif);
  if (!format.empty())
    return Invalid("--format takes markdown, github or sarif, not '", format, "'");
  return arguments.Flag("verbose") ? Renderer(ToVerboseText) : Renderer(ToText);
}

}  // namespace

StatusOr<Artifact> ReadOperandFile(const std::string& path) { return ReadPackageOrLibrary(path); }

StatusOr<Reply> RunCheck(Call& call) {
  constexpr uint64_t kLongestBaseline = 16 * limits::kMiB;
  const std::string baseline_path = call.arguments.Value("baseline");
  const bool update = call.arguments.Flag("update-baseline");
  if (update && baseline_path.empty()) return Invalid("--update-baseline needs --baseline FILE");
  const bool allows_unchecked = call.arguments.Flag("allow-unchecked");
  if (allows_unchecked && call.arguments.Flag("strict"))
    return Invalid("give --strict or --allow-unchecked, not both");
  std::string baseline;
  if (!baseline_path.empty() && !update) {
    ASSIGN_OR_RETURN(baseline, ReadTextFile(baseline_path, kLongestBaseline));
  }
  ASSIGN_OR_RETURN(const Reply::Renderer<CheckedFiles> renderer, RendererOf(call.arguments));
  ASSIGN_OR_RETURN(CheckedFiles checked, CheckAll(call));
  if (update) baseline = BaselineOf(checked);
  for (CheckedFiles::File& file : checked.files) {
    ApplyBaseline(baseline, file.diagnosis);
    for (Unchecked& item : file.diagnosis.unchecked) item.is_accepted |= allows_unchecked;
  }
  ASSIGN_OR_RETURN(const bool passes, Passes(call, checked));
  if (update) RETURN_IF_ERROR(ReplaceContent(baseline_path, baseline));
  const Status doubt = passes ? UnseenAsError(checked) : OkStatus();
  checked.inconclusive = doubt;
  const auto has_findings = [](const auto& file) { return !file.diagnosis.findings.empty(); };
  // --strict has the exit status 1 for this. A program that calls symdb sees only the reply.
  if (!passes && std::ranges::none_of(checked.files, has_findings))
    checked.inconclusive = Inconclusive("some packages could not be checked, so this is no pass");

  return Reply(passes, std::move(checked), renderer).WithDoubt(doubt);
}

}  // namespace symdb
