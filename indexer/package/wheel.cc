#include "indexer/package/wheel.h"

#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>

#include "core/base/limits.h"
#include "core/packaging/package_file_name.h"
#include "core/records/index_origin.h"
#include "indexer/object/elf.h"
#include "indexer/package/skim/skim.h"
#include "indexer/package/wheel_metadata.h"

namespace symdb {
namespace {

using EntriesByName = std::map<std::string_view, const ZipEntry*>;

// The top-level NAME.dist-info. Vendored packages have theirs deeper, or without a WHEEL file.
StatusOr<std::string> FindDistInfo(const EntriesByName& members, const std::string& path) {
  std::vector<std::string_view> folders;
  for (const auto& member : members) {
    std::string_view name = member.first;
    if (ConsumeSuffix(name, "/WHEEL") && name.ends_with(".dist-info") && !Contains(name, "/")) {
      folders.push_back(name);
    }
  }
  if (folders.empty()) {
    const auto in_dist_info = [](const auto& member) {
      return Contains(member.first, ".dist-info/");
    };
    const std::optional<PackageFileName> file = ParsePackageFileName(path);
    if (file || std::any_of(members.begin(), members.end(), in_dist_info)) {
      return Damaged(
          "it has neither a wheel's .dist-info/WHEEL nor a conda package's info archive");
    }
    return Invalid("it is a zip archive, but no wheel or conda package");
  }
  if (const auto file = ParsePackageFileName(path); file && folders.size() > 1) {
    std::erase_if(folders, [&](std::string_view folder) {
      return NormalizeName(folder.substr(0, folder.find('-'))) != NormalizeName(file->Package());
    });
  }
  if (folders.size() != 1) return Damaged("it has several .dist-info folders");
  return std::string(folders.front());
}

StatusOr<std::string> ReadText(const PackageInput& input, ZipArchive& zip,
                               const EntriesByName& members, const std::string& name) {
  const auto member = members.find(name);
  if (member == members.end()) return Damaged("it has no ", name);
  if (member->second->size > limits::kMetadataBytes) {
    return OverLimit(name, " passes the limit of ", Grouped(limits::kMetadataBytes), " bytes");
  }
  StatusOr<std::unique_ptr<ByteStream>> stream = zip.Read(*member->second, input.monitor);
  StatusOr<std::string> text =
      stream.ok() ? ReadWhole(**stream, member->second->size) : stream.status();
  return text.ok() ? text : InContext(name, text.status());
}

// That of its newest member. A reproducible build gives each member a fixed date instead: midnight,
// or the first that a zip file can have.
uint64_t BuildTimeOf(const std::vector<ZipEntry>& entries) {
  constexpr uint64_t kYear2000 = 946'684'800;
  uint64_t newest = 0;
  for (const ZipEntry& entry : entries) newest = std::max(newest, entry.modified);
  return newest < kYear2000 || newest % kDaySeconds == 0 ? 0 : newest;
}

bool StartsLikeElf(const PackageInput& input, ZipArchive& zip, const ZipEntry& entry) {
  const StatusOr<std::unique_ptr<ByteStream>> stream = zip.Read(entry, input.monitor);
  return stream.ok() && IsElf(StreamReader(**stream).Peek(4));
}

// Which NumPy a module takes is worth a whole read, unless the module is very large.
std::optional<MemberScan> SkimEntry(const PackageInput& input, ZipArchive& zip,
                                    const ZipEntry& entry) {
  constexpr uint64_t kLargestModule = 32 * limits::kMiB;
  if (const auto known = input.skimming->known.find(entry.index);
      known != input.skimming->known.end())
    return MemberScan{known->second};
  if (entry.packed_size < Skimming::kLeastPackedBytes || !StartsLikeElf(input, zip, entry))
    return std::nullopt;
  const std::optional<PackedMember> packed = zip.Packed(entry);
  std::optional<MemberScan> scan = packed ? SkimElf(*packed) : std::nullopt;
  const auto lacks_numpy_facts = [](const Binary& binary) {
    return binary.numpy.headers == NumpyBuild::Headers::kUnknown;
  };
  if (scan && entry.packed_size <= kLargestModule &&
      std::ranges::any_of(scan->binaries, lacks_numpy_facts))
    return std::nullopt;
  return scan;
}

Status ScanEntry(const PackageInput& input, ZipArchive& zip, const ZipEntry& entry,
                 Collector& collector) {
  if (std::optional<MemberScan> scan =
          input.skimming != nullptr ? SkimEntry(input, zip, entry) : std::nullopt) {
    input.skimming->skipped_some = true;
    return collector.AddFile(entry.name, *std::move(scan));
  }
  std::vector<ByteRange> extra;
  for (int pass = 1;; ++pass) {
    ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> stream, zip.Read(entry, input.monitor));
    StreamReader reader(*stream);
    collector.PeekAtCode(entry.name, entry.size, reader);
    MemberScan scan = ScanMember(reader, entry.name, entry.size, extra);
    // Damage can turn a library into something else, so whatever might have been one is checked.
    const bool suspect =
        !scan.binaries.empty() || !scan.problem.ok() || NamedLikeBinary(entry.name);
    RETURN_IF_ERROR(suspect && pass == 1 ? reader.Drain() : reader.status());
    if (scan.missing.empty() || pass == kMostPasses) {
      return collector.AddFile(entry.name, std::move(scan));
    }
    extra.insert(extra.end(), scan.missing.begin(), scan.missing.end());
  }
}

// The calling thread works through the members, largest first, and idle threads join it.
Status ScanMembers(const PackageInput& input, ZipArchive& zip, std::vector<const ZipEntry*> entries,
                   Collector& collector) {
  std::sort(entries.begin(), entries.end(), [](const ZipEntry* a, const ZipEntry* b) {
    return std::tie(b->size, a->index) < std::tie(a->size, b->index);
  });
  std::atomic<size_t> next = 0;
  std::vector<Status> results(entries.size());
  const auto work = [&](ZipArchive& own) {
    for (size_t i = next++; i < entries.size(); i = next++) {
      results[i] = InContext(entries[i]->name, ScanEntry(input, own, *entries[i], collector));
      if (!results[i].ok()) next = entries.size();
    }
  };
  constexpr uint64_t kBytesPerHelper = 2 * limits::kMiB;
  const uint64_t helpers =
      std::min<uint64_t>(tbb::this_task_arena::max_concurrency() - 1, input.size / kBytesPerHelper);
  // Isolated, or a thread that waits here could start on another package in the meantime.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group group;
    for (uint64_t i = 0; i < helpers; ++i) {
      group.run([&] {
        if (next >= entries.size()) return;
        if (StatusOr<ZipArchive> own = ZipArchive::Open(input); own.ok()) work(*own);
      });
    }
    work(zip);
    group.wait();
  });
  for (const Status& result : results) RETURN_IF_ERROR(result);
  return OkStatus();
}

}  // namespace

StatusOr<Artifact> ReadWheel(const PackageInput& input, ZipArchive& zip,
                             const std::vector<ZipEntry>& entries) {
  EntriesByName members;
  uint64_t unpacked = 0;
  for (const ZipEntry& entry : entries) {
    members[entry.name] = &entry;
    unpacked += std::min(entry.size, UINT64_MAX / limits::kMembers);
  }
  RETURN_IF_ERROR(CheckPackageSize(input.size, entries.size(), unpacked));
  ASSIGN_OR_RETURN(const std::string folder, FindDistInfo(members, input.name));
  ASSIGN_OR_RETURN(const std::string metadata, ReadText(input, zip, members, folder + "/METADATA"));
  ASSIGN_OR_RETURN(const std::string wheel, ReadText(input, zip, members, folder + "/WHEEL"));
  if (input.records != nullptr) *input.records = {metadata, wheel};
  ASSIGN_OR_RETURN(Artifact artifact, DescribeWheel(metadata, wheel, input.name));

  artifact.info.built = BuildTimeOf(entries);

  std::vector<const ZipEntry*> files;
  for (const auto& [name, entry] : members) {
    if (entry->size > 0 || entry->name.ends_with(".so")) files.push_back(entry);
  }
  Collector collector(input);
  RETURN_IF_ERROR(ScanMembers(input, zip, std::move(files), collector));
  collector.Finish(
      [&](std::string_view path) { return WheelInstalledPath(artifact.info.name, path); },
      artifact.info.tags, artifact);
  return artifact;
}

}  // namespace symdb
