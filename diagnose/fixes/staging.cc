#include "diagnose/fixes/staging.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "core/base/path.h"
#include "diagnose/fixes/other_python.h"

namespace symdb {
namespace {

using MakeObject = std::function<Tree::ObjectPtr(const Binary&)>;

bool SuitsLibc(const Build& build, const Host& host) {
  const ArtifactInfo& info = build.info();
  if (info.portable) return true;
  if (info.ecosystem == Ecosystem::kWheel) {
    const auto tagged = [&](std::string_view word) {
      return std::ranges::any_of(info.tags,
                                 [word](const std::string& tag) { return Contains(tag, word); });
    };
    if (host.libc == Libc::kMusl) return tagged("-musllinux") || tagged("-linux");
    return tagged("-linux") ||
           (tagged("-manylinux") && (host.glibc_minor == 0 || TagGlibc(info) <= host.glibc_minor));
  }
  return host.libc == Libc::kGlibc &&
         std::ranges::all_of(ParseRequirements(info.ecosystem, build.contents->dependencies),
                             [&](const Requirement& one) {
                               return one.name != "__glibc" || host.glibc_minor == 0 ||
                                      one.Allows({.version = Cat("2.", host.glibc_minor)});
                             });
}

// A free-threaded Python has an ABI of its own, and no stable one.
bool SuitsThreading(const Build& build, const Environment& environment) {
  const std::vector<std::string> tags = AbiTagsOf(build.info(), *build.contents);
  return tags.empty() || std::ranges::any_of(tags, [&environment](const std::string& tag) {
           return tag.ends_with('t') == environment.free_threaded;
         });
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
    if (binary.kind != BinaryKind::kStatic && binary.platform.os == Os::kLinux)
      put(binary.installed_path,
          {.type = Tree::Type::kFile, .make_object = [make, binary] { return make(binary); }});
  }
  for (const Symlink& link : contents.symlinks) put(link.path, {Tree::Type::kLink, link.target});
  environment.libraries.assign(libraries.begin(), libraries.end());
  environment.packages.push_back(std::move(package));
}

}  // namespace

uint64_t TagGlibc(const ArtifactInfo& wheel) {
  uint64_t oldest = 0;
  for (const std::string& tag : wheel.tags) {
    std::string_view platform = std::string_view(tag).substr(tag.rfind('-') + 1);
    uint64_t minor = 0;
    if (platform.starts_with("manylinux1_")) minor = 5;
    if (platform.starts_with("manylinux2010_")) minor = 12;
    if (platform.starts_with("manylinux2014_")) minor = 17;
    if (ConsumePrefix(platform, "manylinux_2_"))
      minor = ParseUnsigned(ConsumeWhile(platform, IsDigit)).value_or(0);
    if (minor != 0 && (oldest == 0 || minor < oldest)) oldest = minor;
  }
  return oldest;
}

StatusOr<std::vector<Build>> BuildsToOffer(Index& index, const Environment& environment,
                                           Ecosystem ecosystem, const std::string& name) {
  ASSIGN_OR_RETURN(std::vector<Build> builds,
                   InstallableBuilds(index, environment, ecosystem, name));
  std::set<std::string> versions;  // That need no stand-in.
  Filter filter{.os = Os::kLinux, .arch = environment.host.platform.arch};
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> artifacts, index.Builds(ecosystem, name, filter));
  filter.python = environment.Describe().python;
  for (const ArtifactPtr& artifact : artifacts) {
    if (filter.Allows(*artifact)) versions.insert(artifact->version);
  }
  const uint64_t oldest = OldestStandInPython(artifacts, environment);
  for (const ArtifactPtr& artifact : artifacts) {
    if (artifact->name != name || artifact->yanked || versions.contains(artifact->version) ||
        !CanStandIn(*artifact, environment) || IsOnlyForPythonsBefore(*artifact, oldest))
      continue;
    ASSIGN_OR_RETURN(ArtifactContents contents, index.Contents(*artifact));
    Build build{.artifact = artifact, .other_python = true};
    build.contents = std::make_shared<const ArtifactContents>(
        ContentsForThisPython(std::move(contents), *artifact, environment));
    if (!SuitsLibc(build, environment.host)) continue;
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
  const Filter filter{.os = Os::kLinux,
                      .arch = environment.host.platform.arch,
                      .python = environment.Describe().python};
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> artifacts, index.Builds(ecosystem, name, filter));
  std::vector<Build> builds;
  for (const ArtifactPtr& artifact : artifacts) {
    if (artifact->name != name || artifact->yanked) continue;
    ASSIGN_OR_RETURN(ArtifactContents contents, index.Contents(*artifact));
    Build build{artifact, builds.size(),
                std::make_shared<const ArtifactContents>(std::move(contents))};
    if (SuitsLibc(build, environment.host) && SuitsThreading(build, environment))
      builds.push_back(std::move(build));
  }
  return builds;
}

void Stage(const Artifact& artifact, Tree& tree, Environment& environment) {
  Install(
      artifact.info, artifact.contents,
      [](const Binary& binary) { return std::make_shared<const ObjectFile>(binary); }, tree,
      environment);
}

void Stage(Index& index, const Build& build, Tree& tree, Environment& environment, Status& status) {
  const auto make = [&index, build, &status](Binary binary) {
    StatusOr<SymbolTable> table = index.Table(build.info(), binary);
    if (table.ok() && build.other_python) table = WithoutPythonApi(*table);
    status.Update(table.status());
    if (!table.ok()) {
      return std::make_shared<const ObjectFile>(ObjectFile::State::kDamaged,
                                                Refusal{Refusal::Reason::kDamaged});
    }
    binary.table = std::make_shared<const SymbolTable>(*std::move(table));
    return std::make_shared<const ObjectFile>(std::move(binary));
  };
  Install(build.info(), *build.contents, make, tree, environment);
}

}  // namespace symdb
