#include "indexer/sync_downloads.h"

#include <xxhash.h>

#include <algorithm>
#include <set>
#include <thread>

#include "core/base/sort_stably.h"
#include "core/packaging/secrets.h"
#include "indexer/download.h"

namespace symdb {
namespace {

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

// Where not all have room, the smallest are taken, which covers the most packages.
std::vector<ListedFile> TakeWhatFits(std::vector<ListedFile>& files, uint64_t room) {
  uint64_t total = 0;
  for (const ListedFile& file : files) total += file.info.size;
  if (total <= room) return std::exchange(files, {});
  SortStably(files,
             [](const ListedFile& a, const ListedFile& b) { return a.info.size < b.info.size; });
  auto end = files.begin();
  for (; end != files.end() && end->info.size <= room; ++end) room -= end->info.size;
  std::vector<ListedFile> taken(std::move_iterator(files.begin()), std::move_iterator(end));
  files.erase(files.begin(), end);
  return taken;
}

using BatchVisitor = std::function<StatusOr<bool>(uint8_t spool, const std::vector<ListedFile>&)>;

// A file that has no room is passed over. The spools after its own then wait, so that no older
// release takes the room of a newest one.
Status ForEachBatchThatFits(std::span<Spool> wanted, const SyncBudget& budget,
                            const std::function<uint64_t()>& spent, const BatchVisitor& visit) {
  bool go_on = true;
  bool left_some = false;
  for (size_t round = 0; round < wanted.size() && go_on && !left_some; ++round) {
    RETURN_IF_ERROR(wanted[round].ForEachBatch(
        kFilesAtOnce, [&](std::vector<ListedFile> files) -> StatusOr<bool> {
          // A skim takes less than a file's size, which leaves room for more.
          while (go_on && !files.empty()) {
            const std::vector<ListedFile> taken =
                TakeWhatFits(files, budget.bytes - std::min(budget.bytes, spent()));
            if (taken.empty()) break;
            ASSIGN_OR_RETURN(go_on, visit(round, taken));
          }
          // One that no night could take holds nothing up.
          left_some = left_some || (!files.empty() && files[0].info.size <= budget.bytes);
          return go_on;
        }));
  }
  return OkStatus();
}

class Downloads {
 public:
  Downloads(const SyncOptions& options, HttpClient& http, db::Writer& writer, SyncResult& result)
      : options_(options), http_(http), writer_(writer), result_(result) {}

  Status Run(std::span<Spool> wanted) {
    RETURN_IF_ERROR(ForEachBatchThatFits(
        wanted, options_.budget, [this] { return Spent(); },
        std::bind_front(&Downloads::Take, this)));
    result_.left = result_.plan.files - tried_;
    return OkStatus();
  }

 private:
  uint64_t Spent() const { return http_.bytes_received() - bytes_before_; }
  bool IsSpent() const { return options_.budget.IsTimeUp() || Spent() >= options_.budget.bytes; }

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
    const DownloadContext context{http_, free_cores, index.skim, writer_.generation()};
    std::atomic<bool> gave_up = false;
    const Obtain download = [&](const PackageFile& file, ReadMonitor& monitor, const Wanted& wanted,
                                Obtained& out) -> Status {
      if (IsSpent()) return absl::CancelledError();
      const Status status = DownloadPackage(context, *by_address.at(file.path), monitor, out);
      if (!absl::IsCancelled(status)) ++tried_;
      // One failure says that the server was given up, and the other files are left for next time.
      if (absl::IsAborted(status) && gave_up.exchange(true)) return absl::CancelledError();
      if (status.ok() && !wanted(out.sha256)) out.artifact.reset();
      return status;
    };
    RETURN_IF_ERROR(IndexFiles(writer_, std::move(jobs), download, index, result_.index));
    files_done_ += files.size();
    return !gave_up && !http_.interrupted() && !IsSpent();
  }

  StatusOr<bool> Take(uint8_t /*spool*/, const std::vector<ListedFile>& files) {
    for (const std::vector<const ListedFile*>& wave : InTwoWaves(files, options_.index.skim)) {
      ASSIGN_OR_RETURN(const bool more, wave.empty() ? true : TakeWave(wave));
      if (!more) return false;
    }
    return true;
  }

  const SyncOptions& options_;
  HttpClient& http_;
  db::Writer& writer_;
  SyncResult& result_;
  const uint64_t bytes_before_ = http_.bytes_received();
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  uint64_t files_done_ = 0;  // Of the waves before this one.
  std::atomic<uint64_t> tried_ = 0;
};

}  // namespace

// Some servers name the file only in the query.
std::string AddressOf(const ListedFile& file) {
  const std::string plain = PublicAddress(file.url);
  return PercentDecode(plain).ends_with(file.info.file_name) ? plain
                                                             : Cat(plain, '#', file.info.file_name);
}

uint64_t StampOf(const ListedFile& file) {
  return XXH3_64bits(file.stamp.data(), file.stamp.size());
}

Status DownloadWanted(std::span<Spool> wanted, const SyncOptions& options, HttpClient& http,
                      db::Writer& writer, SyncResult& result) {
  return Downloads(options, http, writer, result).Run(wanted);
}

Status ForEachWithinBudget(std::span<Spool> wanted, const SyncBudget& budget,
                           const std::function<void(uint8_t spool, const ListedFile&)>& visit) {
  uint64_t spent = 0;
  return ForEachBatchThatFits(
      wanted, budget, [&spent] { return spent; },
      [&](uint8_t spool, const std::vector<ListedFile>& files) {
        for (const ListedFile& file : files) {
          spent += file.info.size;
          visit(spool, file);
        }
        return true;
      });
}

}  // namespace symdb
