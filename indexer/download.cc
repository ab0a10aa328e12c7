// A large wheel with a published hash is read by ranges. The zip directory comes first. Then all is
// fetched but some holes in the largest members, and the ordinary reader runs on that sparse copy.
// Where it reads into a hole, more is fetched. So a name only steers the requests, and never
// decides an answer. No hash covers such a read, so at any doubt the file is read whole.
#include "indexer/download.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "core/base/limits.h"
#include "core/records/conda_record.h"
#include "indexer/listed_claims.h"
#include "indexer/package/collector.h"
#include "indexer/package/zip_archive.h"
#include "indexer/remote/remote_file.h"
#include "indexer/siblings.h"

namespace symdb {
namespace {

constexpr uint64_t kLargeWheel = 4 * limits::kMiB;
constexpr uint64_t kSmallestHole = 256 << 10;  // A request costs about as much time as this.

// The part of a member, from its header on, that is not likely to be read.
std::optional<ByteRange> HoleIn(const ZipEntry& entry, const Skimming& skimming) {
  constexpr uint64_t kMemberStart = 8 << 10;  // Holds its header, its name and its first bytes.
  constexpr uint64_t kSkimmedHead = 192 << 10;
  constexpr uint64_t kSkimmedTail = 384 << 10;
  if (entry.packed_size < kSmallestHole || Contains(entry.name, ".dist-info/")) return std::nullopt;
  if (skimming.known.contains(entry.index)) return ByteRange{0, entry.packed_size};
  if (!NamedLikeBinary(entry.name))
    return ByteRange{kMemberStart, entry.packed_size - kMemberStart};
  if (entry.packed_size < Skimming::kLeastPackedBytes || !Contains(BaseName(entry.name), ".so"))
    return std::nullopt;
  return ByteRange{kSkimmedHead, entry.packed_size - kSkimmedHead - kSkimmedTail};
}

Status FetchAroundHoles(RemoteFile& file, ZipArchive& zip, std::span<const ZipEntry> entries,
                        const Skimming& skimming) {
  constexpr size_t kMostHoles = 256;
  std::vector<ByteRange> holes;
  for (const ZipEntry& entry : entries) {
    const std::optional<ByteRange> hole = HoleIn(entry, skimming);
    if (const std::optional<uint64_t> offset = hole ? zip.OffsetOf(entry) : std::nullopt)
      holes.push_back({*offset + hole->offset, hole->size});
  }
  std::ranges::sort(holes, std::greater(), &ByteRange::size);
  holes.resize(std::min(holes.size(), kMostHoles));
  std::ranges::sort(holes, {}, &ByteRange::offset);
  // Between two members that are left out whole, there is only the rest of a header's worth.
  constexpr uint64_t kHeaderSlack = 1024;
  uint64_t from = 0;
  for (const ByteRange& hole : holes) {
    if (hole.offset > from + kHeaderSlack) RETURN_IF_ERROR(file.Fetch(from, hole.offset));
    from = hole.offset + hole.size;
  }
  return file.Fetch(from, file.size());
}

class Download {
 public:
  Download(const DownloadContext& context, const ListedFile& listed, File copy,
           ReadMonitor& monitor)
      : context_(context),
        listed_(listed),
        claimed_(listed.info),
        file_(context.http, listed.url, std::move(copy), limits::kDownloadBytes,
              &monitor.packed_bytes),
        reading_{.stop = monitor.stop} {}

  Status Run(Obtained& out) {
    RETURN_IF_ERROR(Start());
    StatusOr<Artifact> artifact = FetchAndRead(out.member_keys);
    if (artifact.ok() && !file_.complete() && !AgreesInFull(listed_, artifact->info, records_)) {
      RETURN_IF_ERROR(file_.Fetch(0, file_.size()));
      artifact = FetchAndRead(out.member_keys);
    }
    if (is_another_file_ && WasReadByRanges()) out.refuted_sha256 = claimed_.sha256;
    RETURN_IF_ERROR(artifact.status());
    RETURN_IF_ERROR(CheckIdentity(claimed_, artifact->info));
    artifact->info.ranged = !file_.complete();
    ApplyListing(listed_, *artifact);
    out.sha256 = artifact->info.sha256;
    out.artifact = *std::move(artifact);
    return OkStatus();
  }

 private:
  StatusOr<Artifact> FetchAndRead(std::vector<std::string>& member_keys) {
    PackageInput input{file_.path(), claimed_.file_name, file_.size(), reading_};
    input.records = &records_;
    input.ensure = [this](uint64_t begin, uint64_t end) {
      return Note(file_.Ensure(begin, end)).ok();
    };
    skimming_.fetch = [this](uint64_t begin, uint64_t end) {
      return Note(file_.Fetch(begin, end));
    };
    input.skimming = &skimming_;
    const Status fetched = file_.size() < kLargeWheel || file_.complete()
                               ? file_.Fetch(0, file_.size())
                               : FetchLikelyRanges(input, member_keys);
    RETURN_IF_ERROR(network_);
    RETURN_IF_ERROR(fetched);
    if (file_.complete()) {
      input.ensure = nullptr;
      input.skimming = nullptr;
    }
    return Read(input);
  }

  // From this source, which is then the one that gave the index a wrong record.
  bool WasReadByRanges() const {
    const db::Reader reader(context_.known);
    const std::optional<db::ArtifactRef> ref =
        reader.FindArtifact(claimed_.sha256).value_or(std::nullopt);
    const ArtifactInfo earlier =
        ref ? reader.ReadInfo(*ref).value_or(ArtifactInfo()) : ArtifactInfo();
    return earlier.ranged && earlier.source == claimed_.source;
  }

  Status Note(const Status& status) {
    const std::lock_guard lock(mutex_);
    network_.Update(status);
    return status;
  }

  Status Start() {
    const bool by_ranges =
        context_.skim && claimed_.ecosystem == Ecosystem::kWheel && !claimed_.sha256.empty() &&
        (claimed_.size == 0 || claimed_.size >= kLargeWheel) && !listed_.url.starts_with("file:");
    if (!by_ranges) return file_.FetchWhole();
    // Some servers refuse ranges outright.
    const Status start = file_.FetchStart();
    return start.ok() || absl::IsCancelled(start) ? start : file_.FetchWhole();
  }

  Status FetchLikelyRanges(const PackageInput& input, std::vector<std::string>& member_keys) {
    RETURN_IF_ERROR(file_.Fetch(file_.size() - kSmallestHole, file_.size()));
    ASSIGN_OR_RETURN(ZipArchive zip, ZipArchive::Open(input));
    ASSIGN_OR_RETURN(const std::vector<ZipEntry> entries, zip.List());
    skimming_.known = KnownMembers(db::Reader(context_.known), claimed_, entries);
    for (const ZipEntry& entry : entries) {
      if (NamedLikeBinary(entry.name)) member_keys.push_back(MemberKey(claimed_, entry));
    }
    std::erase(member_keys, "");
    return FetchAroundHoles(file_, zip, entries, skimming_);
  }

  // A skim spends most of its time waiting for the network, so it holds no core.
  StatusOr<Artifact> Read(const PackageInput& input) {
    if (input.skimming == nullptr) context_.cores.acquire();
    const absl::Cleanup release = [&] {
      if (input.skimming == nullptr) context_.cores.release();
    };
    StatusOr<Artifact> artifact = ReadPackage(input, claimed_.sha256);
    RETURN_IF_ERROR(network_);
    if (!file_.complete()) return artifact;
    ASSIGN_OR_RETURN(const std::string sha256, HashFile(file_.path(), reading_));
    is_another_file_ = !claimed_.sha256.empty() && sha256 != claimed_.sha256;
    if (is_another_file_)
      return Damaged("its SHA-256 is ", ToHex(sha256), ", not the published ",
                     ToHex(claimed_.sha256));
    if (claimed_.sha256.empty()) RETURN_IF_ERROR(CheckWithoutSha256(listed_, input));
    if (artifact.ok()) artifact->info.sha256 = sha256;
    return artifact;
  }

  const DownloadContext& context_;
  const ListedFile& listed_;
  const ArtifactInfo& claimed_;
  RemoteFile file_;
  ReadMonitor reading_;
  Skimming skimming_;
  WheelRecords records_;
  bool is_another_file_ = false;
  std::mutex mutex_;
  Status network_;
};

}  // namespace

bool ApplyListing(const ListedFile& listed, Artifact& artifact) {
  ArtifactInfo& info = artifact.info;
  bool changed = false;
  const auto take = [&changed](auto& field, const auto& value) {
    changed = std::exchange(field, value) != value || changed;
  };
  if (info.source.empty()) take(info.source, listed.info.source);
  if (info.source != listed.info.source)
    return changed;  // A mirror does not speak for the original.
  if (!listed.is_locked) take(info.yanked, listed.info.yanked);
  if (listed.has_record) {
    take(artifact.contents.dependencies, listed.dependencies);
    take(artifact.contents.constraints, listed.constraints);
    take(info.requires_python, listed.info.requires_python);
  }
  return changed;
}

Status DownloadPackage(const DownloadContext& context, const ListedFile& listed,
                       ReadMonitor& monitor, Obtained& out) {
  ASSIGN_OR_RETURN(File copy, File::Temporary(""));
  return Download(context, listed, std::move(copy), monitor).Run(out);
}

}  // namespace symdb
