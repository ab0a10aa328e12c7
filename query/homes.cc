#include "query/homes.h"

#include <algorithm>
#include <set>

#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/records/home.h"
#include "db/candidates.h"
#include "query/occurrences.h"

namespace symdb {
namespace {

// The libraries that each of the first few importers needs.
StatusOr<std::vector<std::string>> NeededByImporters(Catalog& catalog, const SymbolSpec& symbol) {
  constexpr size_t kMostImporters = 4;
  std::optional<std::vector<std::string>> common;
  Page page{.limit = 1};
  for (size_t count = 0; count < kMostImporters; ++count) {
    ASSIGN_OR_RETURN(const Occurrences found,
                     FindOccurrences(catalog, {symbol.names}, Side::kImport,
                                     {.kind = BinaryKind::kShared}, page));
    if (found.matches.empty()) break;
    const Match& importer = found.matches[0];
    ASSIGN_OR_RETURN(const std::optional<db::ArtifactRef> ref,
                     catalog.reader().FindArtifact(importer.artifact->sha256));
    if (!ref) return db::IndexDamaged("an artifact cannot be found by its hash");
    if (!importer.origin.empty())
      return std::vector<std::string>{std::string(LibraryStem(importer.origin))};
    ASSIGN_OR_RETURN(const ArtifactContents contents, catalog.reader().ReadContents(*ref));
    const auto binary = std::ranges::find(contents.binaries, importer.path, &Binary::path);
    if (binary == contents.binaries.end()) return db::IndexDamaged("a table belongs to no binary");
    std::vector<std::string> needed;
    for (const std::string& library : binary->needed) {
      if (!common || std::ranges::count(*common, LibraryStem(library)) > 0)
        AddOnce(needed, std::string(LibraryStem(library)));
    }
    if (!needed.empty()) common = std::move(needed);
    page.after = Cat(ToHex(ref->package + '\1'), ".0");
  }
  return common.value_or(std::vector<std::string>());
}

// Those that are named like one of the libraries, and the first that ship one.
StatusOr<std::vector<PackageSpec>> LikelyPackages(Catalog& catalog,
                                                  std::span<const std::string> stems) {
  constexpr size_t kMostShippers = 4;
  std::set<std::string> names;
  for (const std::string& stem : stems) {
    std::string_view word = stem;
    ConsumePrefix(word, "lib");
    for (const std::string_view name : {word, word.substr(0, word.find_first_of("_-0123456789"))})
      names.insert({std::string(name), Cat("lib", name)});
    db::PackageKey from;
    for (size_t count = 0; count < kMostShippers; ++count) {
      ASSIGN_OR_RETURN(
          const std::optional<db::PackageKey> key,
          db::NextLibraryPackage(catalog.reader(), Side::kExport, LibraryKey(stem + ".so"), from));
      if (!key) break;
      names.insert(key->substr(1));
      from = *key + '\1';
    }
  }
  std::vector<PackageSpec> packages;
  packages.reserve(names.size());
  for (const std::string& name : names) packages.push_back({.name = name});
  return packages;
}

// A wheel's copy tells what the library is called, though it is no home.
void AddStems(std::span<const Availability> exporters,
              const std::function<bool(const std::string&)>& wanted,
              std::vector<std::string>& stems) {
  for (const Availability& package : exporters) {
    for (const Place& place : package.places) {
      if (wanted(place.paths.back())) AddOnce(stems, std::string(LibraryStem(place.paths.back())));
    }
  }
}

}  // namespace

StatusOr<Homes> FindHomes(Catalog& catalog, const SymbolSpec& symbol, const Filter& filter,
                          const Occurrences& page) {
  constexpr size_t kFewPackages = 3;
  constexpr size_t kMostLibraries = 12;
  std::set<std::string_view> packages;
  for (const Availability& package : page.availability) packages.insert(package.package);
  Homes homes;
  if (packages.size() <= kFewPackages && !page.more_packages) return homes;

  // Each read of a published index is a round trip, so there the page alone has to tell.
  const bool local = !catalog.reader().is_remote();
  std::vector<std::string> likely;
  if (local) {
    ASSIGN_OR_RETURN(likely, NeededByImporters(catalog, symbol));
  }
  const auto is_namesake = [&](const std::string& path) {
    return NamedLikeSharedLibrary(path) && IsNamedAfter(symbol.names[0], path);
  };
  // Whoever uses a template has a weak instance of it, and its name says nothing of where that
  // lies.
  const auto is_strong = [](const Match& match) {
    return match.traits.binding == Binding::kGlobal;
  };
  if (likely.empty() && std::ranges::any_of(page.matches, is_strong))
    AddStems(page.availability, is_namesake, likely);
  likely.resize(std::min(likely.size(), kMostLibraries));
  const auto is_likely = [&likely](const std::string& path) {
    return std::ranges::count(likely, LibraryStem(path)) > 0;
  };
  AddStems(page.availability, is_likely, homes.stems);
  if (!local || !page.more_packages || likely.empty()) return homes;

  Filter narrow = filter;
  ASSIGN_OR_RETURN(narrow.packages, LikelyPackages(catalog, likely));
  const auto off_page = [&packages](Ecosystem, const db::Release& release, Platform) {
    return !packages.contains(release.name);
  };
  ASSIGN_OR_RETURN(Occurrences others,
                   FindOccurrences(catalog, symbol, Side::kExport, narrow, {.limit = 1}, off_page));
  AddStems(others.availability, is_likely, homes.stems);
  for (Availability& package : others.availability) {
    if (homes.HasOwnLibrary(package)) homes.off_page.push_back(std::move(package));
  }
  return homes;
}

}  // namespace symdb
