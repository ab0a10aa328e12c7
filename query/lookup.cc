#include "query/lookup.h"

#include <algorithm>
#include <set>

#include "db/candidates.h"
#include "query/hit_finder.h"
#include "query/homes.h"
#include "query/occurrences.h"
#include "query/relatives.h"

namespace symdb {
namespace {

constexpr size_t kMostRelatives = 12;
constexpr size_t kMostNamesApart = 12;

// The versions that lack a symbol, in packages of which others have it.
class Gaps {
 public:
  Gaps(const std::vector<Availability>& availability, const Filter& filter) : filter_(filter) {
    filter_.packages.clear();
    for (const Availability& package : availability) {
      const size_t before = gaps_.size();
      for (const VersionStatus& status : package.versions) {
        if (status.with < status.builds)
          gaps_.emplace(package.ecosystem, package.package, package.platform, status.version);
      }
      if (gaps_.size() > before && filter.packages.empty()) {
        filter_.packages.push_back({.ecosystem = package.ecosystem, .name = package.package});
      }
    }
    if (!filter.packages.empty()) filter_.packages = filter.packages;
  }

  bool empty() const { return gaps_.empty(); }
  const Filter& filter() const { return filter_; }

  bool Has(Ecosystem ecosystem, const db::Release& release, Platform platform) const {
    return gaps_.contains({ecosystem, release.name, platform, release.version});
  }

 private:
  Filter filter_;
  std::set<std::tuple<Ecosystem, std::string_view, Platform, std::string_view>> gaps_;
};

Status AddRelatives(Catalog& catalog, const Subject& subject, const LookupOptions& options,
                    LookupResult& result) {
  const bool hit = result.found.paging.total > 0;
  const Gaps gaps(result.found.availability, options.filter);
  if (hit && gaps.empty()) return OkStatus();
  const bool unknown = !hit && !result.outside_filters && !result.on_other_side;
  ASSIGN_OR_RETURN(std::vector<Relative> candidates, FindRelatives(catalog, subject, unknown));
  if (subject.spec.version && subject.spec.names.size() == 1) {
    Relative& same = *candidates.insert(candidates.begin(), {subject.spec.names[0]});
    same.comparison.Add(4, {Difference::kSymbolVersion, Change::Form::kUnstated});
  }
  if (!hit && subject.spec.only_on == Os::kMacos) {
    Relative& plain = *candidates.insert(candidates.begin(), {subject.spec.names[0]});
    plain.comparison.Add(1, {Difference::kExtraUnderscore, Change::Form::kDropped});
  }
  std::vector<std::string> first_names;
  for (size_t i = 0; i < std::min(candidates.size(), kMostRelatives); ++i)
    first_names.push_back(candidates[i].name);
  RETURN_IF_ERROR(
      ExpectHits(catalog, first_names, options.side, hit ? gaps.filter() : options.filter));
  for (Relative& relative : candidates) {
    if (result.relatives.size() == kMostRelatives) break;
    ASSIGN_OR_RETURN(
        relative.found,
        FindOccurrences(catalog, {{relative.name}}, options.side,
                        hit ? gaps.filter() : options.filter, {.limit = options.page.limit},
                        hit ? ReleaseTest(std::bind_front(&Gaps::Has, &gaps)) : nullptr));
    if (hit) relative.found.paging.next.clear();  // No question has that cursor.
    const auto is_marker = [](const Match& match) { return match.traits.version_node; };
    if (!std::ranges::all_of(relative.found.matches, is_marker))
      result.relatives.push_back(std::move(relative));
  }
  return OkStatus();
}

}  // namespace

StatusOr<LookupResult> Lookup(Catalog& catalog, std::string_view symbol,
                              const LookupOptions& options) {
  const auto& [side, filter, page, relatives_of_hits] = options;
  if (relatives_of_hits && side == Side::kExport)
    RETURN_IF_ERROR(db::ExpectNameAndRelatives(catalog.reader(), symbol));
  ASSIGN_OR_RETURN(Subject subject, Understand(catalog, symbol));
  const SymbolSpec& spec = subject.spec;
  LookupResult result{.side = side};
  ASSIGN_OR_RETURN(result.found, FindOccurrences(catalog, spec, side, filter, page));
  ASSIGN_OR_RETURN(result.searched, catalog.Describe(filter));
  const bool hit = result.found.paging.total > 0;
  for (size_t i = 0; hit && page.after.empty() && spec.names.size() > 1 && i < spec.names.size() &&
                     result.each_name.size() < kMostNamesApart;
       ++i) {
    Relative one{spec.names[i]};
    ASSIGN_OR_RETURN(one.found,
                     FindOccurrences(catalog, {{one.name}, spec.version, spec.default_only}, side,
                                     filter, {.limit = page.limit}));
    // A function is not absent from a system for being mangled in that system's own way.
    std::erase_if(one.found.availability, [&one](const Availability& package) {
      return package.places.empty() &&
             (package.platform.os == Os::kWindows) != one.name.starts_with('?');
    });
    if (one.found.paging.total > 0) result.each_name.push_back(std::move(one));
  }
  if (!hit) {
    const Side other = side == Side::kExport ? Side::kImport : Side::kExport;
    if (!result.searched.filters.empty()) {
      ASSIGN_OR_RETURN(result.outside_filters, Occurs(catalog, spec, side, {}));
    }
    ASSIGN_OR_RETURN(result.on_other_side, Occurs(catalog, spec, other, {}));
  }
  if (!hit || (relatives_of_hits && side == Side::kExport)) {
    RETURN_IF_ERROR(AddRelatives(catalog, subject, options, result));
  }
  if (hit && relatives_of_hits && side == Side::kExport && filter.packages.empty() &&
      spec.names.size() == 1) {
    ASSIGN_OR_RETURN(result.homes, FindHomes(catalog, spec, filter, result.found));
  }
  result.reading = std::move(subject.reading);
  return result;
}

}  // namespace symdb
