#include "query/catalog.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/packaging/conda_version.h"
#include "core/packaging/pep440.h"

namespace symdb {
namespace {

constexpr size_t kMostCachedRecords = 200'000;

// Parses each distinct version a few times, instead of two for every comparison of artifacts.
void SortArtifacts(Ecosystem ecosystem, std::vector<std::pair<uint32_t, ArtifactInfo>>& infos) {
  const auto older = [ecosystem](const std::string& a, const std::string& b) {
    const int order = CompareVersions(ecosystem, a, b);
    return order != 0 ? order < 0 : a < b;
  };
  std::map<std::string, size_t> ranks;
  for (const auto& [number, info] : infos) ranks[info.version];
  std::vector<std::string> versions;
  versions.reserve(ranks.size());
  for (const auto& [version, rank] : ranks) versions.push_back(version);
  std::sort(versions.begin(), versions.end(), older);
  for (size_t i = 0; i < versions.size(); ++i) ranks[versions[i]] = i;
  std::sort(infos.begin(), infos.end(), [&ranks](const auto& left, const auto& right) {
    const ArtifactInfo& a = left.second;
    const ArtifactInfo& b = right.second;
    return std::tie(a.name, ranks.at(a.version), a.build_number, a.build, a.file_name, a.sha256) <
           std::tie(b.name, ranks.at(b.version), b.build_number, b.build, b.file_name, b.sha256);
  });
}

bool MatchesVersion(const ArtifactInfo& artifact, const std::string& version) {
  return (artifact.ecosystem == Ecosystem::kConda
              ? MatchesCondaSpec(version, artifact.version)
              : MatchesSpecifiers("==" + version, artifact.version))
      .value_or(false);
}

void Choose(const PackageView& package, const PackageSpec& spec, std::vector<bool>& chosen) {
  if (spec.sha256.empty() &&
      package.key !=
          db::MakePackageKey(spec.ecosystem.value_or(db::EcosystemOf(package.key)), spec.name)) {
    return;
  }
  // "==2.1.0" also means 2.1.0+cpu, but not if there is a plain 2.1.0, which has no other name.
  const bool literal =
      std::any_of(package.artifacts.begin(), package.artifacts.end(),
                  [&](const ArtifactPtr& a) { return a->version == spec.version; });
  for (size_t rank = 0; rank < chosen.size(); ++rank) {
    const ArtifactInfo& artifact = *package.artifacts[rank];
    if ((spec.sha256.empty() || spec.sha256 == artifact.sha256) &&
        (spec.file_name.empty() || Lower(spec.file_name) == Lower(artifact.file_name)) &&
        (spec.build.empty() || StarMatch(spec.build, artifact.build)) &&
        (spec.version.empty() ||
         (literal ? spec.version == artifact.version : MatchesVersion(artifact, spec.version)))) {
      chosen[rank] = true;
    }
  }
}

}  // namespace

std::vector<uint32_t> Selection::Ranks() const {
  std::vector<uint32_t> ranks;
  for (uint32_t rank = 0; rank < chosen.size(); ++rank) {
    if (chosen[rank]) ranks.push_back(rank);
  }
  return ranks;
}

StatusOr<std::shared_ptr<PackageView>> Catalog::View(const db::PackageKey& key) {
  if (const auto cached = views_.find(key); cached != views_.end()) return cached->second;
  auto view = std::make_shared<PackageView>();
  view->key = key;
  ASSIGN_OR_RETURN(view->directory, reader_.ReadDirectory(key));
  ASSIGN_OR_RETURN(auto infos, reader_.ReadInfos(key));
  SortArtifacts(db::EcosystemOf(key), infos);
  for (auto& [number, info] : infos) {
    view->ranks[number] = static_cast<uint32_t>(view->artifacts.size());
    view->numbers.push_back(number);
    view->artifacts.push_back(std::make_shared<const ArtifactInfo>(std::move(info)));
  }
  const std::vector<db::Family>& families = view->directory.families;
  std::vector<uint32_t> order(families.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&families](uint32_t a, uint32_t b) {
    return std::tie(families[a].platform, families[a].stem) <
           std::tie(families[b].platform, families[b].stem);
  });
  view->family_ranks.resize(order.size());
  for (uint32_t rank = 0; rank < order.size(); ++rank) view->family_ranks[order[rank]] = rank;

  if (cached_records_ > kMostCachedRecords) {
    views_.clear();
    cached_records_ = 0;
  }
  cached_records_ += 1 + infos.size() + families.size();
  return views_[key] = view;
}

StatusOr<const db::Band*> Catalog::Band(PackageView& package, uint32_t family, uint32_t band) {
  auto cached = package.bands.find({family, band});
  if (cached == package.bands.end()) {
    ASSIGN_OR_RETURN(db::Band record, reader_.ReadBand(package.key, family, band));
    cached_records_ += record.tables.size();
    cached = package.bands.emplace(std::pair(family, band), std::move(record)).first;
  }
  return &cached->second;
}

StatusOr<Selection> Catalog::Select(const db::PackageKey& key, const Filter& filter) {
  Selection selection;
  ASSIGN_OR_RETURN(selection.package, View(key));
  const PackageView& package = *selection.package;
  selection.chosen.assign(package.artifacts.size(), filter.packages.empty());
  for (const PackageSpec& spec : filter.packages) Choose(package, spec, selection.chosen);
  for (size_t rank = 0; rank < package.artifacts.size(); ++rank) {
    if (selection.chosen[rank] && !filter.Allows(*package.artifacts[rank]))
      selection.chosen[rank] = false;
  }
  return selection;
}

StatusOr<std::vector<db::PackageKey>> Catalog::NamedPackages(const Filter& filter) {
  std::set<db::PackageKey> keys;
  for (const PackageSpec& spec : filter.packages) {
    if (!spec.sha256.empty()) {
      ASSIGN_OR_RETURN(const std::optional<db::ArtifactRef> ref, reader_.FindArtifact(spec.sha256));
      if (ref) keys.insert(ref->package);
      continue;
    }
    for (const Ecosystem ecosystem : kEcosystems) {
      const db::PackageKey key = db::MakePackageKey(ecosystem, spec.name);
      ASSIGN_OR_RETURN(const std::shared_ptr<PackageView> view, View(key));
      if (!view->artifacts.empty()) keys.insert(key);
    }
  }
  return std::vector(keys.begin(), keys.end());
}

Status Catalog::ForEachPackage(const Filter& filter, std::string_view first, const Visitor& visit) {
  ASSIGN_OR_RETURN(const std::vector<db::PackageKey> named, NamedPackages(filter));
  for (db::PackageKey from(first);;) {
    std::optional<db::PackageKey> key;
    if (filter.packages.empty()) {
      if (filter.ecosystem) from = std::max(from, db::MakePackageKey(*filter.ecosystem, ""));
      ASSIGN_OR_RETURN(key, reader_.NextPackage(from));
    } else if (const auto next = std::lower_bound(named.begin(), named.end(), from);
               next != named.end()) {
      key = *next;
    }
    if (!key || (filter.ecosystem && db::EcosystemOf(*key) > *filter.ecosystem)) return OkStatus();
    ASSIGN_OR_RETURN(const Selection selection, Select(*key, filter));
    if (std::find(selection.chosen.begin(), selection.chosen.end(), true) !=
        selection.chosen.end()) {
      ASSIGN_OR_RETURN(const bool more, visit(selection));
      if (!more) return OkStatus();
    }
    from = *key + '\1';
  }
}

StatusOr<Searched> Catalog::Describe(const Filter& filter) {
  Searched searched{.totals = reader_.totals(),
                    .filters = filter.Flags(),
                    .origin = reader_.generation().origin,
                    .builtin_answers = builtin_answers_};
  for (const PackageSpec& spec : filter.packages) {
    bool found = false;
    RETURN_IF_ERROR(ForEachPackage({.packages = {spec}}, "", [&found](const Selection&) {
      found = true;
      return false;
    }));
    if (!found) searched.unknown_packages.push_back(spec.text);
  }
  return searched;
}

}  // namespace symdb
