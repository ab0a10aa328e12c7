#include "indexer/package/package_reader.h"

#include <ctime>
#include <memory>
#include <vector>

#include "core/base/lfs_pointer.h"
#include "core/base/limits.h"
#include "core/hash/file_hash.h"
#include "core/os/file.h"
#include "core/os/paths.h"
#include "indexer/package/conda.h"
#include "indexer/package/wheel.h"
#include "indexer/package/zip_archive.h"

namespace symdb {
namespace {

StatusOr<Artifact> ReadByContent(const PackageInput& input, std::string_view head) {
  if (head.starts_with("BZh")) return ReadCondaTarball(input);
  if (head.empty()) return Damaged("the file is empty");
  if (Trim(head).starts_with('<')) {
    return Damaged("it holds HTML or XML, not a package (a failed download?)");
  }
  if (IsLfsPointer(head)) return Damaged("it is a Git LFS pointer, not a package");
  if (!head.starts_with("PK")) return Damaged("it is neither a zip archive nor bzip2 data");
  ASSIGN_OR_RETURN(ZipArchive zip, ZipArchive::Open(input));
  ASSIGN_OR_RETURN(const std::vector<ZipEntry> entries, zip.List());
  return IsCondaZip(entries) ? ReadCondaZip(input, zip, entries) : ReadWheel(input, zip, entries);
}

Status CheckIdentity(const ArtifactInfo& info) {
  for (const auto& [field, text] : {std::pair{"name", &info.name}, {"version", &info.version}}) {
    if (text->empty()) return Damaged("its metadata gives no ", field);
  }
  for (const std::string* text : {&info.name, &info.version, &info.build, &info.subdir}) {
    if (text->size() > limits::kIdentityBytes) {
      return OverLimit("its name, version or build passes the limit of ", limits::kIdentityBytes,
                       " bytes");
    }
    if (Contains(*text, std::string_view("\0", 1))) return Damaged("its metadata holds a NUL byte");
  }
  return OkStatus();
}

}  // namespace

StatusOr<std::string> HashFile(const std::string& path, ReadMonitor& monitor,
                               const std::string& algorithm) {
  ASSIGN_OR_RETURN(File file, File::Open(path));
  return HashContent(file, algorithm, [&monitor] { return monitor.Advance(0); });
}

StatusOr<Artifact> ReadPackageOrLibrary(const std::string& path) {
  ASSIGN_OR_RETURN(const std::shared_ptr<const MappedFile> file, MappedFile::Open(path));
  MemberScan scan = ScanBytes(file->bytes());
  if (scan.binaries.empty() && !scan.skipped && scan.problem.ok()) {
    ReadMonitor monitor;
    const PackageInput input{.path = path,
                             .name = path,
                             .size = file->bytes().size(),
                             .monitor = monitor,
                             .reads_python_code = true};
    StatusOr<Artifact> package = ReadPackage(input, "");
    return package.ok() ? package : InContext(path, package.status());
  }
  RETURN_IF_ERROR(InContext(path, scan.problem));
  if (scan.binaries.empty() || scan.binaries[0].kind == BinaryKind::kStatic)
    return Invalid(path, " is no library that loads on x86_64 or aarch64");
  Artifact artifact{{.file_name = std::string(BaseName(path))}};
  for (Binary& binary : scan.binaries) {
    binary.path = artifact.info.file_name;
    binary.installed_path = "site-packages/" + binary.path;
    artifact.info.platforms.push_back(binary.platform);
    artifact.contents.binaries.push_back(std::move(binary));
  }
  return artifact;
}

StatusOr<Artifact> ReadPackage(const std::string& path, std::string sha256, ReadMonitor& monitor,
                               bool skim) {
  const std::optional<FileFacts> facts = FactsOfFile(path);
  if (!facts) return SystemError("cannot read ", path);
  Skimming skimming;
  return ReadPackage({.path = path,
                      .name = path,
                      .size = facts->size,
                      .monitor = monitor,
                      .skimming = skim ? &skimming : nullptr},
                     std::move(sha256));
}

StatusOr<Artifact> ReadPackage(const PackageInput& input, std::string sha256) {
  ASSIGN_OR_RETURN(File file, File::Open(input.path));
  char head[64];
  ASSIGN_OR_RETURN(const size_t head_size, file.Read(head, sizeof head));
  ASSIGN_OR_RETURN(Artifact artifact, ReadByContent(input, {head, head_size}));
  RETURN_IF_ERROR(CheckIdentity(artifact.info));
  HideSecrets(artifact.contents);
  artifact.info.sha256 = std::move(sha256);
  artifact.info.size = input.size;
  artifact.info.skimmed = input.skimming != nullptr && input.skimming->skipped_some;
  artifact.info.observed = std::time(nullptr);
  return artifact;
}

}  // namespace symdb
