#include "diagnose/pick/candidates.h"

#include <algorithm>

#include <bit>
#include "core/abi/library_name.h"
#include "core/base/path.h"
#include "core/records/home.h"
#include "judge/abi/numpy.h"
#include "judge/data/packages.h"
#include "judge/requirements.h"

namespace symdb::pick {
namespace {

// By what their releases share, so that libtiff.so.5 is a need of the package that has
// libtiff.so.6.
std::set<std::string> LibraryKeysOf(const Build& build, bool with_copies) {
  std::set<std::string> keys;
  for (const Binary& binary : build.contents->binaries) {
    if (binary.kind == BinaryKind::kShared && (with_copies || !IsVendored(binary.path)))
      keys.insert(LibraryKey(BaseName(binary.path)));
  }
  return keys;
}

}  // namespace

bool IsHost(std::string_view package) {
  return std::ranges::any_of(Packages().recipes, [package](const ImportRecipe& recipe) {
    return SameProject(recipe.folder, package);
  });
}

bool IsCommonProvider(std::string_view package) { return package == kNumpy || IsHost(package); }

std::string_view HostOf(const Build& build) {
  std::map<std::string_view, size_t> plugins;
  for (const Binary& binary : build.contents->binaries) {
    std::set<std::string_view> hosts;
    for (const std::string& name : binary.needed) hosts.insert(HostPackageOf(name));
    for (const std::string_view host : hosts) ++plugins[host];
  }
  for (const auto& [host, count] : plugins) {
    if (!host.empty() && !SameProject(host, build.info().name) &&
        2 * count >= build.contents->binaries.size())
      return host;
  }
  return "";
}

bool Links(const Build& consumer, const Build& provider) {
  const std::vector<Binary>& binaries = consumer.contents->binaries;
  if (SameProject(consumer.info().name, provider.info().name)) return false;
  if (provider.info().name == kNumpy)
    return std::ranges::any_of(binaries, [](const Binary& one) { return one.numpy.UsesNumpy(); });
  std::set<std::string> keys = LibraryKeysOf(provider, /*with_copies=*/false);
  for (const std::string& own : LibraryKeysOf(consumer, /*with_copies=*/true)) keys.erase(own);
  return std::ranges::any_of(binaries, [&keys](const Binary& binary) {
    return std::ranges::any_of(binary.needed, [&keys](const std::string& name) {
      return keys.contains(LibraryKey(name));
    });
  });
}

std::optional<std::string> ExactVersionOf(const Requirement& requirement) {
  std::string_view version = Trim(requirement.versions);
  ConsumeWhile(version, [](char c) { return c == '=' || c == ' '; });
  if (version.empty() || !IsDigit(version[0]) || !requirement.IsPinnedTo(version))
    return std::nullopt;
  return std::string(version);
}

Candidates::Candidates(const PickQuestion& question, Index& index)
    : question_(question), environment_(question.target.environment), index_(index) {
  const std::set<const InstalledPackage*> parts = PartsOfNamedHosts();
  for (const InstalledPackage& package : environment_.packages) {
    if (!IsNamed(package.info.name) && !parts.contains(&package)) kept_.push_back(&package);
  }
}

// Another torch brings its own triton and NVIDIA libraries, which nobody would think of naming.
std::set<const InstalledPackage*> Candidates::PartsOfNamedHosts() const {
  std::set<const InstalledPackage*> parts;
  for (const InstalledPackage& host : environment_.packages) {
    if (!IsNamed(host.info.name) || !IsHost(host.info.name)) continue;
    for (const InstalledPackage& other : environment_.packages) {
      if (!IsCommonProvider(other.info.name) && other.info.name != "python" &&
          environment_.Requires(host, other))
        parts.insert(&other);
    }
  }
  return parts;
}

bool Candidates::IsNamed(std::string_view name) const {
  return std::ranges::count(question_.requirements, name, &Requirement::name) > 0;
}

const InstalledPackage* Candidates::FindKept(std::string_view name) const {
  const InstalledPackage* package = environment_.Find(question_.ecosystem, name);
  return std::ranges::count(kept_, package) > 0 ? package : nullptr;
}

bool Candidates::IsAllowed(const ArtifactInfo& build) const {
  bool takes_early = false;
  for (const std::vector<Requirement>* all : {&question_.requirements, &question_.constraints}) {
    for (const Requirement& one : *all) {
      if (one.name != build.name) continue;
      if (!one.Allows(build)) return false;
      takes_early |= one.NamesPreRelease();
    }
  }
  return takes_early || !IsPreRelease(build.ecosystem, build.version);
}

StatusOr<std::span<const Build>> Candidates::Of(const std::string& name) {
  const auto [known, first] = builds_.try_emplace(name);
  std::vector<Build>& builds = known->second;
  if (!first) return builds;
  ASSIGN_OR_RETURN(const std::vector<Build> all,
                   BuildsToOffer(index_, environment_, question_.ecosystem, name));
  std::vector<ArtifactPtr> artifacts(all.size());
  std::ranges::transform(all, artifacts.begin(), &Build::artifact);
  const std::vector<SourceMatch> matches = question_.match && !all.empty()
                                               ? question_.match(artifacts)
                                               : std::vector<SourceMatch>(all.size());
  for (size_t i = all.size(); i-- > 0;) {
    const ArtifactInfo& info = all[i].info();
    if (matches[i].kind == SourceMatch::Kind::kOther || !IsAllowed(info)) continue;
    if (info.ecosystem == Ecosystem::kConda || builds.empty() ||
        builds.back().info().version != info.version) {
      builds.push_back(all[i]);
    } else if (environment_.Target().Prefers(info, builds.back().info())) {
      builds.back() = all[i];
    }
  }
  return builds;
}

StatusOr<Build> Candidates::BuildOf(const InstalledPackage& package) {
  if (const auto known = installed_.find(&package); known != installed_.end()) return known->second;
  ArtifactInfo info = package.info;
  info.platforms = {environment_.host.platform};
  // An installation does not record when the package was built.
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> indexed,
                   index_.Builds(info.ecosystem, info.name, {}));
  for (const ArtifactPtr& build : indexed) {
    if (package.published && build->version == info.version)
      info.built = std::max(info.built, build->built);
  }
  ArtifactContents contents{.dependencies = package.dependencies};
  for (const RecordedFile& file : package.libraries) {
    const ObjectFile* object = question_.local->tree().Object(file.path);
    const std::string_view site = environment_.SiteOf(file.path);
    if (object == nullptr || !object->sound() ||
        (site.empty() && !IsUnder(file.path, environment_.prefix)))
      continue;
    Binary& binary = contents.binaries.emplace_back(object->binary());
    binary.path = file.path.substr((site.empty() ? environment_.prefix : site).size() + 1);
    binary.installed_path = Cat(site.empty() ? "" : "site-packages/", binary.path);
    // Taking the real one would read the file again, and any that is the file's own will do.
    const auto identity = question_.local->tree().Find(file.path)->identity;
    binary.table_hash = std::bit_cast<TableHash>(std::array{identity.first, identity.second});
  }
  return installed_[&package] = {
             .artifact = std::make_shared<const ArtifactInfo>(std::move(info)),
             .contents = std::make_shared<const ArtifactContents>(std::move(contents))};
}

std::vector<Requirement> Candidates::RequirementsOf(const Build& build,
                                                    std::vector<std::string> extras) const {
  MarkerTarget target = environment_.ForMarkers();
  target.extras = std::move(extras);
  return RequirementsThatHold(build.info().ecosystem, build.contents->dependencies, target);
}

}  // namespace symdb::pick
