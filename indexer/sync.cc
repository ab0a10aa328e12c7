// A sync lists everything, then works out what it lacks, and then downloads that. So its progress
// has one total, and between the steps the files wait in a spool.
#include "indexer/sync.h"

#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include "core/packaging/secrets.h"
#include "indexer/download.h"
#include "indexer/listed_claims.h"
#include "indexer/sync_listing.h"

namespace symdb {
namespace {

constexpr size_t kFilesAtOnce = 10'000;

// Tells files apart, and holds no secret. Some servers name the file only in the query.
std::string AddressOf(const ListedFile& file) {
  const std::string plain = PublicAddress(file.url);
  return PercentDecode(plain).ends_with(file.info.file_name) ? plain
                                                             : Cat(plain, '#', file.info.file_name);
}

// Stands in for a local file's time.
uint64_t StampOf(const ListedFile& file) {
  return XXH3_64bits(file.stamp.data(), file.stamp.size());
}

// A wheel waits for one sibling of its version and platform, whose libraries it may share.
std::array<std::vector<const ListedFile*>, 2> InTwoWaves(std::span<const ListedFile> files,
                                                         bool skim) {
  std::array<std::vector<const ListedFile*>, 2> waves;
  std::set<std::string> led;
  for (const ListedFile& file : files) {
    const ArtifactInfo& info = file.info;
    const std::string_view platform =
        std::string_view(info.file_name).substr(info.file_name.rfind('-') + 1);
    const bool follows = skim && info.ecosystem == Ecosystem::kWheel &&
                         !led.insert(Cat(info.name, ' ', info.version, ' ', platform)).second;
    waves[size_t{follows}].push_back(&file);
  }
  return waves;
}

class Syncer {
 public:
  // `writer` is null for a dry run.
  Syncer(const SyncOptions& options, db::Writer* writer, std::optional<db::Generation> generation)
      : options_(options),
        choice_(options.choice),
        writer_(writer),
        generation_(std::move(generation)),
        http_(WithSources(options)) {}

  StatusOr<SyncResult> Run() {
    result_.dry_run = writer_ == nullptr;
    const auto on_page = [this](const std::string& source, const std::string& project,
                                std::span<const ListedFile> page) {
      return MarkUnlisted(source, project, page);
    };
    ListingWalk walk(
        options_, http_,
        {[this](std::string what, std::string cause) { Fail(std::move(what), std::move(cause)); },
         on_page});
    Spool listed;
    RETURN_IF_ERROR(walk.Run(listed));
    for (const ListedFile& file : options_.files) {
      if (choice_.PassesFilter(file.info)) RETURN_IF_ERROR(listed.Add(file));
    }
    RETURN_IF_ERROR(listed.ForEachBatch(kFilesAtOnce, std::bind_front(&Syncer::Plan, this)));
    if (!walk.failed() && !http_.interrupted()) FailUnmatched();
    if (writer_ != nullptr) {
      if (options_.on_plan && result_.plan.files > 0) options_.on_plan(result_.plan);
      if (has_removed_some_) RETURN_IF_ERROR(writer_->Commit());
      start_ = std::chrono::steady_clock::now();
      if (!walk.gave_up() && !http_.interrupted())
        RETURN_IF_ERROR(wanted_.ForEachBatch(kFilesAtOnce, std::bind_front(&Syncer::Take, this)));
      RETURN_IF_ERROR(writer_->Commit());
      result_.index.totals = writer_->generation().meta.totals;
    }
    std::ranges::sort(result_.files, {}, [](const ArtifactInfo& info) {
      return std::tuple(info.ecosystem, std::string_view(info.name), UINT64_MAX - info.build_number,
                        info.size, std::string_view(info.file_name));
    });
    result_.index.interrupted = http_.interrupted();
    result_.bytes_received = http_.bytes_received();
    result_.requests = http_.requests();
    return std::move(result_);
  }

 private:
  void Fail(std::string what, std::string cause) {
    const FileOutcome& outcome = result_.index.failed.emplace_back(
        FileOutcome{FileOutcome::Kind::kFailed, std::move(what), std::move(cause)});
    if (options_.index.on_file) options_.index.on_file(outcome, {});
  }

  void FailUnmatched() {
    for (const auto& [package, one] : choice_.requirements) {
      if (matched_.contains(&one) || !choice_.Applies(one) ||
          options_.may_be_unlisted.contains(package))
        continue;
      Fail(WithoutSecrets(one.text), "no listed file matches it and the filters");
    }
  }

  // A wheel that has left its project's page cannot be installed from there.
  Status MarkUnlisted(const std::string& source, const std::string& project,
                      std::span<const ListedFile> page) {
    if (writer_ == nullptr) return OkStatus();
    std::set<std::string_view> listed;
    for (const ListedFile& file : page) listed.insert({file.info.file_name, file.info.sha256});
    ASSIGN_OR_RETURN(const auto infos,
                     db::Reader(writer_->generation())
                         .ReadInfos(db::MakePackageKey(Ecosystem::kWheel, project)));
    for (const auto& [number, info] : infos) {
      if (info.source == source && !listed.contains(info.file_name) &&
          !listed.contains(info.sha256))
        RETURN_IF_ERROR(Refresh({.info = {.source = source, .yanked = true}}, info.sha256));
    }
    return OkStatus();
  }

  Status MarkWithdrawn(std::span<const ListedFile> files) {
    std::map<std::string, std::vector<const ListedFile*>> by_package;
    for (const ListedFile& file : files) {
      if (file.url.empty() && writer_ != nullptr) by_package[file.info.name].push_back(&file);
    }
    for (const auto& [name, withdrawn] : by_package) {
      ASSIGN_OR_RETURN(
          const auto infos,
          db::Reader(writer_->generation()).ReadInfos(db::MakePackageKey(Ecosystem::kConda, name)));
      for (const auto& [number, info] : infos) {
        const auto same = std::ranges::find_if(withdrawn, [&](const ListedFile* file) {
          return file->info.file_name == info.file_name && file->info.subdir == info.subdir;
        });
        if (same != withdrawn.end()) RETURN_IF_ERROR(Refresh(**same, info.sha256));
      }
    }
    return OkStatus();
  }

  Status Refresh(const ListedFile& listed, const std::string& sha256) {
    return writer_->Amend(sha256, [&](Artifact& artifact) {
      const bool changed = ApplyListing(listed, artifact);
      result_.updated += uint64_t{changed};
      return changed;
    });
  }

  // The hash under which the index has the file as today's readers would record it; else empty.
  StatusOr<std::string> Known(const db::Reader& reader, const ListedFile& file) {
    std::string sha256 = file.info.sha256;
    if (sha256.empty()) {
      ASSIGN_OR_RETURN(const std::optional<db::SeenFile> seen,
                       reader.FindSeenFile(AddressOf(file)));
      if (seen && seen->size == file.info.size && seen->modified_ns == StampOf(file))
        sha256 = seen->sha256;
    }
    ASSIGN_OR_RETURN(const std::optional<ArtifactInfo> current,
                     CurrentRecord(reader, sha256, options_.index));
    if (!current) return "";
    const bool agrees =
        CheckIdentity(file.info, *current).ok() && HasListedSize(file.info, *current);
    if (agrees || !current->ranged) return sha256;
    // An earlier symdb compared only the name with the listing.
    if (writer_ != nullptr) RETURN_IF_ERROR(writer_->Remove(sha256));
    has_removed_some_ = true;
    return "";
  }

  Status NoteListed(const ListedFile& file, const std::optional<db::Reader>& reader) {
    for (auto [one, end] = choice_.requirements.equal_range({file.info.ecosystem, file.info.name});
         one != end; ++one) {
      if (choice_.Meets(one->second, file.info)) matched_.insert(&one->second);
    }
    if (!file.info.yanked || writer_ == nullptr) return OkStatus();
    ASSIGN_OR_RETURN(const std::string known, Known(*reader, file));
    return known.empty() ? OkStatus() : Refresh(file, known);
  }

  // Takes over what the listing says of the files that are indexed, and spools the others.
  StatusOr<bool> Plan(std::vector<ListedFile> files) {
    if (writer_ != nullptr && writer_->pending_bytes() > db::kCommitBytes)
      RETURN_IF_ERROR(writer_->Commit());
    if (writer_ != nullptr) generation_ = writer_->generation();
    const std::optional<db::Reader> reader =
        generation_ ? std::optional<db::Reader>(*generation_) : std::nullopt;
    DropOlderFormats(files);
    RETURN_IF_ERROR(MarkWithdrawn(files));
    std::erase_if(files, [](const ListedFile& file) { return file.url.empty(); });
    for (const ListedFile& file : files) RETURN_IF_ERROR(NoteListed(file, reader));
    choice_.Narrow(files);
    std::set<std::string> addresses;
    for (const ListedFile& file : files) {
      ASSIGN_OR_RETURN(const std::string known, reader ? Known(*reader, file) : std::string());
      if (!known.empty()) {
        ++result_.index.unchanged;
        if (writer_ != nullptr) RETURN_IF_ERROR(Refresh(file, known));
      } else if (addresses.insert(AddressOf(file)).second) {
        result_.plan.Add(file.info.size);
        if (writer_ != nullptr) RETURN_IF_ERROR(wanted_.Add(file));
        if (writer_ == nullptr && options_.names_files) result_.files.push_back(file.info);
      }
    }
    if (writer_ != nullptr) generation_.reset();
    return !http_.interrupted();
  }

  // From that of one wave of `count` files to that of the whole sync.
  IndexProgress Overall(IndexProgress progress, size_t count) const {
    const double seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    progress.files = result_.plan.files;
    progress.files_done += files_done_;
    progress.fraction =
        (static_cast<double>(files_done_) + progress.fraction * static_cast<double>(count)) /
        static_cast<double>(progress.files);
    if (seconds > 1 && progress.fraction > 0)
      progress.seconds_left = seconds * (1 - progress.fraction) / progress.fraction;
    return progress;
  }

  IndexOptions OptionsForWave(size_t count) const {
    IndexOptions index = options_.index;
    if (index.on_file) {
      index.on_file = [this, count](const FileOutcome& outcome, const IndexProgress& progress) {
        options_.index.on_file(outcome, Overall(progress, count));
      };
    }
    if (index.on_progress)
      index.on_progress = [this, count](const IndexProgress& progress) {
        options_.index.on_progress(Overall(progress, count));
      };
    return index;
  }

  // Returns whether to go on.
  StatusOr<bool> TakeWave(std::span<const ListedFile* const> files) {
    std::map<std::string, const ListedFile*> by_address;
    std::vector<PackageFile> jobs;
    for (const ListedFile* file : files) {
      const std::string address = AddressOf(*file);
      by_address.emplace(address, file);
      jobs.push_back({address, address, file->info.size, StampOf(*file), true});
    }
    IndexOptions index = OptionsForWave(files.size());
    const int cores = index.threads > 0
                          ? index.threads
                          : static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
    std::counting_semaphore<> free_cores(cores);
    index.threads = cores + options_.http.connections;
    const DownloadContext context{http_, free_cores, index.skim, writer_->generation()};
    std::atomic<bool> gave_up = false;
    const Obtain download = [&](const PackageFile& file, ReadMonitor& monitor, const Wanted& wanted,
                                Obtained& out) -> Status {
      const Status status = DownloadPackage(context, *by_address.at(file.path), monitor, out);
      // One failure says that the server was given up, and the other files are left for next time.
      if (absl::IsAborted(status) && gave_up.exchange(true)) return absl::CancelledError();
      if (status.ok() && !wanted(out.sha256)) out.artifact.reset();
      return status;
    };
    RETURN_IF_ERROR(IndexFiles(*writer_, std::move(jobs), download, index, result_.index));
    files_done_ += files.size();
    return !gave_up && !http_.interrupted();
  }

  StatusOr<bool> Take(const std::vector<ListedFile>& files) {
    for (const std::vector<const ListedFile*>& wave : InTwoWaves(files, options_.index.skim)) {
      ASSIGN_OR_RETURN(const bool more, wave.empty() ? true : TakeWave(wave));
      if (!more) return false;
    }
    return true;
  }

  const SyncOptions& options_;
  const SyncChoice& choice_;
  db::Writer* writer_;
  std::optional<db::Generation> generation_;
  HttpClient http_;
  Spool wanted_;
  std::set<const Requirement*> matched_;
  bool has_removed_some_ = false;
  uint64_t files_done_ = 0;
  std::chrono::steady_clock::time_point start_;
  SyncResult result_;
};

}  // namespace

HttpOptions WithSources(const SyncOptions& options) {
  HttpOptions http = options.http;
  for (const WheelSource& source : options.wheels.All()) http.sources.push_back(source.url);
  http.sources.insert(http.sources.end(), options.channels.begin(), options.channels.end());
  for (const ListedFile& file : options.files) {
    if (file.url.starts_with("file:")) http.sources.emplace_back("file:///");
  }
  http.interrupt = options.index.interrupt;
  return http;
}

StatusOr<AllowedFiles> ListAllowed(const SyncOptions& options) {
  HttpClient http(WithSources(options));
  AllowedFiles allowed;
  const auto on_failure = [&allowed](const std::string& /*what*/, std::string cause) {
    allowed.failures.push_back(std::move(cause));
  };
  Spool spool;
  ListingWalk walk(options, http, {on_failure});
  RETURN_IF_ERROR(walk.Run(spool));
  RETURN_IF_ERROR(spool.ForEachBatch(SIZE_MAX, [&allowed](std::vector<ListedFile> files) {
    allowed.files = std::move(files);
    return true;
  }));
  DropOlderFormats(allowed.files);
  std::erase_if(allowed.files, [](const ListedFile& file) { return file.url.empty(); });
  if (allowed.files.empty() && !allowed.failures.empty())
    return absl::UnknownError(allowed.failures[0]);
  allowed.releases = walk.releases();
  return allowed;
}

void LearnSizes(const SyncOptions& options, std::vector<ListedFile>& files) {
  HttpOptions impatient = WithSources(options);
  impatient.retries = 0;
  HttpClient http(impatient);
  for (ListedFile& file : files) {
    File unused;
    if (file.info.size == 0)
      file.info.size =
          http.Get({.url = file.url, .only_size = true}, unused).value_or(HttpReply()).total;
  }
}

StatusOr<SyncResult> Sync(const std::string& folder, const SyncOptions& options) {
  if (options.dry_run) {
    const StatusOr<db::Generation> generation = db::OpenCurrent(folder);
    if (!absl::IsNotFound(generation.status())) RETURN_IF_ERROR(generation.status());
    return Syncer(options, nullptr, generation.ok() ? std::optional(*generation) : std::nullopt)
        .Run();
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Writer> writer,
                   db::Writer::Open(folder, /*create=*/true));
  return Syncer(options, writer.get(), std::nullopt).Run();
}

}  // namespace symdb
