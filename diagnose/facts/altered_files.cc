#include "diagnose/facts/altered_files.h"

#include "core/abi/library_name.h"
#include "core/base/path.h"

namespace symdb {

namespace {

// For a large file this reads far less than its hash does, and any change that keeps both its size
// and its symbols would not explain a failure to link.
bool IsLargeAndAsPublished(const Inspection& inspection, const std::string& path,
                           const ArtifactInfo& owner) {
  constexpr uint64_t kLarge = 32 << 20;
  if (inspection.tree.Find(path)->size < kLarge) return false;
  const ObjectFile* file = inspection.tree.Object(path);
  const auto builds =
      inspection.index.Builds(owner.ecosystem, owner.name, inspection.SamePlatform());
  if (file == nullptr || !file->sound() || !builds.ok()) return false;
  return std::ranges::any_of(*builds, [&](const ArtifactPtr& build) {
    if (build->version != owner.version) return false;
    const TableHash hash = file->ComputeTableHash();
    const StatusOr<ArtifactContents> contents = inspection.index.Contents(*build);
    return contents.ok() && std::ranges::count(contents->binaries, hash, &Binary::table_hash) > 0;
  });
}

}  // namespace

Fact<AlteredFile> FindChangedFile(const Inspection& inspection, const std::string& path) {
  Tree& tree = inspection.tree;
  AlteredFile altered{.file = {tree.RealPath(path)}};
  const auto claims = inspection.owners.Claims(path);
  for (const auto& [package, file] : claims) {
    if (file->sha256.empty()) continue;
    if (claims.size() == 1 && file->size == tree.Find(path)->size &&
        IsLargeAndAsPublished(inspection, path, package->info))
      return {};
    const bool other_size = file->size != 0 && file->size != tree.Find(path)->size;
    if (!other_size && tree.Sha256(path).empty()) continue;
    if (other_size || tree.Sha256(path) != file->sha256) {
      altered.file.package = package->Ref();
    } else {
      altered.replaced_by = package->Ref();
    }
  }
  if (!altered.file.package) return {};
  return {altered, Basis::kFiles};
}

Fact<AlteredFile> FindOverwrittenLink(const Inspection& inspection, const std::string& path,
                                      const std::function<bool(const ObjectFile*)>& supplies) {
  const InstalledPackage* winner = inspection.owners.Owner(path);
  for (const auto& [package, link] : inspection.owners.ClaimsOfName(path)) {
    if (winner == nullptr || package == winner) continue;
    for (const RecordedFile& file : package->libraries) {
      if (LibraryStem(file.path) == LibraryStem(path) &&
          supplies(inspection.tree.Object(file.path)))
        return {
            {.file = {link->path, package->Ref()}, .replaced_by = winner->Ref(), .lacks_it = true},
            Basis::kFiles};
    }
  }
  return {};
}

Fact<AlteredFile> FindUnownedFile(const Inspection& inspection, const std::string& path) {
  const Environment& environment = inspection.environment;
  const std::string real = inspection.tree.RealPath(path);
  const bool in_prefix = environment.kind == EnvironmentKind::kConda &&
                         DirName(real) == JoinPath(environment.prefix, "lib");
  const InstalledPackage* around = inspection.owners.EnclosingPackage(path);
  // An .egg-info, or a system's package, may list no files at all.
  const bool has_record =
      around != nullptr && (!around->installer.empty() || !around->libraries.empty());
  if (!inspection.owners.Claims(path).empty() || (!has_record && !in_prefix)) return {};
  return {{.file = {real}, .state = AlteredFile::State::kUnowned}, Basis::kInferred};
}

Fact<AlteredFile> FindDeletedLibrary(const Inspection& inspection, const std::string& name) {
  const Environment& environment = inspection.environment;
  const std::string leaf = environment.SearchedName(name);
  for (const InstalledPackage& package : environment.packages) {
    for (const RecordedFile& file : package.libraries) {
      if ((environment.LoadName(file.path) == leaf || file.path == name) &&
          inspection.tree.Find(file.path) == nullptr)
        return {{{file.path, package.Ref()}, AlteredFile::State::kGone}, Basis::kFiles};
    }
  }
  return {};
}

}  // namespace symdb
