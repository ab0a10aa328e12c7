#include "judge/environment/staging.h"

#include <algorithm>

#include <mutex>
#include "core/abi/library_name.h"
#include "core/base/path.h"
#include "judge/environment/other_python.h"

namespace symdb {
namespace {

using MakeObject = std::function<Tree::ObjectPtr(const Binary&)>;

StatusOr<std::vector<Build>> InstallableOf(Index& index, const Environment& environment,
                                           const std::string& name,
                                           std::span<const ArtifactPtr> artifacts) {
  const InstallTarget target = environment.Target();
  std::vector<Build> builds;
  for (const ArtifactPtr& artifact : artifacts) {
    if (artifact->name != name || artifact->yanked || !target.Takes(*artifact, {})) continue;
    ASSIGN_OR_RETURN(ArtifactContents contents, index.Contents(*artifact));
    if (!target.Takes(*artifact, contents.dependencies)) continue;
    builds.push_back(
        {artifact, builds.size(), std::make_shared<const ArtifactContents>(std::move(contents))});
  }
  return builds;
}

void Install(const ArtifactInfo& info, const ArtifactContents& contents, const MakeObject& make,
             Tree& tree, Environment& environment) {
  InstalledPackage package{
      .info = info, .dependencies = contents.dependencies, .constraints = contents.constraints};
  const auto site = std::ranges::find_if(
      environment.sites, [](const std::string& one) { return one.ends_with("-packages"); });
  package.site = site != environment.sites.end() ? *site : environment.prefix;
  std::set<std::string> libraries(environment.libraries.begin(), environment.libraries.end());
  const auto old = std::ranges::find_if(environment.packages, [&](const InstalledPackage& one) {
    return one.info.ecosystem == info.ecosystem && one.info.name == info.name;
  });
  if (old != environment.packages.end()) {
    package.site = old->site;
    package.installer = old->installer;
    for (const RecordedFile& file : old->libraries) {
      tree.Put(file.path, {});
      libraries.erase(file.path);
    }
    environment.packages.erase(old);
  }
  const auto put = [&](std::string_view installed, Tree::Node node) {
    const bool in_site = ConsumePrefix(installed, "site-packages/");
    const std::string path =
        NormalPath(JoinPath(in_site ? package.site : environment.prefix, installed));
    if (!IsUnder(path, in_site ? package.site : environment.prefix)) return;
    tree.Put(path, std::move(node));
    package.libraries.push_back({path});
    if (!environment.TopOf(path).empty()) package.folders.emplace(environment.TopOf(path));
    if (NamedLikeSharedLibrary(path)) libraries.insert(path);
  };
  for (const Binary& binary : contents.binaries) {
    if (binary.kind != BinaryKind::kStatic && binary.platform.os == environment.host.platform.os)
      put(binary.installed_path, {.type = Tree::Type::kFile,
                                  .size = binary.export_count,
                                  .make_object = [make, binary] { return make(binary); }});
  }
  for (const Symlink& link : contents.symlinks) put(link.path, {Tree::Type::kLink, link.target});
  environment.libraries.assign(libraries.begin(), libraries.end());
  for (const std::string& folder : package.folders) {
    // An index has no Python code, so a new package may open its own libraries.
    if (environment.IsImagined()) environment.sources[folder] = UnreadSource(folder);
  }
  environment.packages.push_back(std::move(package));
}

}  // namespace

StatusOr<std::vector<Build>> BuildsToOffer(Index& index, const Environment& environment,
                                           Ecosystem ecosystem, const std::string& name) {
  Filter filter{.os = environment.host.platform.os, .arch = environment.host.platform.arch};
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> artifacts, index.Builds(ecosystem, name, filter));
  ASSIGN_OR_RETURN(std::vector<Build> builds, InstallableOf(index, environment, name, artifacts));
  std::set<std::string> versions;  // That need no substitute.
  filter.python = environment.Describe().python;
  for (const ArtifactPtr& artifact : artifacts) {
    if (filter.Allows(*artifact)) versions.insert(artifact->version);
  }
  InstallTarget any_python = environment.Target();
  any_python.python.reset();
  const uint64_t oldest = OldestSubstitutePython(artifacts, environment);
  for (const ArtifactPtr& artifact : artifacts) {
    if (artifact->name != name || artifact->yanked || versions.contains(artifact->version) ||
        !CanSubstitute(*artifact, environment) || IsOnlyForPythonsBefore(*artifact, oldest))
      continue;
    ASSIGN_OR_RETURN(ArtifactContents contents, index.Contents(*artifact));
    if (!any_python.Takes(*artifact, contents.dependencies)) continue;
    Build build{.artifact = artifact, .other_python = true};
    build.contents = std::make_shared<const ArtifactContents>(
        ContentsForThisPython(std::move(contents), *artifact, environment));
    versions.insert(artifact->version);
    const auto later = std::ranges::find_if(builds, [&](const Build& one) {
      return CompareVersions(ecosystem, one.info().version, artifact->version) > 0;
    });
    builds.insert(later, std::move(build));
  }
  for (size_t rank = 0; rank < builds.size(); ++rank) builds[rank].rank = rank;
  return builds;
}

StatusOr<std::vector<Build>> InstallableBuilds(Index& index, const Environment& environment,
                                               Ecosystem ecosystem, const std::string& name) {
  const Filter filter{.os = environment.host.platform.os, .arch = environment.host.platform.arch};
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> artifacts, index.Builds(ecosystem, name, filter));
  return InstallableOf(index, environment, name, artifacts);
}

void Stage(const Artifact& artifact, Tree& tree, Environment& environment) {
  Install(
      artifact.info, artifact.contents,
      [](const Binary& binary) { return std::make_shared<const ObjectFile>(binary); }, tree,
      environment);
}

Tree::ObjectPtr StagedFiles::Find(const Build& build, const Binary& binary) {
  const std::lock_guard lock(mutex_);
  return files_[build.info().sha256][binary.installed_path];
}

void StagedFiles::Add(const Build& build, const Binary& binary, Tree::ObjectPtr file) {
  const std::lock_guard lock(mutex_);
  files_[build.info().sha256][binary.installed_path] = std::move(file);
}

void StagedFiles::KeepOnly(std::span<const Build> builds) {
  const std::lock_guard lock(mutex_);
  std::erase_if(files_, [builds](const auto& of_build) {
    return std::ranges::none_of(
        builds, [&](const Build& one) { return one.info().sha256 == of_build.first; });
  });
}

void Stage(Index& index, const Build& build, Tree& tree, Environment& environment, Status& status,
           StagedFiles* known) {
  const auto read = [&index, build, &status](Binary binary) {
    StatusOr<SymbolTable> table = index.TableForLoading(build.info(), binary, status);
    if (table.ok() && build.other_python) table = WithoutPythonApi(*table);
    if (!table.ok()) {
      static std::mutex mutex;  // The tree makes its objects on all cores.
      const std::lock_guard lock(mutex);
      status.Update(table.status());
      return std::make_shared<const ObjectFile>(ObjectFile::State::kDamaged,
                                                Refusal{Refusal::Reason::kDamaged});
    }
    binary.table = std::make_shared<const SymbolTable>(*std::move(table));
    return std::make_shared<const ObjectFile>(std::move(binary));
  };
  const auto make = [read, build, known](const Binary& binary) {
    Tree::ObjectPtr file = known != nullptr ? known->Find(build, binary) : nullptr;
    if (file == nullptr) file = read(binary);
    if (known != nullptr && file->sound()) known->Add(build, binary, file);
    return file;
  };
  Install(build.info(), *build.contents, make, tree, environment);
}

}  // namespace symdb
