// A large wheel with a published hash is read by ranges. The zip directory comes first. Then all is
// fetched but the largest members that are not named like a library, of which only the start is.
// The ordinary reader runs on that sparse copy; if such a member is a binary after all, it reads
// on, and the rest is fetched then. So a name only steers the requests, and never decides an
// answer.
#include "indexer/download.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/records/conda_record.h"
#include "indexer/package/collector.h"
#include "indexer/package/zip_archive.h"
#include "indexer/remote/remote_file.h"

namespace symdb {
namespace {

constexpr uint64_t kLargeWheel = 4 * limits::kMiB;
constexpr uint64_t kSmallestHole = 256 << 10;  // A request costs about as much time as this.
constexpr size_t kMostHoles = 16;
constexpr uint64_t kMemberStart = 8 << 10;  // Holds its header, its name and its first bytes.

Status FetchNeededRanges(RemoteFile& file, const PackageInput& input) {
  RETURN_IF_ERROR(file.Fetch(file.size() - kSmallestHole, file.size()));
  ASSIGN_OR_RETURN(ZipArchive zip, ZipArchive::Open(input));
  ASSIGN_OR_RETURN(std::vector<ZipEntry> entries, zip.List());
  std::erase_if(entries, [](const ZipEntry& entry) {
    return entry.packed_size < kSmallestHole || NamedLikeBinary(entry.name) ||
           Contains(entry.name, ".dist-info/");
  });
  std::ranges::sort(entries, std::greater(), &ZipEntry::packed_size);
  entries.resize(std::min(entries.size(), kMostHoles));
  std::map<uint64_t, uint64_t> holes;
  for (const ZipEntry& entry : entries) {
    if (const std::optional<uint64_t> offset = zip.OffsetOf(entry))
      holes[*offset + kMemberStart] = *offset + entry.packed_size;
  }
  uint64_t from = 0;
  for (const auto& [begin, end] : holes) {
    RETURN_IF_ERROR(file.Fetch(from, begin));
    from = end;
  }
  return file.Fetch(from, file.size());
}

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

StatusOr<Artifact> DownloadPackage(HttpClient& http, const ListedFile& listed,
                                   std::counting_semaphore<>& cores, ReadMonitor& monitor) {
  const ArtifactInfo& claimed = listed.info;
  ASSIGN_OR_RETURN(File copy, File::Temporary(""));
  RemoteFile file(http, listed.url, std::move(copy), limits::kDownloadBytes, &monitor.packed_bytes);
  const bool by_ranges = claimed.ecosystem == Ecosystem::kWheel && !claimed.sha256.empty() &&
                         (claimed.size == 0 || claimed.size >= kLargeWheel) &&
                         !listed.url.starts_with("file:");
  // Some servers refuse ranges outright.
  if (const Status start = by_ranges ? file.FetchStart() : OkStatus(); absl::IsCancelled(start)) {
    return start;
  } else if (!by_ranges || !start.ok()) {  // NOLINT(readability-else-after-return)
    RETURN_IF_ERROR(file.FetchWhole());
  }

  ReadMonitor reading{.stop = monitor.stop};
  std::mutex mutex;
  Status network;
  PackageInput input{file.path(), claimed.file_name, file.size(), reading,
                     [&](uint64_t begin, uint64_t end) {
                       const Status status = file.Ensure(begin, end);
                       const std::lock_guard lock(mutex);
                       network.Update(status);
                       return status.ok();
                     }};
  const Status fetched = file.size() < kLargeWheel || file.complete()
                             ? file.Fetch(0, file.size())
                             : FetchNeededRanges(file, input);
  RETURN_IF_ERROR(network);
  RETURN_IF_ERROR(fetched);
  if (file.complete()) input.ensure = nullptr;

  cores.acquire();
  const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> held(
      &cores, [](auto* one) { one->release(); });
  StatusOr<Artifact> artifact = ReadPackage(input, claimed.sha256);
  RETURN_IF_ERROR(network);
  if (file.complete()) {
    ASSIGN_OR_RETURN(const std::string sha256, HashFile(file.path(), reading));
    if (!claimed.sha256.empty() && sha256 != claimed.sha256)
      return Damaged("its SHA-256 is ", ToHex(sha256), ", not the published ",
                     ToHex(claimed.sha256));
    if (artifact.ok()) artifact->info.sha256 = sha256;
  }
  RETURN_IF_ERROR(artifact.status());
  ArtifactInfo& info = artifact->info;
  if (info.ecosystem != claimed.ecosystem ||
      NormalizeName(info.name) != NormalizeName(claimed.name))
    return Damaged("it is listed as ", claimed.name, ", and its metadata says ", info.name);
  info.ranged = !file.complete();
  ApplyListing(listed, *artifact);
  return artifact;
}

}  // namespace symdb
