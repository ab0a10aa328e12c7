#include "indexer/pipeline.h"

#include <algorithm>
#include <map>

#include "core/base/limits.h"
#include "db/reader.h"
#include "db/writer.h"
#include "indexer/read_pool.h"

namespace symdb {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = FileOutcome::Kind;

// The first commit comes soon, so that a new index answers. No more than this much work is lost to
// a crash.
constexpr std::chrono::seconds kFirstCommitAfter{2};
constexpr std::chrono::seconds kCommitInterval{5};

constexpr std::chrono::milliseconds kTick{100};

Status ReadFromDisk(const PackageFile& file, ReadMonitor& monitor, const Wanted& wanted, bool skim,
                    Obtained& out) {
  ASSIGN_OR_RETURN(out.sha256, HashFile(file.path, monitor));
  if (!wanted(out.sha256)) return OkStatus();
  ASSIGN_OR_RETURN(Artifact artifact, ReadPackage(file.path, out.sha256, monitor, skim));
  if (!IsUnchanged(file)) return Damaged("it changed while it was being read");
  out.artifact = std::move(artifact);
  return OkStatus();
}

class Run {
 public:
  Run(db::Writer& writer, const IndexOptions& options, IndexResult& result)
      : writer_(writer), options_(options), result_(result) {
    for (const SkipCount& skip : std::exchange(result.skipped, {}))
      skipped_[skip.reason] = skip.count;
  }

  Status Execute(Discovery discovery) {
    result_.passed_over = discovery.other_files;
    ASSIGN_OR_RETURN(std::vector<PackageFile> files, DropSeen(std::move(discovery.files)));
    progress_.files = files.size() + discovery.failed.size();
    for (FileOutcome& failure : discovery.failed) Report(std::move(failure));
    return Execute(std::move(files), [this](const PackageFile& file, ReadMonitor& monitor,
                                            const Wanted& wanted, Obtained& out) {
      return ReadFromDisk(file, monitor, wanted, options_.skim, out);
    });
  }

  Status Execute(std::vector<PackageFile> files, const Obtain& obtain) {
    progress_.files = std::max<uint64_t>(progress_.files, files.size());
    if (!files.empty()) RETURN_IF_ERROR(ReadAll(std::move(files), obtain));
    RETURN_IF_ERROR(writer_.Commit());

    for (const auto& [reason, count] : skipped_) result_.skipped.push_back({reason, count});
    std::ranges::sort(result_.failed, {}, &FileOutcome::path);
    std::ranges::sort(result_.incomplete, {}, &FileOutcome::path);
    result_.totals = writer_.generation().meta.totals;
    result_.seconds += Seconds();
    return OkStatus();
  }

 private:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Leaves out the files that have the path, size and time of an earlier run.
  StatusOr<std::vector<PackageFile>> DropSeen(std::vector<PackageFile> files) {
    const db::Reader reader(writer_.generation());
    std::vector<PackageFile> left;
    for (PackageFile& file : files) {
      ASSIGN_OR_RETURN(const std::optional<db::SeenFile> seen, reader.FindSeenFile(file.real_path));
      if (seen && seen->size == file.size && seen->modified_ns == file.modified_ns) {
        const bool other = seen->sha256.empty() && !file.named;
        ASSIGN_OR_RETURN(const std::optional<ArtifactInfo> current,
                         CurrentRecord(reader, seen->sha256, options_));
        if (other || current) {
          ++(other ? result_.passed_over : result_.unchanged);
          continue;
        }
      }
      left.push_back(std::move(file));
    }
    return left;
  }

  Status ReadAll(std::vector<PackageFile> files, const Obtain& obtain) {
    // Of several copies of one file, the first to be hashed is read.
    const auto wanted = [this, before = writer_.generation()](const std::string& sha256) {
      if (CurrentRecord(db::Reader(before), sha256, options_).value_or(std::nullopt)) return false;
      const std::lock_guard lock(mutex_);
      return claimed_.try_emplace(sha256).second;
    };
    ReadPool pool(std::move(files), options_.threads, obtain, wanted);
    std::vector<ReadPool::Result> copies;
    Clock::time_point next_commit = Clock::now() + kFirstCommitAfter;
    while (!pool.Finished()) {
      if (options_.interrupt != nullptr && *options_.interrupt) {
        result_.interrupted = true;
        pool.Stop();
      }
      std::optional<ReadPool::Result> read = pool.Pop(kTick);
      UpdateProgress(pool);
      if (read && read->status.ok() && !read->artifact && IsClaimed(read->sha256)) {
        copies.push_back(std::move(*read));
      } else if (read) {
        RETURN_IF_ERROR(Record(*read));
      }
      read.reset();
      const size_t pending = writer_.pending_bytes();
      if (pending > db::kCommitBytes || (pending > 0 && Clock::now() >= next_commit)) {
        RETURN_IF_ERROR(writer_.Commit());
        next_commit = Clock::now() + kCommitInterval;
      }
    }
    for (ReadPool::Result& copy : copies) {
      const std::optional<Status>& original = claimed_[copy.sha256];
      if (!original) continue;  // Interrupted.
      copy.status = *original;
      RETURN_IF_ERROR(Record(copy));
    }
    return OkStatus();
  }

  bool IsClaimed(const std::string& sha256) {
    const std::lock_guard lock(mutex_);
    return claimed_.contains(sha256);
  }

  // Only a listing knows where a file is from, so a read from the disk keeps what one has said.
  Status KeepListedFacts(ArtifactInfo& info) {
    if (!info.source.empty()) return OkStatus();
    ASSIGN_OR_RETURN(const std::optional<Artifact> earlier, writer_.Find(info.sha256));
    if (!earlier) return OkStatus();
    info.source = earlier->info.source;
    info.yanked = earlier->info.yanked;
    return OkStatus();
  }

  Status Record(ReadPool::Result& read) {
    if (!read.refuted_sha256.empty()) RETURN_IF_ERROR(writer_.Remove(read.refuted_sha256));
    const PackageFile& file = *read.file;
    if (IsClaimed(read.sha256)) {
      const std::lock_guard lock(mutex_);
      claimed_[read.sha256] = read.status;
    }
    FileOutcome outcome{Kind::kUnchanged, file.path, Message(read.status)};
    if (absl::IsInvalidArgument(read.status) && !file.named) {
      outcome.kind = Kind::kNoPackage;
      writer_.NoteFile(file.real_path, {file.size, file.modified_ns, ""});
    } else if (!read.status.ok()) {
      outcome.kind = Kind::kFailed;
    } else {
      writer_.NoteFile(file.real_path, {file.size, file.modified_ns, read.sha256});
    }
    if (read.artifact) {
      RETURN_IF_ERROR(KeepListedFacts(read.artifact->info));
      RETURN_IF_ERROR(writer_.Add(*read.artifact));
      for (const std::string& key : read.member_keys)
        writer_.NoteFile(key, {.sha256 = read.sha256});
      const ArtifactContents& contents = read.artifact->contents;
      result_.added.Count(*read.artifact, +1);
      for (const SkipCount& skip : contents.skipped) skipped_[skip.reason] += skip.count;
      for (const Binary& binary : contents.binaries)
        outcome.symbols += binary.export_count + binary.import_count;
      outcome.kind = Kind::kIndexed;
      outcome.binaries = contents.binaries.size();
      outcome.unreadable = contents.unreadable;
    }
    Report(std::move(outcome));
    return OkStatus();
  }

  void Report(FileOutcome outcome) {
    ++progress_.files_done;
    if (options_.on_file) options_.on_file(outcome, progress_);
    switch (outcome.kind) {
      case Kind::kUnchanged:
        ++result_.unchanged;
        break;
      case Kind::kNoPackage:
        ++result_.passed_over;
        break;
      case Kind::kFailed:
        result_.failed.push_back(std::move(outcome));
        break;
      case Kind::kIndexed:
        ++result_.indexed;
        if (!outcome.unreadable.empty()) result_.incomplete.push_back(std::move(outcome));
        break;
    }
  }

  void UpdateProgress(const ReadPool& pool) {
    if (Clock::now() < next_progress_) return;
    next_progress_ = Clock::now() + kTick;
    const auto [bytes, fraction] = pool.Progress();
    const double seconds = Seconds();
    progress_.fraction = fraction;
    progress_.bytes_per_second = static_cast<double>(bytes) / seconds;
    if (seconds > 1 && fraction > 0) progress_.seconds_left = seconds * (1 - fraction) / fraction;
    if (options_.on_progress) options_.on_progress(progress_);
  }

  db::Writer& writer_;
  const IndexOptions& options_;
  IndexResult& result_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point next_progress_ = start_;
  IndexProgress progress_;
  std::map<SkipReason, uint64_t> skipped_;

  std::mutex mutex_;
  std::map<std::string, std::optional<Status>> claimed_;  // By hash: how its read ended.
};

}  // namespace

StatusOr<IndexResult> IndexPackages(const std::string& folder, const IndexOptions& options) {
  ASSIGN_OR_RETURN(Discovery discovery, Discover(options.paths, folder));
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Writer> writer,
                   db::Writer::Open(folder, /*create=*/true));
  IndexResult result;
  RETURN_IF_ERROR(Run(*writer, options, result).Execute(std::move(discovery)));
  return result;
}

Status IndexFiles(db::Writer& writer, std::vector<PackageFile> files, const Obtain& obtain,
                  const IndexOptions& options, IndexResult& result) {
  return Run(writer, options, result).Execute(std::move(files), obtain);
}

StatusOr<std::optional<ArtifactInfo>> CurrentRecord(const db::Reader& reader,
                                                    std::string_view sha256,
                                                    const IndexOptions& options) {
  ASSIGN_OR_RETURN(const std::optional<db::ArtifactRef> ref, reader.FindArtifact(sha256));
  if (!ref) return std::nullopt;
  ASSIGN_OR_RETURN(ArtifactInfo info, reader.ReadInfo(*ref));
  const bool is_current = info.reader_version >= kReaderVersion &&
                          (options.skim || !info.skimmed) && (options.by_ranges || !info.ranged);
  return is_current ? std::optional(std::move(info)) : std::nullopt;
}

}  // namespace symdb
