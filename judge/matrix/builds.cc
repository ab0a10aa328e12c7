#include "judge/matrix/builds.h"

#include <algorithm>
#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/records/library_roles.h"
#include "core/records/places.h"
#include "judge/system.h"

namespace symdb::matrix {
namespace {

void AddLibrary(Library library, std::span<const Symlink> links, BuildView& view) {
  const Binary& binary = library.binary;
  const auto add_name = [&view](std::string_view name) {
    view.names.emplace(view.LoadName(name), view.libraries.size());
  };
  add_name(binary.path);
  view.files.insert(PlaceInPrefix(binary.installed_path));
  if (!binary.soname.empty()) add_name(binary.soname);
  for (const Symlink& link : links) {
    if (LibraryStem(link.target) != LibraryStem(binary.path)) continue;
    view.files.insert(PlaceInPrefix(link.path));
    if (DirName(LinkTarget(link)) == DirName(binary.path)) add_name(link.path);
  }
  view.libraries.push_back(std::move(library));
}

StatusOr<BuildView> ViewOf(Catalog& catalog, const std::shared_ptr<PackageView>& package,
                           uint32_t rank, Platform platform, std::span<const TableRef> tables) {
  ASSIGN_OR_RETURN(ArtifactContents contents, catalog.reader().ReadContents(package->Ref(rank)));
  BuildView view{.build = {package->artifacts[rank], platform},
                 .dependencies = std::move(contents.dependencies),
                 .has_unreadable = !contents.unreadable.empty()};
  for (const TableRef& table : tables) {
    if (table.placement->kind == BinaryKind::kStatic ||
        package->directory.families[table.family].platform != platform)
      continue;
    const auto binary = std::ranges::find_if(contents.binaries, [&](const Binary& one) {
      return one.path == table.placement->path && one.platform == platform;
    });
    if (binary == contents.binaries.end()) continue;
    AddLibrary({.binary = *binary,
                .artifact = view.build.artifact,
                .catalog = &catalog,
                .package = package,
                .table = table},
               contents.symlinks, view);
  }
  return view;
}

Status AddBuildsOf(Catalog& catalog, const Selection& selection, const Filter& filter,
                   std::vector<BuildView>& views) {
  ASSIGN_OR_RETURN(const std::vector<TableRef> tables, FindTables(catalog, selection, filter));
  std::map<uint32_t, std::vector<TableRef>> by_build;
  for (const TableRef& table : tables) by_build[table.artifact].push_back(table);
  std::vector<Platform> of_package;
  for (const db::Family& family : selection.package->directory.families)
    AddOnce(of_package, family.platform);
  for (const uint32_t rank : selection.Ranks()) {
    const ArtifactInfo& artifact = *selection.package->artifacts[rank];
    for (const Platform platform : IsEmptyAnywhere(artifact) ? of_package : artifact.platforms) {
      if (!filter.Allows(platform)) continue;
      ASSIGN_OR_RETURN(views.emplace_back(),
                       ViewOf(catalog, selection.package, rank, platform, by_build[rank]));
    }
  }
  return OkStatus();
}

}  // namespace

std::string BuildView::LoadName(std::string_view name) const {
  return RulesOf(build.platform.os).LoadName(name);
}

std::string BuildView::KeyOf(std::string_view name) const { return LibraryKey(LoadName(name)); }

bool BuildView::HoldsKey(const std::string& key) const {
  for (auto next = names.lower_bound(key); next != names.end() && next->first.starts_with(key);
       ++next) {
    if (LibraryKey(next->first) == key) return true;
  }
  return false;
}

std::vector<size_t> BuildView::Reachable(std::span<const std::string> start) const {
  std::vector<size_t> reached;
  const auto add = [&](std::span<const std::string> needed) {
    for (const std::string& name : needed) {
      if (const auto found = names.find(LoadName(name)); found != names.end())
        AddOnce(reached, found->second);
    }
  };
  add(start);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows.
  for (size_t next = 0; next < reached.size(); ++next) add(libraries[reached[next]].binary.needed);
  return reached;
}

bool BuildView::IsLoadedByImport(size_t library) const {
  return std::ranges::any_of(libraries, [&](const Library& one) {
    const bool is_module = Contains(one.binary.installed_path, "site-packages/") &&
                           one.binary.kind == BinaryKind::kShared &&
                           !BaseName(one.binary.path).starts_with("lib");
    return is_module && std::ranges::count(Reachable(one.binary.needed), library) > 0;
  });
}

void BuildView::Absorb(const BuildView& part) {
  const auto is_of_part = [&part](const Library& library) {
    return library.artifact->sha256 == part.info().sha256;
  };
  if (std::ranges::any_of(libraries, is_of_part)) return;
  for (const auto& [name, position] : part.names) names.emplace(name, libraries.size() + position);
  libraries.insert(libraries.end(), part.libraries.begin(), part.libraries.end());
  files.insert(part.files.begin(), part.files.end());
  has_unreadable = has_unreadable || part.has_unreadable;
}

StatusOr<std::vector<BuildView>> ReadBuilds(Index& index, const Filter& filter) {
  std::vector<BuildView> views;
  Catalog* const catalog = index.catalog();
  if (catalog == nullptr) return views;
  RETURN_IF_ERROR(
      catalog->ForEachPackage(filter, "", [&](const Selection& selection) -> StatusOr<bool> {
        RETURN_IF_ERROR(AddBuildsOf(*catalog, selection, filter, views));
        return true;
      }));
  return views;
}

StatusOr<std::vector<BuildView>> ReadConsumers(Index& index, const Filter& filter) {
  ASSIGN_OR_RETURN(std::vector<BuildView> views, ReadBuilds(index, filter));
  std::erase_if(views, [](const BuildView& view) { return IsEmptyAnywhere(view.info()); });
  return views;
}

StatusOr<BuildView> ReadBuild(Index& index, const ArtifactPtr& artifact, Platform platform) {
  ASSIGN_OR_RETURN(std::vector<BuildView> views,
                   ReadBuilds(index, {.packages = {{.sha256 = artifact->sha256}},
                                      .os = platform.os,
                                      .arch = platform.arch}));
  if (!views.empty()) return std::move(views[0]);
  ASSIGN_OR_RETURN(ArtifactContents contents, index.Contents(*artifact));
  return BuildView{{artifact, platform}, std::move(contents.dependencies)};
}

std::vector<BuildView> BuildsOfFile(const Artifact& file, const Filter& filter) {
  std::vector<BuildView> views;
  const auto artifact = std::make_shared<const ArtifactInfo>(file.info);
  for (const Platform platform : file.info.platforms) {
    if (!filter.Allows(platform)) continue;
    BuildView view{.build = {artifact, platform},
                   .dependencies = file.contents.dependencies,
                   .has_unreadable = !file.contents.unreadable.empty()};
    for (const Binary& binary : file.contents.binaries) {
      if (binary.platform == platform && binary.kind != BinaryKind::kStatic)
        AddLibrary({binary, artifact}, file.contents.symlinks, view);
    }
    views.push_back(std::move(view));
  }
  return views;
}

void KeepPlatformsOf(std::span<const BuildView> others, std::vector<BuildView>& builds) {
  std::set<Platform> platforms;
  for (const BuildView& other : others) platforms.insert(other.build.platform);
  std::erase_if(builds,
                [&](const BuildView& view) { return !platforms.contains(view.build.platform); });
}

}  // namespace symdb::matrix
