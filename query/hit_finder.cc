#include "query/hit_finder.h"

#include <algorithm>
#include <bit>
#include "db/facets.h"

namespace symdb {

Status ExpectHits(Catalog& catalog, std::span<const std::string> names, Side side,
                  const Filter& filter, std::string_view first_package) {
  if (!catalog.reader().is_remote()) return OkStatus();
  const auto wanted = [&filter](std::string_view key) {
    const Ecosystem ecosystem = db::EcosystemOf(key);
    const auto names_it = [&](const PackageSpec& spec) {
      return key == db::MakePackageKey(spec.ecosystem.value_or(ecosystem), spec.name);
    };
    return filter.ecosystem.value_or(ecosystem) == ecosystem &&
           (filter.packages.empty() || std::ranges::any_of(filter.packages, names_it));
  };
  return catalog.reader().ExpectOccurrences(names, side, first_package, wanted);
}

Status HitFinder::ForEachRowThatMayPass(std::string_view name, const db::PackageKey& first,
                                        const db::JointReader::RowVisitor& visit) {
  constexpr size_t kStepsForOneSeek = 8;
  db::JointReader& reader = catalog_.reader();
  db::JointFacetWalk walk(reader, filter_);
  ASSIGN_OR_RETURN(std::optional<db::PackageKey> next, walk.Next(first));
  for (bool leaps = true; next && std::exchange(leaps, false);) {
    size_t steps = 0;
    RETURN_IF_ERROR(reader.ForEachRow(name, side_, db::PackageKey(*next),
                                      [&](const db::PackageRows& rows) -> StatusOr<bool> {
                                        if (rows.package > *next) {
                                          ASSIGN_OR_RETURN(next, walk.Next(rows.package));
                                          steps = 0;
                                        }
                                        if (!next) return false;
                                        if (rows.package == *next) return visit(rows);
                                        leaps = ++steps > kStepsForOneSeek;
                                        return !leaps;
                                      }));
  }
  return OkStatus();
}

// The lists of facets lie apart, and are worth reading only when there are many packages.
Status HitFinder::ForEachRowOfAnyPackage(std::string_view name, const db::PackageKey& first,
                                         const db::JointReader::RowVisitor& visit) {
  constexpr size_t kFewPackages = db::JointReader::kExpectedPackages / 2;
  db::JointReader& reader = catalog_.reader();
  const bool narrows = filter_.os || filter_.arch || filter_.python || filter_.kind;
  size_t count = 0;
  std::optional<db::PackageKey> rest;
  RETURN_IF_ERROR(
      reader.ForEachRow(name, side_, first, [&](const db::PackageRows& rows) -> StatusOr<bool> {
        if (!narrows || ++count != kFewPackages) return visit(rows);
        ASSIGN_OR_RETURN(const bool has_lists, db::HasFacetLists(reader));
        if (has_lists) rest = rows.package;
        return has_lists ? false : visit(rows);
      }));
  return rest ? ForEachRowThatMayPass(name, *rest, visit) : OkStatus();
}

Status HitFinder::ForEachRow(std::string_view name, const db::PackageKey& first,
                             const db::JointReader::RowVisitor& visit) {
  db::JointReader& reader = catalog_.reader();
  if (filter_.packages.empty()) {
    const std::optional<Ecosystem> only = filter_.ecosystem;
    return ForEachRowOfAnyPackage(name,
                                  only ? std::max(first, db::MakePackageKey(*only, "")) : first,
                                  [&](const db::PackageRows& rows) -> StatusOr<bool> {
                                    if (only && db::EcosystemOf(rows.package) != *only)
                                      return false;
                                    return visit(rows);
                                  });
  }
  return catalog_.ForEachPackage(
      filter_, first,
      [&](const Selection& selection) -> StatusOr<bool> {
        db::PackageRows own{selection.package->key};
        RETURN_IF_ERROR(
            reader.ForEachRow(name, side_, own.package, [&own](const db::PackageRows& rows) {
              if (rows.package == own.package) own = rows;
              return false;
            }));
        return visit(own);
      },
      Catalog::Records::kOnDemand);
}

Status HitFinder::ForEachPackage(const db::PackageKey& first, const Visitor& visit) {
  RETURN_IF_ERROR(ExpectHits(catalog_, symbol_.names, side_, filter_, first));
  if (symbol_.names.size() == 1) {  // The name may be hot, so its rows are read only as needed.
    rows_.resize(1);
    size_t packages = 0;
    return ForEachRow(symbol_.names[0], first, [&](const db::PackageRows& rows) -> StatusOr<bool> {
      if (++packages % db::JointReader::kExpectedPackages == 0)
        RETURN_IF_ERROR(ExpectHits(catalog_, symbol_.names, side_, filter_, rows.package));
      rows_[0].first = symbol_.names[0];
      rows_[0].second = rows;
      return visit({rows.package, 1 + rows.families.size()});
    });
  }
  std::map<db::PackageKey, NamedRows> packages;
  for (const std::string& name : symbol_.names) {
    RETURN_IF_ERROR(ForEachRow(name, first, [&](const db::PackageRows& rows) {
      packages[rows.package].emplace_back(name, rows);
      return true;
    }));
  }
  for (auto& [key, rows] : packages) {
    rows_ = std::move(rows);
    ASSIGN_OR_RETURN(const bool more, visit({key, 1 + rows_.size()}));
    if (!more) break;
  }
  return OkStatus();
}

StatusOr<std::span<Hit>> HitFinder::Hits(const Selection& selection) {
  hits_.clear();
  hits_.reserve(selection.chosen.size());
  const std::vector<db::Family>& families = selection.package->directory.families;
  for (const auto& [name, rows] : rows_) {
    for (const uint32_t family : rows.families) {
      if (family >= families.size()) return db::IndexDamaged("a name belongs to no family");
      const Platform platform = families[family].platform;
      if (!filter_.Allows(platform) || platform.os != symbol_.only_on.value_or(platform.os))
        continue;
      for (uint32_t band = 0; band < families[family].band_count(); ++band) {
        RETURN_IF_ERROR(AddBand(selection, {rows.package, family, band, side_}, rows.name, name));
      }
    }
  }
  return std::span(hits_);
}

Status HitFinder::AddBand(const Selection& selection, const db::BandRef& ref, db::NameId id,
                          std::string_view name) {
  entries_.clear();
  RETURN_IF_ERROR(catalog_.reader().ReadEntries(ref, id, arena_, entries_));
  const Platform platform = selection.package->directory.families[ref.family].platform;
  for (const db::Entry& entry : entries_) {
    if (!symbol_.Allows(entry.attributes, side_)) continue;
    ASSIGN_OR_RETURN(const db::Band* band, catalog_.Band(*selection.package, ref.family, ref.band));
    if (static_cast<size_t>(std::bit_width(entry.tables)) > band->tables.size()) {
      return db::IndexDamaged("a symbol belongs to no table");
    }
    for (uint64_t bits = entry.tables; bits != 0; bits &= bits - 1) {
      for (const db::Placement& placement : band->tables[std::countr_zero(bits)].placements) {
        ASSIGN_OR_RETURN(const uint32_t rank, RankOf(*selection.package, placement));
        if (selection.chosen[rank] && filter_.Allows(placement.kind)) {
          hits_.push_back({ref.family, rank, &placement, entry.attributes, platform, name});
        }
      }
    }
  }
  return OkStatus();
}

}  // namespace symdb
