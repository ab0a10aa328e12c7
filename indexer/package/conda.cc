#include "indexer/package/conda.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/records/conda_record.h"
#include "indexer/package/decompress.h"
#include "indexer/package/tar_reader.h"

namespace symdb {
namespace {

const ZipEntry* FindTarball(const std::vector<ZipEntry>& entries, std::string_view prefix) {
  const auto found = std::find_if(entries.begin(), entries.end(), [prefix](const ZipEntry& entry) {
    return entry.name.starts_with(prefix) && entry.name.ends_with(".tar.zst") &&
           !Contains(entry.name, "/");
  });
  return found == entries.end() ? nullptr : &*found;
}

std::string InstalledPath(std::string_view path) {
  return ConsumePrefix(path, "python-scripts/") ? Cat("bin/", path) : std::string(path);
}

class CondaReader {
 public:
  using Opener = std::function<StatusOr<std::unique_ptr<ByteStream>>()>;

  explicit CondaReader(const PackageInput& input) : input_(input) {}

  Status ReadTarball(const Opener& open) {
    for (int pass = 1; pass <= kMostPasses; ++pass) {
      ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> stream, open());
      RETURN_IF_ERROR(
          ReadTar(*stream, input_.size, [&](const TarEntry& entry, ByteStream& content) {
            return pass == 1 || extra_.contains(entry.path) ? Visit(entry, content) : OkStatus();
          }));
      const auto unfinished = collector_.Unfinished();
      if (unfinished.empty()) break;
      for (const auto& [path, ranges] : unfinished) {
        extra_[path].insert(extra_[path].end(), ranges.begin(), ranges.end());
      }
    }
    return OkStatus();
  }

  StatusOr<Artifact> Finish(std::string_view extension) {
    if (!saw_info_ && extension == ".tar.bz2") {
      return Invalid("it is a tarball without info/index.json, so no conda package");
    }
    if (!index_json_) return Damaged("it has no info/index.json");
    StatusOr<Artifact> artifact = ParseCondaRecord(*index_json_);
    if (!artifact.ok()) return InContext("info/index.json", artifact.status());
    ArtifactInfo& info = artifact->info;
    info.file_name = Cat(info.name, '-', info.version, '-', info.build, extension);
    collector_.Finish(InstalledPath, {info.subdir}, *artifact);
    return artifact;
  }

 private:
  Status Visit(const TarEntry& entry, ByteStream& content) {
    if (entry.path.starts_with("info/")) {  // Recipes and tests: never installed.
      saw_info_ = true;
      if (entry.path != "info/index.json") return OkStatus();
      if (entry.size > limits::kMetadataBytes) {
        return OverLimit("it passes the limit of ", Grouped(limits::kMetadataBytes), " bytes");
      }
      ASSIGN_OR_RETURN(index_json_, ReadWhole(content, entry.size));
    } else if (entry.type == TarEntry::Type::kSymlink) {
      collector_.AddSymlink(entry.path, entry.target);
    } else if (entry.type == TarEntry::Type::kHardLink) {
      RETURN_IF_ERROR(collector_.AddHardLink(entry.path, entry.target));
    } else {
      static const std::vector<ByteRange> kNone;
      const auto extra = extra_.find(entry.path);
      StreamReader reader(content);
      collector_.PeekAtCode(entry.path, entry.size, reader);
      MemberScan scan =
          ScanMember(reader, entry.path, entry.size, extra == extra_.end() ? kNone : extra->second);
      RETURN_IF_ERROR(reader.status());
      return collector_.AddFile(entry.path, std::move(scan));
    }
    return OkStatus();
  }

  const PackageInput& input_;
  Collector collector_{input_};
  std::map<std::string, std::vector<ByteRange>> extra_;  // For the members of a later pass.
  std::optional<std::string> index_json_;
  bool saw_info_ = false;
};

}  // namespace

bool IsCondaZip(const std::vector<ZipEntry>& entries) {
  return FindTarball(entries, "info-") != nullptr || FindTarball(entries, "pkg-") != nullptr;
}

StatusOr<Artifact> ReadCondaZip(const PackageInput& input, ZipArchive& zip,
                                const std::vector<ZipEntry>& entries) {
  CondaReader reader(input);
  for (const std::string_view prefix : {"info-", "pkg-"}) {
    const ZipEntry* entry = FindTarball(entries, prefix);
    if (entry == nullptr) return Damaged("it has no ", prefix, "*.tar.zst member");
    RETURN_IF_ERROR(reader.ReadTarball([&]() -> StatusOr<std::unique_ptr<ByteStream>> {
      ASSIGN_OR_RETURN(std::unique_ptr<ByteStream> packed, zip.Read(*entry, input.monitor));
      return DecompressZstd(std::move(packed));
    }));
  }
  return reader.Finish(".conda");
}

StatusOr<Artifact> ReadCondaTarball(const PackageInput& input) {
  CondaReader reader(input);
  RETURN_IF_ERROR(
      reader.ReadTarball([&] { return DecompressBzip2File(input.path, input.monitor); }));
  return reader.Finish(".tar.bz2");
}

}  // namespace symdb
