#include "indexer/package/collector.h"

#include <set>

#include "core/abi/library_name.h"
#include "core/base/limits.h"

namespace symdb {
namespace {

// Roughly the memory of a binary apart from its symbols.
uint64_t LinkBytes(const Binary& binary) {
  uint64_t bytes = sizeof binary + binary.soname.size() + binary.interpreter.size() +
                   binary.rpath.value_or("").size() + binary.runpath.value_or("").size();
  for (const std::string& name : binary.needed) bytes += sizeof(std::string) + name.size();
  for (const std::string& name : binary.versions_defined)
    bytes += sizeof(std::string) + name.size();
  for (const Filtee& filtee : binary.filtees) bytes += sizeof filtee + filtee.library.size();
  for (const VersionNeed& need : binary.versions_needed)
    bytes += sizeof need + need.library.size() + need.version.size();
  return bytes;
}

}  // namespace

Status CheckPackageSize(uint64_t packed_size, uint64_t members, uint64_t unpacked_bytes) {
  if (members > limits::kMembers) {
    return OverLimit("it has more than the limit of ", Grouped(limits::kMembers), " members");
  }
  if (unpacked_bytes > limits::UnpackedBytes(packed_size)) {
    return OverLimit("it unpacks to more than ", Grouped(limits::UnpackedBytes(packed_size)),
                     " bytes, the limit for a package of its size");
  }
  return OkStatus();
}

bool NamedLikeBinary(std::string_view path) {
  return NamedLikeSharedLibrary(path) || path.ends_with(".a");
}

Collector::Collector(const PackageInput& input) {
  if (input.reads_python_code) calls_.emplace();
}

void Collector::PeekAtCode(std::string_view path, uint64_t size, StreamReader& reader) {
  if (!path.ends_with(".py")) return;
  const std::lock_guard lock(mutex_);
  if (size > limits::kMetadataBytes) calls_.reset();
  if (calls_) calls_->Read(reader.Peek(size));
}

Status Collector::AddFile(const std::string& path, MemberScan scan) {
  const std::lock_guard lock(mutex_);
  symlinks_.erase(path);
  if (scan.binaries.empty() && !scan.skipped && scan.problem.ok()) {
    const bool is_module = path.ends_with(".abi3.so") || path.ends_with(".pyd") ||
                           (path.ends_with(".so") && Contains(BaseName(path), ".cpython-"));
    if (!is_module || BaseName(path).starts_with("._")) {
      files_.erase(path);
      return OkStatus();
    }
    scan.problem = Damaged("it is named like an extension module, and is no binary");
  }
  RETURN_IF_ERROR(Count(scan, /*with_tables=*/true));
  files_[path] = std::move(scan);
  return OkStatus();
}

Status Collector::Count(const MemberScan& scan, bool with_tables) {
  for (const Binary& binary : scan.binaries) {
    bytes_ += (with_tables ? binary.table->memory_bytes() : 0) + LinkBytes(binary);
  }
  if (bytes_ <= limits::kPackageSymbolBytes) return OkStatus();
  return OverLimit("its symbol tables pass the limit of ", Grouped(limits::kPackageSymbolBytes),
                   " bytes");
}

void Collector::AddSymlink(const std::string& path, std::string target) {
  const std::lock_guard lock(mutex_);
  files_.erase(path);
  symlinks_[path] = std::move(target);
}

Status Collector::AddHardLink(const std::string& path, const std::string& target) {
  const std::lock_guard lock(mutex_);
  if (const auto file = files_.find(target); file != files_.end()) {
    RETURN_IF_ERROR(Count(file->second, /*with_tables=*/false));
    files_[path] = file->second;
  }
  if (const auto link = symlinks_.find(target); link != symlinks_.end()) {
    symlinks_[path] = link->second;
  }
  return OkStatus();
}

std::map<std::string, std::vector<ByteRange>> Collector::Unfinished() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::vector<ByteRange>> unfinished;
  for (const auto& [path, scan] : files_) {
    if (!scan.missing.empty()) unfinished[path] = scan.missing;
  }
  return unfinished;
}

void Collector::Finish(const InstalledPath& installed_path, const std::vector<std::string>& claimed,
                       Artifact& artifact) {
  const std::lock_guard lock(mutex_);
  artifact.calls = calls_;
  ArtifactContents& contents = artifact.contents;
  std::map<SkipReason, uint64_t> skipped;
  std::set<Platform> platforms;
  for (auto& [path, scan] : files_) {
    if (!scan.problem.ok()) contents.unreadable.push_back({path, Message(scan.problem)});
    if (scan.skipped) ++skipped[*scan.skipped];
    for (Binary& binary : scan.binaries) {
      binary.path = path;
      binary.installed_path = installed_path(path);
      platforms.insert(binary.platform);
      contents.binaries.push_back(std::move(binary));
    }
  }
  for (const auto& [reason, count] : skipped) contents.skipped.push_back({reason, count});
  for (const auto& [path, target] : symlinks_) contents.symlinks.push_back({path, target});

  ArtifactInfo& info = artifact.info;
  if (contents.binaries.empty()) {
    for (const std::string& claim : claimed) {
      for (const Platform platform : ClaimedPlatforms(claim)) platforms.insert(platform);
      info.portable = info.portable || claim == "noarch" || claim.ends_with("-any");
    }
  }
  info.platforms.assign(platforms.begin(), platforms.end());
  info.binary_count = static_cast<uint32_t>(contents.binaries.size());
  info.unreadable_count = static_cast<uint32_t>(contents.unreadable.size());
}

}  // namespace symdb
