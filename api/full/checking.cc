// The command check, of a package or of a lock file.
#include <fcntl.h>

#include <algorithm>

#include "api/full/fetch.h"
#include "api/full_handlers.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/packaging/package_file_name.h"
#include "diagnose/check/baseline.h"
#include "diagnose/check/check.h"
#include "diagnose/lock/check_lock.h"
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

StatusOr<Diagnosis> CheckLockFile(Call& call, const std::string& path) {
  PackageList read;
  RETURN_IF_ERROR(ReadPackageList(path, /*conda=*/false, read));
  ASSIGN_OR_RETURN(const Lock lock, LockOf(read, path));
  ASSIGN_OR_RETURN(const LockOptions options, LockOptionsOf(call));
  LocalPlatform local;
  const StatusOr<Environment> target = TargetOfLock(lock, options, local, Variables::Current());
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

bool LacksPackages(const Diagnosis& result) {
  return std::ranges::any_of(AllUnchecked(result), [](const Unchecked& item) {
    return IsUnseenPackage(item) || item.kind == Unchecked::Kind::kUnindexedDependencies;
  });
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
  const std::string path = call.arguments.Value("package-file");
  ASSIGN_OR_RETURN(Diagnosis result, IsPackageOrLibrary(path) ? CheckPackageFile(call, path)
                                                              : CheckLockFile(call, path));
  if (update) {
    baseline = BaselineOf(result);
    RETURN_IF_ERROR(ReplaceFile(baseline_path, baseline));
  }
  ApplyBaseline(baseline, result);
  const bool incomplete = call.arguments.Flag("strict") && LacksPackages(result);
  if (incomplete) call.console.Warn("--strict: some packages could not be checked");
  const bool sound = result.findings.empty() && !incomplete;
  return DiagnosisReply(call, sound, std::move(result));
}

}  // namespace symdb
