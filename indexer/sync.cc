// A sync lists everything, then works out what it lacks, and then downloads that. So its progress
// has one total, and between the steps the files wait in a spool.
#include "indexer/sync.h"

#include <algorithm>
#include <set>

#include "core/packaging/secrets.h"
#include "indexer/download.h"
#include "indexer/listed_claims.h"
#include "indexer/sync_downloads.h"
#include "indexer/sync_listing.h"

namespace symdb {
namespace {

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
    if (!walk.failed() && walk.unlisted() == 0 && !http_.interrupted()) FailUnmatched();
    if (writer_ != nullptr) {
      if (options_.on_plan && result_.plan.files > 0) options_.on_plan(result_.plan);
      if (has_removed_some_) RETURN_IF_ERROR(writer_->Commit());
      if (!walk.gave_up() && !http_.interrupted())
        RETURN_IF_ERROR(DownloadWanted(wanted_, options_, http_, *writer_, result_));
      RETURN_IF_ERROR(writer_->Commit());
      result_.index.totals = writer_->generation().meta.totals;
    } else {
      RETURN_IF_ERROR(DescribeWanted());
    }
    result_.unlisted = walk.unlisted();
    result_.index.interrupted = http_.interrupted();
    result_.bytes_received = http_.bytes_received();
    result_.requests = http_.requests();
    return std::move(result_);
  }

 private:
  // A dry run's plan is what a run would take now: by round, and then by package.
  Status DescribeWanted() {
    const uint64_t wanted = std::exchange(result_.plan, {}).files;
    std::vector<std::pair<uint8_t, ArtifactInfo>> files;
    RETURN_IF_ERROR(
        ForEachWithinBudget(wanted_, options_.budget, [&](uint8_t round, const ListedFile& file) {
          result_.plan.Add(file.info.size);
          if (options_.names_files) files.emplace_back(round, file.info);
        }));
    result_.left = wanted - result_.plan.files;
    std::ranges::sort(files, {}, [](const auto& one) {
      const auto& [round, info] = one;
      return std::tuple(round, info.ecosystem, std::string_view(info.name),
                        UINT64_MAX - info.build_number, info.size,
                        std::string_view(info.file_name));
    });
    for (auto& [round, info] : files) result_.files.push_back(std::move(info));
    return OkStatus();
  }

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
    const std::vector<Round> rounds =
        choice_.all ? RoundsOf(choice_, files) : std::vector<Round>(files.size());
    for (size_t i = 0; i < files.size(); ++i) {
      const ListedFile& file = files[i];
      ASSIGN_OR_RETURN(const std::string known, reader ? Known(*reader, file) : std::string());
      if (!known.empty()) {
        ++result_.index.unchanged;
        if (writer_ != nullptr) RETURN_IF_ERROR(Refresh(file, known));
      } else if (addresses.insert(AddressOf(file)).second) {
        result_.plan.Add(file.info.size);
        RETURN_IF_ERROR(wanted_[static_cast<size_t>(rounds[i])].Add(file));
      }
    }
    if (writer_ != nullptr) generation_.reset();
    return !http_.interrupted();
  }

  const SyncOptions& options_;
  const SyncChoice& choice_;
  db::Writer* writer_;
  std::optional<db::Generation> generation_;
  HttpClient http_;
  std::array<Spool, kRounds> wanted_;
  std::set<const Requirement*> matched_;
  bool has_removed_some_ = false;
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
