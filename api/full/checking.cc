// The command check, of a package or of a lock file.
#include <fcntl.h>

#include <algorithm>

#include <filesystem>
#include "api/full/fetch.h"
#include "api/full_handlers.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/packaging/package_file_name.h"
#include "diagnose/check/baseline.h"
#include "diagnose/check/check.h"
#include "diagnose/lock/check_lock.h"
#include "indexer/discover.h"
#include "indexer/package/package_reader.h"
#include "report/diagnosis/wording.h"

namespace symdb {
namespace {

// By its name, or else by its first bytes. The package reader words what cannot be opened.
bool IsPackageOrLibrary(const std::string& path) {
  if (path == "-" || path.starts_with("/dev/")) return false;
  StatusOr<File> file = File::Open(path, O_RDONLY | O_NONBLOCK);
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
  for (const char* name : {"arch", "glibc"}) {
    if (call.arguments.Has(name))
      return Invalid("--", name, " is for a lock file: a package says what it is for");
  }
  const auto check = [&](Index& index, Solver& /*solver*/) {
    return Check(artifact, index, call.filter.python);
  };
  return DiagnoseAndFetch(call, check, {IndexUse::kNeeded});
}

StatusOr<LockOptions> LockOptionsOf(const Call& call) {
  constexpr uint64_t kLatestGlibc = 999;
  LockOptions options{call.filter.python, call.filter.arch};
  if (!call.arguments.Has("glibc")) return options;
  const std::string given = call.arguments.Value("glibc");
  options.glibc_minor = given.starts_with("2.") ? ParseUnsigned(given.substr(2)) : std::nullopt;
  if (options.glibc_minor.value_or(0) == 0 || options.glibc_minor > kLatestGlibc)
    return Invalid("--glibc takes a version such as 2.28, not '", given, "'");
  return options;
}

// The addresses that the file and its packages name, with nothing to fetch from them yet.
PackageList SourcesOfLock(const PackageList& read, const Lock& lock) {
  PackageList list{.sources = read.sources,
                   .replaces_index = read.replaces_index,
                   .no_index = read.no_index,
                   .trusted_hosts = read.trusted_hosts,
                   .channels = read.channels};
  for (const LockedPackage& package : lock.packages) AddSourceOf(package, list);
  return list;
}

PackageList UnindexedOf(const Call& call, std::span<const LockedBuild> builds, PackageList list) {
  for (const LockedBuild& locked : builds) {
    if (locked.state == LockedBuild::State::kIndexed ||
        locked.state == LockedBuild::State::kUnbuilt)
      continue;
    const LockedPackage& package = *locked.package;
    const std::span<const LockedFile> files(locked.file, locked.file != nullptr ? 1 : 0);
    AskFor(package, files, !NamesSources(call.arguments, package.ecosystem), list);
    if (!package.hashes.empty()) list.hashes[package.name] = package.hashes;
    if (locked.file != nullptr && !locked.file->info.sha256.empty())
      list.hashes[package.name] = {locked.file->info.sha256};
  }
  return list;
}

StatusOr<Diagnosis> CheckList(Call& call, const PackageList& read, const std::string& path) {
  ASSIGN_OR_RETURN(const Lock lock, LockOf(read, path));
  ASSIGN_OR_RETURN(LockOptions options, LockOptionsOf(call));
  options.is_foreign = read.is_foreign;
  LocalPlatform local;
  const StatusOr<Environment> target =
      TargetOfLock(lock, options, local, read.is_foreign ? Variables() : Variables::Current());
  RETURN_IF_ERROR(InContext(path, target.status()));

  std::vector<LockedBuild> builds;
  const auto check = [&](Index& index, Solver& solver) -> StatusOr<Diagnosis> {
    ASSIGN_OR_RETURN(builds, FindLockedBuilds(lock, *target, index));
    return CheckLock(lock, builds, *target, local, index, solver);
  };
  FetchOptions fetch{IndexUse::kNeeded, SourcesOfLock(read, lock)};
  fetch.fill = [&](Fetcher& fetcher, const Diagnosis& diagnosis) {
    return fetcher.FetchPinned(UnindexedOf(call, builds, fetch.sources), diagnosis);
  };
  return DiagnoseAndFetch(call, check, fetch);
}

StatusOr<Diagnosis> CheckFile(Call& call, const std::string& path) {
  if (IsPackageOrLibrary(path)) return CheckPackageFile(call, path);
  PackageList read;
  RETURN_IF_ERROR(ReadPackageList(path, /*conda=*/false, read));
  return CheckList(call, read, path);
}

StatusOr<Diagnosis> CheckPostedLock(Call& call) {
  const std::string name = "the lock file";
  PackageList read{.is_foreign = true};
  const StatusOr<std::string> text = DecodeText(call.arguments.Value("text"));
  const Status parsed =
      text.ok() ? ParsePackageList(*text, name, /*conda=*/false, read) : text.status();
  return parsed.ok() ? CheckList(call, read, name) : Invalid(Message(parsed));
}

bool IsForAnotherSystem(const std::string& path) {
  const std::string_view name = BaseName(path);
  const std::string_view folder = BaseName(DirName(path));
  return Contains(name, "-macosx_") || Contains(name, "-win_") || Contains(name, "-win32.") ||
         folder.starts_with("osx-") || folder.starts_with("win-");
}

Status AddPackagesIn(Call& call, const std::string& folder, std::vector<std::string>& paths) {
  ASSIGN_OR_RETURN(const Discovery found, Discover({folder}, ""));
  if (!found.failed.empty())
    return absl::UnknownError(Cat(found.failed[0].path, ": ", found.failed[0].cause));
  std::set<std::string> packages;
  for (const PackageFile& file : found.files) {
    if (IsForAnotherSystem(file.path)) {
      call.console.Warn(Cat(file.path, " is not checked, since it is not for Linux"));
    } else {
      packages.insert(file.path);
    }
  }
  if (packages.empty())
    return Invalid(folder,
                   " holds no Linux wheel or conda package; a lock file has to be named itself");
  paths.insert(paths.end(), packages.begin(), packages.end());
  return OkStatus();
}

StatusOr<CheckedFiles> CheckAll(Call& call) {
  if (call.front_end == kHttp) {
    ASSIGN_OR_RETURN(Diagnosis diagnosis, CheckPostedLock(call));
    return CheckedFiles{{{"", std::move(diagnosis)}}, true};
  }
  const std::vector<std::string> named = call.arguments.List("package-file");
  std::vector<std::string> paths;
  for (const std::string& path : named) {
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
      RETURN_IF_ERROR(AddPackagesIn(call, path, paths));
    } else {
      paths.push_back(path);
    }
  }
  if (paths.empty()) return Invalid("check takes a package-file");
  CheckedFiles checked{.just_one = paths.size() == 1 && paths == named};
  for (const std::string& path : paths) {
    StatusOr<Diagnosis> diagnosis = CheckFile(call, path);
    if (!diagnosis.ok())
      return checked.just_one || Contains(Message(diagnosis.status()), BaseName(path))
                 ? diagnosis.status()
                 : InContext(path, diagnosis.status());
    checked.files.push_back({path, *std::move(diagnosis)});
  }
  return checked;
}

// A dependency that is not indexed matters only if something is linked that nothing else supplies.
bool LacksLinkedCode(const Diagnosis& result) {
  using enum Unchecked::Kind;
  return std::ranges::any_of(AllUnchecked(result), [](const Unchecked& item) {
    return IsUnseenPackage(item) || item.kind == kUnindexedLibrary ||
           item.kind == kUnindexedLibrarySymbols || item.kind == kIncompleteBuild;
  });
}

// Whether the gate lets it pass. It fails itself, if it would pass something that it could not look
// at.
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
  std::string baseline;
  if (!baseline_path.empty() && !update) {
    ASSIGN_OR_RETURN(baseline, ReadTextFile(baseline_path, kLongestBaseline));
  }
  ASSIGN_OR_RETURN(const Reply::Renderer<CheckedFiles> renderer, RendererOf(call.arguments));
  ASSIGN_OR_RETURN(CheckedFiles checked, CheckAll(call));
  if (update) baseline = BaselineOf(checked);
  for (CheckedFiles::File& file : checked.files) ApplyBaseline(baseline, file.diagnosis);
  ASSIGN_OR_RETURN(const bool passes, Passes(call, checked));
  if (update) RETURN_IF_ERROR(ReplaceFile(baseline_path, baseline));
  return Reply(passes, std::move(checked), renderer);
}

}  // namespace symdb
