#include "query/catalog.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/packaging/conda_version.h"
#include "core/packaging/pep440.h"
#include "db/coding.h"

namespace symdb {
namespace {

constexpr uint32_t kLargestNumber = 1U << 25;
constexpr size_t kMostCachedRecords = 200'000;

bool MatchesVersion(Ecosystem ecosystem, const std::string& version, const std::string& wanted) {
  return (ecosystem == Ecosystem::kConda ? MatchesCondaSpec(wanted, version)
                                         : MatchesSpecifiers("==" + wanted, version))
      .value_or(false);
}

bool IsInRange(Ecosystem ecosystem, const std::string& version, const std::string& range) {
  return range.empty() || (ecosystem == Ecosystem::kConda ? MatchesCondaSpec(range, version)
                                                          : MatchesSpecifiers(range, version))
                              .value_or(false);
}

bool NamesBuilds(const PackageSpec& spec) {
  return !spec.sha256.empty() || !spec.file_name.empty() || !spec.build.empty();
}

bool MatchesBuild(const ArtifactInfo& artifact, const PackageSpec& spec) {
  return (spec.sha256.empty() || spec.sha256 == artifact.sha256) &&
         (spec.file_name.empty() || Lower(spec.file_name) == Lower(artifact.file_name)) &&
         (spec.build.empty() || StarMatch(spec.build, artifact.build));
}

void Choose(const PackageView& package, const PackageSpec& spec, std::vector<bool>& chosen) {
  const Ecosystem ecosystem = db::EcosystemOf(package.key);
  if (spec.sha256.empty() &&
      package.key != db::MakePackageKey(spec.ecosystem.value_or(ecosystem), spec.name))
    return;
  // "==2.1.0" also means 2.1.0+cpu, but not if there is a plain 2.1.0, which has no other name.
  const bool literal =
      std::ranges::count(package.roster.releases, spec.version, &db::Release::version) > 0;
  size_t first = 0;
  for (const db::Release& release : package.roster.releases) {
    const bool has_version = spec.version.empty() ||
                             (literal ? spec.version == release.version
                                      : MatchesVersion(ecosystem, release.version, spec.version));
    const bool wanted = has_version && IsInRange(ecosystem, release.version, spec.range);
    for (size_t rank = first; wanted && rank < first + release.builds; ++rank) {
      if (!NamesBuilds(spec) || MatchesBuild(*package.artifacts[rank], spec)) chosen[rank] = true;
    }
    first += release.builds;
  }
}

Status Fill(PackageView& package, std::vector<db::NumberedInfo> infos) {
  for (auto& [number, info] : infos) {
    const std::optional<uint32_t> rank = package.RankOf(number);
    if (!rank) return db::IndexDamaged("a package's list of builds lacks one");
    ArtifactPtr& artifact = package.artifacts[*rank];
    if (!artifact) artifact = std::make_shared<const ArtifactInfo>(std::move(info));
  }
  package.all_read = infos.size() == package.artifacts.size();
  return package.all_read ? OkStatus() : db::IndexDamaged("an artifact's record is missing");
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
  std::optional<db::Roster> stored;
  if (view->directory.artifact_count >= db::kLeastBuildsForRoster) {
    ASSIGN_OR_RETURN(stored, reader_.FindRoster(key));
  }
  std::vector<db::NumberedInfo> infos;
  if (!stored) {
    ASSIGN_OR_RETURN(infos, reader_.ReadInfos(key));
  }
  view->roster = stored ? *std::move(stored) : db::MakeRoster(infos);
  const db::Roster& roster = view->roster;
  for (uint32_t release = 0; release < roster.releases.size(); ++release)
    view->release_of.insert(view->release_of.end(), roster.releases[release].builds, release);
  const uint32_t last_number = roster.numbers.empty() ? 0 : std::ranges::max(roster.numbers);
  if (last_number > kLargestNumber) return db::IndexDamaged("a build's number is too large");
  view->ranks.assign(last_number + 1, UINT32_MAX);
  for (uint32_t rank = 0; rank < roster.numbers.size(); ++rank)
    view->ranks[roster.numbers[rank]] = rank;
  view->artifacts.resize(roster.numbers.size());
  if (!infos.empty()) RETURN_IF_ERROR(Fill(*view, std::move(infos)));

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
  cached_records_ += 1 + roster.numbers.size() + families.size();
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

Status Catalog::ReadAll(PackageView& package) {
  if (package.all_read) return OkStatus();
  ASSIGN_OR_RETURN(std::vector<db::NumberedInfo> infos, reader_.ReadInfos(package.key));
  return Fill(package, std::move(infos));
}

Status Catalog::Read(PackageView& package, uint32_t rank) {
  if (package.artifacts[rank]) return OkStatus();
  ASSIGN_OR_RETURN(ArtifactInfo info, reader_.ReadInfo(package.Ref(rank)));
  package.artifacts[rank] = std::make_shared<const ArtifactInfo>(std::move(info));
  return OkStatus();
}

StatusOr<Selection> Catalog::Select(const db::PackageKey& key, const Filter& filter,
                                    Records records) {
  RETURN_IF_ERROR(reader_.CheckDeadline());
  Selection selection;
  ASSIGN_OR_RETURN(selection.package, View(key));
  PackageView& package = *selection.package;
  if (records == Records::kAll || std::ranges::any_of(filter.packages, NamesBuilds))
    RETURN_IF_ERROR(ReadAll(package));
  selection.chosen.assign(package.artifacts.size(), filter.packages.empty());
  for (const PackageSpec& spec : filter.packages) Choose(package, spec, selection.chosen);
  std::vector<bool> allowed;
  allowed.reserve(package.roster.outlines.size());
  for (const ArtifactInfo& outline : package.roster.outlines)
    allowed.push_back(filter.Allows(outline));
  for (size_t rank = 0; rank < package.artifacts.size(); ++rank) {
    if (!allowed[package.roster.outline_of[rank]]) selection.chosen[rank] = false;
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

Status Catalog::ForEachPackage(const Filter& filter, std::string_view first, const Visitor& visit,
                               Records records) {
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
    ASSIGN_OR_RETURN(const Selection selection, Select(*key, filter, Records::kOnDemand));
    if (std::find(selection.chosen.begin(), selection.chosen.end(), true) !=
        selection.chosen.end()) {
      if (records == Records::kAll) RETURN_IF_ERROR(ReadAll(*selection.package));
      ASSIGN_OR_RETURN(const bool more, visit(selection));
      if (!more) return OkStatus();
    }
    from = *key + '\1';
  }
}

StatusOr<Searched> Catalog::Describe(const Filter& filter) {
  if (!totals_) {
    ASSIGN_OR_RETURN(totals_, db::CountTogether(reader_));
  }
  Searched searched{.artifacts = totals_->artifacts,
                    .packages = totals_->packages,
                    .exact = totals_->exact,
                    .filters = filter.Flags()};
  searched.lacks_published = lacks_published_;
  for (const db::Reader& layer : reader_.readers())
    searched.indexes.push_back({layer.generation().origin, layer.totals()});
  for (const PackageSpec& spec : filter.packages) {
    bool found = false;
    RETURN_IF_ERROR(ForEachPackage(
        {.packages = {spec}}, "",
        [&found](const Selection&) {
          found = true;
          return false;
        },
        Records::kOnDemand));
    if (!found) searched.unknown_packages.push_back(spec.text);
  }
  return searched;
}

}  // namespace symdb
