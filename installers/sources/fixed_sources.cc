#include "installers/sources/fixed_sources.h"

#include <algorithm>
#include <set>

#include "core/packaging/secrets.h"
#include "core/packaging/url.h"

namespace symdb {
namespace {

using LockedOrigin = LockedPackage::Origin;

void AddSourcesOfList(const PackageList& list, WheelSettings& settings) {
  std::vector<WheelSource>& general = settings.sources.general;
  if (list.replaces_index || list.no_index)
    std::erase_if(general, [](const WheelSource& source) { return !source.is_links; });
  for (WheelSource source : list.sources) {
    if (list.no_index && !source.is_links) continue;
    if (!LacksScheme(".", source.url)) source.url = AsUrl(source.url);
    if (settings.sources.first_index_only) source.ignored_statuses.clear();
    // For uv, an extra index comes before the default one.
    general.insert(std::ranges::find_if(general, &WheelSource::is_default), std::move(source));
  }
  settings.trusted_hosts.insert(settings.trusted_hosts.end(), list.trusted_hosts.begin(),
                                list.trusted_hosts.end());
}

WheelSource UnconfiguredSource(std::string_view locked, bool is_default) {
  const bool is_links = ConsumePrefix(locked, kFindLinksMark);
  return {.url = std::string(locked),
          .is_links = is_links,
          .is_default = is_default,
          .is_configured = false};
}

// The index that all the lock's wheels are from, if there is just one.
std::string SoleIndexOf(const Lock& lock) {
  std::set<std::string> sources;
  for (const LockedPackage& package : lock.packages) {
    if (package.ecosystem == Ecosystem::kWheel && package.origin <= LockedOrigin::kPublicIndex)
      sources.insert(package.source);
  }
  return sources.size() == 1 ? *sources.begin() : "";
}

class FixedSourcesOfLock {
 public:
  FixedSourcesOfLock(const Owner& owner, const Lock& lock, WheelSettings& settings)
      : owner_(owner), lock_(lock), settings_(settings), sole_index_(SoleIndexOf(lock)) {
    known_ = settings.sources.All();
    known_.insert(known_.end(), settings.explicit_sources.begin(), settings.explicit_sources.end());
  }

  void Add() {
    TakeSoleIndexAsDefault();
    std::map<std::string, std::vector<WheelSource>> ties;
    for (const LockedPackage& package : lock_.packages) {
      if (package.ecosystem != Ecosystem::kWheel || IsOfAnotherFork(package)) continue;
      if (package.origin > LockedOrigin::kPublicIndex) ties[package.name];
      const std::optional<WheelSource> source = SourceOf(package);
      if (source && std::ranges::count(ties[package.name], source->url, &WheelSource::url) == 0)
        ties[package.name].push_back(*source);
    }
    for (auto& [name, sources] : ties) {
      // Where the project has changed its mind since it was locked, its next lock will follow.
      const auto declared = settings_.sources.by_package.find(name);
      const auto is_declared = [&declared](const WheelSource& source) {
        return std::ranges::count(declared->second, source.url, &WheelSource::url) > 0;
      };
      if (declared == settings_.sources.by_package.end() ||
          std::ranges::any_of(sources, is_declared))
        settings_.sources.by_package[name] = std::move(sources);
    }
  }

 private:
  const WheelSource* FindKnown(std::string_view locked) const {
    const auto found = std::ranges::find_if(
        known_, [locked](const WheelSource& source) { return IsSameWheelSource(source, locked); });
    return found != known_.end() ? &*found : nullptr;
  }

  // The lock was made with a flag or a variable that is gone now.
  void TakeSoleIndexAsDefault() {
    if (sole_index_.empty() || FindKnown(sole_index_) != nullptr) return;
    for (WheelSource& source : settings_.sources.general) {
      if (source.is_default && source.url == settings_.public_index)
        known_.push_back(source = UnconfiguredSource(sole_index_, /*is_default=*/true));
    }
  }

  bool IsOfAnotherFork(const LockedPackage& package) const {
    const ArtifactInfo* installed = owner_.Installed(Ecosystem::kWheel, package.name);
    if (installed == nullptr || installed->version == package.version) return false;
    return std::ranges::any_of(lock_.packages, [installed](const LockedPackage& other) {
      return other.name == installed->name && other.version == installed->version;
    });
  }

  std::optional<WheelSource> SourceOf(const LockedPackage& package) const {
    const bool is_public = package.origin == LockedOrigin::kPublicIndex;
    if (!is_public && (package.origin != LockedOrigin::kUnknown || package.source.empty()))
      return std::nullopt;
    if (const WheelSource* known = FindKnown(is_public ? settings_.public_index : package.source))
      return *known;
    if (!is_public && !IsSameSource(package.source, settings_.public_index))
      return UnconfiguredSource(package.source, /*is_default=*/package.source == sole_index_);
    // The settings have put a mirror in the public index's place.
    const auto mirror = std::ranges::find_if(known_, &WheelSource::is_default);
    return mirror != known_.end() ? std::optional(*mirror) : std::nullopt;
  }

  const Owner& owner_;
  const Lock& lock_;
  WheelSettings& settings_;
  const std::string sole_index_;
  std::vector<WheelSource> known_;
};

}  // namespace

WheelSettings SettingsWithFixedSources(const Owner& owner) {
  WheelSettings settings = owner.ReadWheelSettings();
  AddSourcesOfList(owner.list, settings);
  for (const Lock& lock : owner.list.locks) FixedSourcesOfLock(owner, lock, settings).Add();
  for (const Requirement& one : ParseRequirements(Ecosystem::kWheel, owner.list.places)) {
    if (one.by_url) settings.sources.by_package[one.name] = {};
  }
  if (!owner.environment) return settings;
  // Some tools record an address for a wheel that they took from an index.
  for (const std::string& name : owner.environment->direct)
    settings.sources.by_package.try_emplace(name);
  return settings;
}

bool IsSameWheelSource(const WheelSource& source, std::string_view label) {
  ConsumePrefix(label, kFindLinksMark);
  return !label.empty() && IsSameSource(source.url, label);
}

}  // namespace symdb
