#include "indexer/sync.h"

#include <algorithm>
#include <ctime>
#include <set>
#include <thread>

#include <xxhash.h>
#include "core/packaging/url.h"
#include "indexer/download.h"

namespace symdb {
namespace {

constexpr size_t kProjectsAtOnce = 256;

// Tells files apart, and holds no secret. Some servers name the file only in the query.
std::string AddressOf(const ListedFile& file) {
  const std::string plain = WithoutCredentials(file.url);
  return PercentDecode(plain).ends_with(file.info.file_name) ? plain
                                                             : Cat(plain, '#', file.info.file_name);
}

// Stands in for a local file's time.
uint64_t StampOf(const ListedFile& file) {
  return XXH3_64bits(file.stamp.data(), file.stamp.size());
}

class Syncer {
 public:
  // `writer` is null for a dry run.
  Syncer(const SyncOptions& options, db::Writer* writer, std::optional<db::Generation> generation)
      : options_(options),
        choice_(options.choice),
        writer_(writer),
        generation_(std::move(generation)),
        http_(WithSources(options)),
        lister_(http_, options.cache_folder) {}

  StatusOr<SyncResult> Run() {
    result_.dry_run = writer_ == nullptr;
    RETURN_IF_ERROR(TakeWheels());
    RETURN_IF_ERROR(TakeChannels());
    RETURN_IF_ERROR(TakeNamedFiles());
    for (const auto& [package, requirement] : choice_.requirements) {
      if (!matched_.contains(&requirement) && choice_.Applies(requirement) && !Interrupted() &&
          !listing_failed_)
        Fail(requirement.channel.empty() ? requirement.text
                                         : ReplaceAll(requirement.text, requirement.channel,
                                                      WithoutCredentials(requirement.channel)),
             "no listed file matches it and the filters");
    }
    result_.index.interrupted = Interrupted();
    if (writer_ != nullptr) result_.index.totals = writer_->generation().meta.totals;
    result_.bytes_received = http_.bytes_received();
    result_.requests = http_.requests();
    return std::move(result_);
  }

  StatusOr<std::vector<ListedFile>> ListOnly() {
    collected_.emplace();
    RETURN_IF_ERROR(TakeWheels());
    RETURN_IF_ERROR(TakeChannels());
    if (collected_->empty() && listing_failed_ && !result_.index.failed.empty())
      return absl::UnknownError(result_.index.failed[0].cause);
    return *std::move(collected_);
  }

 private:
  using ProjectPage = StatusOr<std::optional<std::vector<ListedFile>>>;
  using ProjectPages = std::vector<std::pair<std::string, ProjectPage>>;  // By index.

  bool Interrupted() const {
    return options_.index.interrupt != nullptr && *options_.index.interrupt;
  }

  void Fail(std::string what, std::string cause) {
    const FileOutcome& outcome = result_.index.failed.emplace_back(
        FileOutcome{FileOutcome::Kind::kFailed, std::move(what), std::move(cause)});
    if (options_.index.on_file) options_.index.on_file(outcome, {});
  }

  template <class T>
  bool Listed(const StatusOr<T>& listing) {
    listing_failed_ = listing_failed_ || !listing.ok();
    if (!listing.ok() && !absl::IsCancelled(listing.status()))
      Fail("a listing", Message(listing.status()));
    return listing.ok();
  }

  bool Wants(Ecosystem ecosystem) const {
    return choice_.all || std::ranges::any_of(choice_.requirements, [ecosystem](const auto& entry) {
             return entry.first.first == ecosystem;
           });
  }

  Status TakeWheels() {
    if (!Wants(Ecosystem::kWheel)) return OkStatus();
    std::set<std::string> names;
    std::multimap<std::string, ListedFile> linked;
    for (const std::string& page : options_.wheels.find_links) {
      StatusOr<std::vector<ListedFile>> files = lister_.Links(page);
      for (ListedFile& file : Listed(files) ? std::span(*files) : std::span<ListedFile>()) {
        if (choice_.all) names.insert(file.info.name);
        linked.emplace(file.info.name, std::move(file));
      }
    }
    for (const std::string& index :
         choice_.all ? std::span(options_.wheels.indexes) : std::span<const std::string>()) {
      if (const StatusOr<std::vector<std::string>> projects = lister_.Projects(index);
          Listed(projects)) {
        names.insert(projects->begin(), projects->end());
        announced_[index] = *projects;
      }
    }
    std::erase_if(names, [this](const std::string& name) { return !choice_.InShard(name); });
    for (const auto& [package, requirement] : choice_.requirements) {
      if (package.first == Ecosystem::kWheel) names.insert(package.second);
    }
    const std::vector<std::string> all(names.begin(), names.end());
    for (size_t first = 0; first < all.size() && !Interrupted(); first += kProjectsAtOnce) {
      const std::span<const std::string> batch =
          std::span(all).subspan(first, std::min(kProjectsAtOnce, all.size() - first));
      ASSIGN_OR_RETURN(std::vector<ListedFile> files, ListProjects(batch, linked));
      for (auto one = linked.lower_bound(batch.front()); one != linked.upper_bound(batch.back());
           ++one)
        files.push_back(one->second);
      std::erase_if(files, [this](const ListedFile& file) { return !choice_.Allows(file.info); });
      RETURN_IF_ERROR(Take(std::move(files)));
    }
    return OkStatus();
  }

  ProjectPages PagesOf(const std::string& name) {
    const WheelSources& sources = options_.wheels;
    const auto own = sources.own_indexes.find(name);
    const bool has_own = own != sources.own_indexes.end();
    ProjectPages pages;
    for (const std::string& index : has_own ? own->second : sources.indexes) {
      const ProjectPage& page = pages.emplace_back(index, lister_.Wheels(index, name)).second;
      if (sources.first_index_only && !has_own && page.ok() && *page) break;
    }
    return pages;
  }

  // Some indexes answer 403 for a project that they lack. That is a fault only if none has it.
  Status AddPages(const std::string& name, ProjectPages& pages, bool linked,
                  std::vector<ListedFile>& files) {
    const bool found = linked || std::ranges::any_of(pages, [](const auto& one) {
                         return one.second.ok() && *one.second;
                       });
    for (auto& [index, page] : pages) {
      if ((found && absl::IsPermissionDenied(page.status())) || !Listed(page)) continue;
      if (*page) {
        RETURN_IF_ERROR(MarkUnlisted(WithoutCredentials(index), name, **page));
        std::ranges::move(**page, std::back_inserter(files));
      } else if (std::ranges::binary_search(announced_[index], name)) {
        Fail(name, Cat(WithoutCredentials(index), " lists it, and has no page for it"));
      }
    }
    return OkStatus();
  }

  StatusOr<std::vector<ListedFile>> ListProjects(
      std::span<const std::string> names, const std::multimap<std::string, ListedFile>& linked) {
    std::vector<ProjectPages> pages(names.size());
    std::atomic<size_t> next = 0;
    std::vector<std::jthread> threads;
    while (threads.size() < std::min<size_t>(options_.http.connections, names.size())) {
      threads.emplace_back([&] {
        for (size_t i = 0; (i = next++) < names.size() && !Interrupted();)
          pages[i] = PagesOf(names[i]);
      });
    }
    for (std::jthread& thread : threads) thread.join();
    std::vector<ListedFile> files;
    for (size_t i = 0; i < names.size(); ++i)
      RETURN_IF_ERROR(AddPages(names[i], pages[i], linked.contains(names[i]), files));
    return files;
  }

  Status TakeNamedFiles() {
    std::vector<ListedFile> files = options_.files;
    std::erase_if(files,
                  [this](const ListedFile& file) { return !choice_.PassesFilter(file.info); });
    return files.empty() ? OkStatus() : Take(std::move(files));
  }

  // A wheel that has left its project's page cannot be installed from there.
  Status MarkUnlisted(const std::string& source, const std::string& project,
                      const std::vector<ListedFile>& page) {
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

  Status TakeChannels() {
    std::vector<ListedFile> files;
    for (const std::string& channel :
         Wants(Ecosystem::kConda) ? std::span(options_.channels) : std::span<const std::string>()) {
      // Some stores answer 403 for a subdir that they do not have.
      Status silence =
          absl::UnknownError(Cat("there is no conda channel at ", WithoutCredentials(channel)));
      bool answers = false;
      for (const std::string_view subdir : SubdirsOf(choice_.filter)) {
        auto listing = lister_.Subdir(
            channel, subdir, [this](const ArtifactInfo& info) { return choice_.Allows(info); });
        if (absl::IsPermissionDenied(listing.status())) {
          silence = listing.status();
          continue;
        }
        answers = answers || !listing.ok() || *listing;
        if (!Listed(listing)) break;
        if (*listing) std::ranges::move(**listing, std::back_inserter(files));
      }
      if (!answers) Listed(StatusOr<bool>(silence));
    }
    RETURN_IF_ERROR(MarkWithdrawn(files));
    std::erase_if(files, [](const ListedFile& file) { return file.url.empty(); });
    return Take(std::move(files));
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
  StatusOr<std::string> Known(const db::Reader& reader, const ListedFile& file) const {
    std::string sha256 = file.info.sha256;
    if (sha256.empty()) {
      ASSIGN_OR_RETURN(const std::optional<db::SeenFile> seen,
                       reader.FindSeenFile(AddressOf(file)));
      if (seen && seen->size == file.info.size && seen->modified_ns == StampOf(file))
        sha256 = seen->sha256;
    }
    ASSIGN_OR_RETURN(const bool current, IsCurrent(reader, sha256));
    return current ? sha256 : "";
  }

  Status Take(std::vector<ListedFile> files) {
    if (collected_) {
      std::ranges::move(files, std::back_inserter(*collected_));
      return OkStatus();
    }
    const std::optional<db::Reader> reader =
        writer_ != nullptr || generation_
            ? std::optional<db::Reader>(writer_ != nullptr ? writer_->generation() : *generation_)
            : std::nullopt;
    for (const ListedFile& file : files) {
      for (auto [one, end] =
               choice_.requirements.equal_range({file.info.ecosystem, file.info.name});
           one != end; ++one) {
        if (choice_.Meets(one->second, file.info)) matched_.insert(&one->second);
      }
      if (!file.info.yanked || writer_ == nullptr) continue;
      ASSIGN_OR_RETURN(const std::string known, Known(*reader, file));
      if (!known.empty()) RETURN_IF_ERROR(Refresh(file, known));
    }
    choice_.Narrow(files);
    SyncPlan plan;
    std::map<std::string, const ListedFile*> by_address;
    std::vector<PackageFile> jobs;
    for (const ListedFile& file : files) {
      ASSIGN_OR_RETURN(const std::string known, reader ? Known(*reader, file) : std::string());
      if (!known.empty()) {
        ++result_.index.unchanged;
        if (writer_ != nullptr) RETURN_IF_ERROR(Refresh(file, known));
      } else if (const std::string address = AddressOf(file);
                 by_address.emplace(address, &file).second) {
        jobs.push_back({address, address, file.info.size, StampOf(file), true});
        for (SyncPlan* one : {&plan, &result_.plan}) one->Add(file.info.size);
        if (writer_ == nullptr) result_.files.push_back(file.info);
      }
    }
    if (writer_ == nullptr) return OkStatus();
    if (options_.on_plan && !jobs.empty()) options_.on_plan(plan);

    IndexOptions index = options_.index;
    const int cores = index.threads > 0
                          ? index.threads
                          : static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
    std::counting_semaphore<> free_cores(cores);
    index.threads = cores + options_.http.connections;
    const Obtain download = [&](const PackageFile& file, ReadMonitor& monitor, const Wanted& wanted,
                                Obtained& out) -> Status {
      const ListedFile& listed = *by_address.at(file.path);
      ASSIGN_OR_RETURN(Artifact artifact, DownloadPackage(http_, listed, free_cores, monitor));
      out.sha256 = artifact.info.sha256;
      if (wanted(out.sha256)) out.artifact = std::move(artifact);
      return OkStatus();
    };
    return IndexFiles(*writer_, std::move(jobs), download, index, result_.index);
  }

  const SyncOptions& options_;
  const SyncChoice& choice_;
  db::Writer* writer_;
  const std::optional<db::Generation> generation_;
  HttpClient http_;
  Lister lister_;
  std::set<const Requirement*> matched_;
  bool listing_failed_ = false;
  std::map<std::string, std::vector<std::string>> announced_;  // By index: its projects, sorted.
  SyncResult result_;
  std::optional<std::vector<ListedFile>> collected_;  // If they are only to be listed.
};

}  // namespace

HttpOptions WithSources(const SyncOptions& options) {
  HttpOptions http = options.http;
  for (const auto* list : {&options.wheels.indexes, &options.wheels.find_links, &options.channels})
    http.sources.insert(http.sources.end(), list->begin(), list->end());
  for (const auto& [package, indexes] : options.wheels.own_indexes)
    http.sources.insert(http.sources.end(), indexes.begin(), indexes.end());
  for (const ListedFile& file : options.files) {
    if (file.url.starts_with("file:")) http.sources.emplace_back("file:///");
  }
  http.interrupt = options.index.interrupt;
  return http;
}

StatusOr<std::vector<ListedFile>> ListAllowed(const SyncOptions& options) {
  return Syncer(options, nullptr, std::nullopt).ListOnly();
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
