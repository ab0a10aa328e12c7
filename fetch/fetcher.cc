#include "fetch/fetcher.h"

#include <algorithm>
#include <thread>

#include "core/base/add_once.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "core/packaging/install_target.h"
#include "core/packaging/secrets.h"
#include "fetch/progress.h"
#include "fetch/version_search.h"
#include "report/phrases.h"

namespace symdb {
namespace {

using Purpose = WantedPackage::Purpose;
using Files = std::vector<ListedFile>;

Filter FilterOfSystem(const System& system) {
  return {.os = system.os, .arch = system.arch.value_or(Arch::kX86), .python = system.python};
}

InstallTarget TargetOfDiagnosis(const Diagnosis& diagnosis) {
  const System& system = diagnosis.system;
  return {.os = system.os,
          .arch = system.arch.value_or(Arch::kX86),
          .python = system.python,
          .free_threaded = diagnosis.environment && diagnosis.environment->free_threaded,
          .musl = system.libc == Libc::kMusl,
          .glibc_minor = system.glibc_minor,
          .macos = system.macos};
}

const ArtifactInfo* InstalledBuild(const Diagnosis& diagnosis, Ecosystem ecosystem,
                                   const std::string& name) {
  if (!diagnosis.environment) return nullptr;
  for (const ArtifactInfo& one : diagnosis.environment->installed) {
    if (one.ecosystem == ecosystem && one.name == name) return &one;
  }
  return nullptr;
}

// A channel lists what each build requires, so those that fit can be told without a download.
size_t MisfitsOf(const ListedFile& file, const Diagnosis& diagnosis) {
  if (!diagnosis.environment) return 0;
  return std::ranges::count_if(
      ParseRequirements(Ecosystem::kConda, file.dependencies), [&](const Requirement& one) {
        const ArtifactInfo* installed = InstalledBuild(diagnosis, one.ecosystem, one.name);
        return installed != nullptr ? !one.Allows(*installed) : !one.name.starts_with("__");
      });
}

// The likeliest to be of use first.
Files BuildsOfVersion(const Files& listing, const std::string& version,
                      const Diagnosis& diagnosis) {
  Files builds;
  std::ranges::copy_if(listing, std::back_inserter(builds),
                       [&](const ListedFile& file) { return file.info.version == version; });
  const InstallTarget target = TargetOfDiagnosis(diagnosis);
  const auto rank = [&diagnosis](const ListedFile& file) {
    return std::tuple(MisfitsOf(file, diagnosis), UINT64_MAX - file.info.build_number,
                      file.info.size, file.url);
  };
  std::ranges::sort(builds, [&](const ListedFile& a, const ListedFile& b) {
    if (target.Prefers(a.info, b.info) || target.Prefers(b.info, a.info))
      return target.Prefers(a.info, b.info);
    return rank(a) < rank(b);
  });
  return builds;
}

// Oldest first. As for pip, pre-releases count only if one is named or there is nothing else.
std::vector<std::string> VersionsOnOffer(const Files& listing, const WantedPackage& wanted) {
  std::vector<std::string> versions;
  for (const ListedFile& file : listing) {
    if (!file.info.yanked) AddOnce(versions, file.info.version);
  }
  const auto is_early = [&wanted](const std::string& version) {
    return IsPreRelease(wanted.ecosystem, version);
  };
  if (!is_early(wanted.near) && !std::ranges::all_of(versions, is_early) &&
      std::ranges::none_of(ParseRequirements(wanted.ecosystem, wanted.bounds),
                           &Requirement::NamesPreRelease))
    std::erase_if(versions, is_early);
  std::ranges::sort(versions, [&wanted](const std::string& a, const std::string& b) {
    return CompareVersions(wanted.ecosystem, a, b) < 0;
  });
  return versions;
}

// Another build of the installed version is the smallest change. The installed one is on the disk.
Files OtherBuildsOfInstalled(const Files& listing, const WantedPackage& wanted,
                             const Diagnosis& diagnosis) {
  constexpr size_t kMostBuilds = 3;
  const ArtifactInfo* installed = InstalledBuild(diagnosis, wanted.ecosystem, wanted.name);
  if (installed == nullptr || wanted.has_fix) return {};
  Files builds = BuildsOfVersion(listing, installed->version, diagnosis);
  const bool conda = wanted.ecosystem == Ecosystem::kConda;
  if (!conda && builds.size() == 1) return {};
  std::erase_if(builds, [&](const ListedFile& file) {
    if (conda) return file.info.build == installed->build || MisfitsOf(file, diagnosis) > 0;
    return file.info.tags == installed->tags && file.info.build == installed->build;
  });
  builds.resize(std::min(builds.size(), kMostBuilds));
  return builds;
}

// Of several channels that have a build, conda takes it from the first.
void KeepFirstChannel(std::span<const std::string> channels, Files& files) {
  for (const std::string& channel : channels) {
    const auto is_of_another = [&channel](const ListedFile& file) {
      return !IsSameSource(channel, file.info.source);
    };
    if (!std::ranges::all_of(files, is_of_another)) std::erase_if(files, is_of_another);
  }
}

// True if another index was named, whose own error will tell.
bool CanWriteUsualIndex(const Arguments& arguments) {
  const StatusOr<IndexChoice> choice = ChooseIndex(arguments);
  if (!choice.ok() || choice->kind != IndexChoice::Kind::kUsual) return true;
  MakeFolders(choice->folder);
  return CanWrite(choice->folder);
}

// Jobs that share an index wait for each other, since what one fetches is what the next one needs.
StatusOr<SyncResult> SyncInTurn(Call& call, SyncOptions& options) {
  constexpr auto kPause = std::chrono::milliseconds(200);
  StatusOr<SyncResult> result = SyncWithProgress(call, options);
  if (absl::IsUnavailable(result.status()))
    call.console.Tell("Waiting for another symdb process, which is writing the index.");
  while (absl::IsUnavailable(result.status()) && !call.console.interrupted()) {
    std::this_thread::sleep_for(kPause);
    result = SyncWithProgress(call, options);
  }
  return result;
}

}  // namespace

Status Fetcher::UseScratchIndex() {
  ASSIGN_OR_RETURN(scratch_, TemporaryFolder::Make());
  call_.console.Warn(
      "the usual index cannot be written, so what is fetched is not kept; --db names another "
      "folder");
  if (Catalog* const usual = call_.OpenIndex().value_or(nullptr))
    call_.shared = {usual->reader().layers(), usual->lacks_published()};
  call_.CloseIndex();
  call_.arguments.values["db"] = {scratch_.path()};
  return db::Writer::Open(scratch_.path(), /*create=*/true).status();
}

void Fetcher::RememberSources(const SyncOptions& options) {
  const HttpOptions earlier = std::exchange(listed_.http, WithSources(options));
  std::ranges::copy(earlier.sources, std::back_inserter(listed_.http.sources));
  std::ranges::copy(earlier.routes, std::back_inserter(listed_.http.routes));
}

Status Fetcher::ListWanted(const Diagnosis& diagnosis) {
  PackageList list;
  for (const WantedPackage& wanted : diagnosis.wanted) {
    const Key key(wanted.ecosystem, wanted.name);
    if (wanted.has_fix || wanted.name == "python" || wanted.name == "python_abi" ||
        !Requirement::Parse(wanted.ecosystem, wanted.name) || !listings_.try_emplace(key).second)
      continue;
    (wanted.ecosystem == Ecosystem::kConda ? list.conda : list.wheels).push_back(wanted.name);
  }
  if (list.wheels.empty() && list.conda.empty()) return OkStatus();
  SyncOptions options{.choice = {.filter = FilterOfSystem(diagnosis.system)}};
  sources_.SetEnvironment(diagnosis.environment);
  RETURN_IF_ERROR(sources_.Choose(
      list, diagnosis.environment ? Sources::Purpose::kSearch : Sources::Purpose::kNamed, options));
  ASSIGN_OR_RETURN(AllowedFiles allowed, ListAllowed(options));
  std::ranges::copy(allowed.failures, std::back_inserter(failures_));
  Files& files = allowed.files;
  RememberSources(options);
  for (const WantedPackage& wanted : diagnosis.wanted) {
    const auto is_of_it = [&wanted](const ListedFile& file) {
      return file.info.ecosystem == wanted.ecosystem && file.info.name == wanted.name;
    };
    if (wanted.purpose == Purpose::kRange &&
        options.choice.requirements.contains({wanted.ecosystem, wanted.name}) &&
        std::ranges::none_of(files, is_of_it))
      failures_.push_back(Cat("no build of ", wanted.name, " is listed for this platform"));
  }
  const InstallTarget target = TargetOfDiagnosis(diagnosis);
  for (ListedFile& file : files) {
    // A text from a Mac may not say which processor it has.
    const bool may_be_any = diagnosis.system.os == Os::kMacos && !diagnosis.system.arch;
    if (may_be_any || target.Takes(file.info, file.dependencies))
      listings_[{file.info.ecosystem, file.info.name}].push_back(std::move(file));
  }
  for (const std::string& name : list.wheels) {
    Files& listing = listings_[{Ecosystem::kWheel, name}];
    // The source that did not answer may be the package's own.
    if (!allowed.failures.empty() && diagnosis.environment && options.wheels.For(name).size() > 1)
      listing.clear();
    const bool had_files = !listing.empty();
    sources_.wheels().NarrowListing(name, allowed.releases[name], listing);
    if (had_files && listing.empty()) {
      call_.console.Warn(
          Cat("the installed ", name,
              " may be another package than the one that is listed under its name, so no other "
              "version is offered; --index-url names the index that it is from"));
    }
  }
  has_new_listings_ = !list.wheels.empty();
  return OkStatus();
}

Files Fetcher::FilesToSearch(const WantedPackage& wanted, const Diagnosis& diagnosis) {
  const Key key(wanted.ecosystem, wanted.name);
  const Files& listing = listings_[key];
  if (std::ranges::all_of(listing, IsPure, &ListedFile::info)) return {};
  Files files = OtherBuildsOfInstalled(listing, wanted, diagnosis);
  if (wanted.near_is_unread) {
    files = BuildsOfVersion(listing, wanted.near, diagnosis);
    files.resize(std::min<size_t>(files.size(), 1));
  }
  std::erase_if(files, [this](const ListedFile& file) { return fetched_urls_.contains(file.url); });
  if (!files.empty()) return {files[0]};
  const std::optional<std::string> version =
      NextVersion(wanted, VersionsOnOffer(listing, wanted), fetched_versions_[key]);
  if (!version) return {};
  fetched_versions_[key].insert(*version);
  return {BuildsOfVersion(listing, *version, diagnosis)[0]};
}

Files Fetcher::FilesOfRange(const WantedPackage& wanted, const Diagnosis& diagnosis) {
  constexpr size_t kMostVersions = 8;
  constexpr size_t kMostBuilds = 2;
  const std::optional<Requirement> range =
      Requirement::Parse(wanted.ecosystem, Cat(wanted.name, ' ', wanted.versions));
  Files listing = listings_[{wanted.ecosystem, wanted.name}];
  std::erase_if(listing,
                [&range](const ListedFile& file) { return !range || !range->Allows(file.info); });
  const bool just_one = wanted.purpose == Purpose::kCompanion ||
                        std::ranges::all_of(listing, IsPure, &ListedFile::info);
  std::vector<std::string> versions = VersionsOnOffer(listing, wanted);
  std::ranges::reverse(versions);
  const size_t most = just_one ? 1 : kMostVersions;
  // A lower bound is a promise too, so the lowest version stays.
  if (versions.size() > most)
    versions.erase(versions.begin() + static_cast<ptrdiff_t>(most),
                   versions.end() - ptrdiff_t{!just_one});
  Files files;
  for (const std::string& version : versions) {
    Files builds = BuildsOfVersion(listing, version, diagnosis);
    builds.resize(std::min(builds.size(), just_one ? 1 : kMostBuilds));
    std::ranges::copy_if(builds, std::back_inserter(files), [this](const ListedFile& file) {
      return !fetched_urls_.contains(file.url);
    });
  }
  return files;
}

StatusOr<bool> Fetcher::Step(const Diagnosis& diagnosis) {
  RETURN_IF_ERROR(ListWanted(diagnosis));
  Files files;
  for (const WantedPackage& wanted : diagnosis.wanted) {
    if (wanted.purpose == Purpose::kCure)
      std::ranges::move(FilesToSearch(wanted, diagnosis), std::back_inserter(files));
  }
  // Companions are large, and only those of the version that the search ends at are of use.
  const bool searching = !files.empty();
  for (const WantedPackage& wanted : diagnosis.wanted) {
    if (!searching && wanted.purpose != Purpose::kCure)
      std::ranges::move(FilesOfRange(wanted, diagnosis), std::back_inserter(files));
  }
  // A listing tells which indexed builds are the package's own.
  if (files.empty()) return std::exchange(has_new_listings_, false);
  RETURN_IF_ERROR(Download(std::move(files)));
  return true;
}

StatusOr<Files> Fetcher::ListPinned(const PackageList& list, const Diagnosis& diagnosis) {
  SyncOptions options{.choice = {.filter = FilterOfSystem(diagnosis.system)}};
  sources_.SetEnvironment(diagnosis.environment);
  RETURN_IF_ERROR(sources_.Choose(list, Sources::Purpose::kNamed, options));
  ASSIGN_OR_RETURN(const AllowedFiles allowed, ListAllowed(options));
  std::ranges::copy(allowed.failures, std::back_inserter(failures_));
  RememberSources(options);
  Files files = options.files;
  const InstallTarget target = TargetOfDiagnosis(diagnosis);
  for (const auto& [key, pin] : options.choice.requirements) {
    const auto hashes = list.hashes.find(pin.name);
    Files builds;
    std::ranges::copy_if(allowed.files, std::back_inserter(builds), [&](const ListedFile& file) {
      const bool hash_fits = hashes == list.hashes.end() || file.info.sha256.empty() ||
                             std::ranges::count(hashes->second, file.info.sha256) > 0;
      return Key(file.info.ecosystem, file.info.name) == key && pin.Allows(file.info) &&
             hash_fits && target.Takes(file.info, {});
    });
    if (key.first == Ecosystem::kConda) KeepFirstChannel(options.channels, builds);
    const auto newest =
        std::ranges::max_element(builds, [&key](const ListedFile& a, const ListedFile& b) {
          return CompareVersions(key.first, a.info.version, b.info.version) < 0;
        });
    if (newest != builds.end())
      files.push_back(BuildsOfVersion(builds, newest->info.version, diagnosis)[0]);
  }
  return files;
}

Status Fetcher::AskIfLarge(const Files& files) {
  SyncOptions dry_run = listed_;
  dry_run.files = files;
  dry_run.dry_run = true;
  dry_run.index.skim = dry_run.index.by_ranges = !call_.arguments.Flag("whole");
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(call_.arguments));
  ASSIGN_OR_RETURN(const SyncResult counted, Sync(folder, dry_run));
  if (counted.files.empty() || bytes_ + counted.plan.bytes <= limit_bytes_) return OkStatus();
  const ArtifactInfo& largest = *std::ranges::max_element(counted.files, {}, &ArtifactInfo::size);
  const std::string what =
      Cat(largest.name, ' ', largest.version,
          counted.files.size() > 1 ? Cat(" and ", counted.files.size() - 1, " more") : "");
  const uint64_t total = bytes_ + counted.plan.bytes;
  if (!call_.console.Confirm(
          Cat("Download up to ", Bytes(counted.plan.bytes), " for ", what, '?'))) {
    return OverLimit("it stopped before ", what, " (", Bytes(counted.plan.bytes),
                     "), past the limit of ", Bytes(limit_bytes_), " in all; --max-download ",
                     total / 1'000'000 + 1, " allows that");
  }
  limit_bytes_ += total;
  return OkStatus();
}

Status Fetcher::Download(Files files) {
  if (files.empty()) return OkStatus();
  if (may_use_scratch_ && scratch_.path().empty() && !CanWriteUsualIndex(call_.arguments))
    RETURN_IF_ERROR(UseScratchIndex());
  LearnSizes(listed_, files);
  RETURN_IF_ERROR(AskIfLarge(files));
  for (const ListedFile& file : files) fetched_urls_.insert(file.url);
  SyncOptions options = listed_;
  options.files = std::move(files);
  call_.CloseIndex();
  ASSIGN_OR_RETURN(const SyncResult result, SyncInTurn(call_, options));
  if (call_.console.interrupted()) return absl::CancelledError("interrupted");
  sources_.Remember();
  bytes_ += result.bytes_received;
  for (const FileOutcome& failed : result.index.failed)
    failures_.push_back(Cat(failed.path, ": ", failed.cause));
  // A server that gives nothing is not asked for a dozen more versions.
  if (result.index.indexed == 0 && failures_.size() > 2) return absl::UnknownError(failures_[0]);
  return OkStatus();
}

}  // namespace symdb
