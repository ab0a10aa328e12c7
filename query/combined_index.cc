#include "query/combined_index.h"

#include <algorithm>
#include <numeric>

#include "core/base/add_once.h"
#include "core/base/sort_stably.h"

namespace symdb {
namespace {

const ArtifactInfo& BuildOfRow(const ArtifactPtr& build) { return *build; }
const ArtifactInfo& BuildOfRow(const auto& row) { return *row.artifact; }

// The rows of one build keep their order.
template <class Row>
std::vector<size_t> OrderByBuild(const std::vector<Row>& rows) {
  std::vector<size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&rows](size_t a, size_t b) {
    if (BuildBefore(BuildOfRow(rows[a]), BuildOfRow(rows[b]))) return true;
    return a < b && !BuildBefore(BuildOfRow(rows[b]), BuildOfRow(rows[a]));
  });
  return order;
}

auto SubjectOf(const Availability& one) {
  return std::tie(one.ecosystem, one.package, one.platform);
}

// A build that both indexes hold is counted twice, which leaves "none" and "all" as they are.
Availability JoinAvailability(const Availability& first, const Availability& second) {
  Availability joined{first.ecosystem, first.package, first.platform};
  for (const Availability* part : {&first, &second}) {
    for (const VersionStatus& status : part->versions) {
      if (std::ranges::count(joined.versions, status.version, &VersionStatus::version) == 0)
        joined.versions.push_back({status.version});
    }
  }
  SortStably(joined.versions, [&first](const VersionStatus& a, const VersionStatus& b) {
    return CompareVersions(first.ecosystem, a.version, b.version) < 0;
  });
  const auto find = [&joined](const VersionStatus& status) {
    return std::ranges::find(joined.versions, status.version, &VersionStatus::version);
  };
  for (const Availability* part : {&first, &second}) {
    for (const VersionStatus& status : part->versions) {
      VersionStatus& sum = *find(status);
      sum.builds += status.builds;
      sum.with += status.with;
      sum.unsure += status.unsure;
    }
    for (Place place : part->places) {
      for (uint32_t& position : place.versions)
        position = find(part->versions[position]) - joined.versions.begin();
      joined.places.push_back(std::move(place));
    }
    for (const std::string& version : part->symbol_versions)
      AddOnce(joined.symbol_versions, version);
  }
  return joined;
}

// An index says nothing of a package of which no build has the symbol, unless it is named.
Status AddBuildsWithout(Index& index, const SymbolSpec& symbol, Side side, Filter filter,
                        Availability& package) {
  filter.packages = {{.ecosystem = package.ecosystem, .name = package.package}};
  ASSIGN_OR_RETURN(const Occurrences found, index.Lookup(symbol, side, filter));
  for (const Availability& other : found.availability) {
    if (SubjectOf(other) == SubjectOf(package)) package = JoinAvailability(package, other);
  }
  return OkStatus();
}

}  // namespace

StatusOr<bool> CombinedIndex::FirstHolds(const ArtifactInfo& build) {
  if (listed_packages_.emplace(build.ecosystem, build.name).second) {
    ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                     first_.Builds(build.ecosystem, build.name, {}));
    for (const ArtifactPtr& one : builds) hashes_in_first_.insert(one->sha256);
  }
  return hashes_in_first_.contains(build.sha256);
}

template <class Row>
Status CombinedIndex::JoinRows(std::vector<Row>& rows, std::vector<Row> more) {
  const bool mixed = !rows.empty() && !more.empty();
  for (Row& row : more) {
    ASSIGN_OR_RETURN(const bool repeated, FirstHolds(BuildOfRow(row)));
    if (!repeated) rows.push_back(std::move(row));
  }
  if (!mixed) return OkStatus();
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (const size_t position : OrderByBuild(rows)) sorted.push_back(std::move(rows[position]));
  rows = std::move(sorted);
  return OkStatus();
}

StatusOr<bool> CombinedIndex::HasName(std::string_view raw_name) {
  ASSIGN_OR_RETURN(const bool found, first_.HasName(raw_name));
  return found ? found : second_.HasName(raw_name);
}

StatusOr<Subject> CombinedIndex::Understand(std::string_view text) {
  ASSIGN_OR_RETURN(Subject subject, first_.Understand(text));
  ASSIGN_OR_RETURN(const Subject other, second_.Understand(text));
  if (subject.typed && other.typed) {
    for (const std::string& name : other.spec.names) AddOnce(subject.spec.names, name);
    for (const std::string& name : other.reading.names) AddOnce(subject.reading.names, name);
    return subject;
  }
  if (subject.spec.names.empty()) return other;
  ASSIGN_OR_RETURN(const bool known, first_.HasName(subject.spec.names[0]));
  return known ? subject : other;
}

StatusOr<Occurrences> CombinedIndex::Lookup(const SymbolSpec& symbol, Side side,
                                            const Filter& filter) {
  ASSIGN_OR_RETURN(Occurrences found, first_.Lookup(symbol, side, filter));
  ASSIGN_OR_RETURN(Occurrences more, second_.Lookup(symbol, side, filter));
  RETURN_IF_ERROR(JoinRows(found.matches, std::move(more.matches)));
  found.paging = {found.matches.size()};
  std::set<std::string_view> hashes;
  for (const Match& match : found.matches) hashes.insert(match.artifact->sha256);
  found.artifacts = hashes.size();
  const bool named = !filter.packages.empty();
  for (Availability& package : found.availability) {
    const auto same = std::ranges::find(more.availability, SubjectOf(package), SubjectOf);
    if (same != more.availability.end()) {
      package = JoinAvailability(package, *same);
      more.availability.erase(same);
    } else if (!named) {
      RETURN_IF_ERROR(AddBuildsWithout(second_, symbol, side, filter, package));
    }
  }
  for (Availability& package : more.availability) {
    if (!named) RETURN_IF_ERROR(AddBuildsWithout(first_, symbol, side, filter, package));
    found.availability.push_back(std::move(package));
  }
  SortStably(found.availability, [](const Availability& a, const Availability& b) {
    return SubjectOf(a) < SubjectOf(b);
  });
  return found;
}

StatusOr<std::vector<Relative>> CombinedIndex::Relatives(const Subject& subject, bool damaged) {
  ASSIGN_OR_RETURN(std::vector<Relative> relatives, first_.Relatives(subject, damaged));
  ASSIGN_OR_RETURN(std::vector<Relative> more, second_.Relatives(subject, damaged));
  for (Relative& relative : more) {
    if (std::ranges::count(relatives, relative.name, &Relative::name) == 0)
      relatives.push_back(std::move(relative));
  }
  SortStably(relatives, [](const Relative& a, const Relative& b) {
    return std::tie(a.comparison.distance, a.name) < std::tie(b.comparison.distance, b.name);
  });
  return relatives;
}

StatusOr<std::vector<LibraryMatch>> CombinedIndex::Libraries(std::string_view name,
                                                             const Filter& filter) {
  ASSIGN_OR_RETURN(std::vector<LibraryMatch> matches, first_.Libraries(name, filter));
  ASSIGN_OR_RETURN(std::vector<LibraryMatch> more, second_.Libraries(name, filter));
  RETURN_IF_ERROR(JoinRows(matches, std::move(more)));
  return matches;
}

StatusOr<std::vector<ArtifactPtr>> CombinedIndex::Builds(Ecosystem ecosystem, std::string_view name,
                                                         const Filter& filter) {
  ASSIGN_OR_RETURN(std::vector<ArtifactPtr> builds, first_.Builds(ecosystem, name, filter));
  ASSIGN_OR_RETURN(std::vector<ArtifactPtr> more, second_.Builds(ecosystem, name, filter));
  RETURN_IF_ERROR(JoinRows(builds, std::move(more)));
  return builds;
}

StatusOr<ArtifactContents> CombinedIndex::Contents(const ArtifactInfo& build) {
  ASSIGN_OR_RETURN(const bool in_first, FirstHolds(build));
  return (in_first ? first_ : second_).Contents(build);
}

StatusOr<SymbolTable> CombinedIndex::Table(const ArtifactInfo& build, const Binary& binary) {
  std::unique_lock lock(finding_table_);
  ASSIGN_OR_RETURN(const bool in_first, FirstHolds(build));
  lock.unlock();
  return (in_first ? first_ : second_).Table(build, binary);
}

std::vector<Catalog*> CombinedIndex::catalogs() {
  std::vector<Catalog*> all = first_.catalogs();
  std::ranges::copy(second_.catalogs(), std::back_inserter(all));
  return all;
}

}  // namespace symdb
