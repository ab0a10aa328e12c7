#include "diagnose/providers.h"

#include <algorithm>

#include "query/libraries.h"
#include "query/occurrences.h"

namespace symdb {
namespace {

constexpr uint64_t kMostRows = 20'000;

}  // namespace

StatusOr<std::vector<Match>> LoadableExports(Catalog& catalog, const Filter& filter,
                                             std::string_view name, std::string_view version) {
  ASSIGN_OR_RETURN(Occurrences found, FindOccurrences(catalog, {{std::string(name)}}, Side::kExport,
                                                      filter, {.limit = kMostRows}));
  std::erase_if(found.matches, [version](const Match& match) {
    return match.kind == BinaryKind::kStatic ||
           (!version.empty() && !match.version.empty() && match.version != version);
  });
  return std::move(found.matches);
}

StatusOr<std::optional<ProviderHistory>> FindProviderHistory(const Case& at_hand,
                                                             std::span<const Loaded* const> scope,
                                                             const std::optional<Symbol>& symbol,
                                                             const std::string& version) {
  if (at_hand.catalog == nullptr) return std::nullopt;
  std::multimap<std::string, ArtifactPtr, std::less<>> by_stem;
  if (symbol) {
    ASSIGN_OR_RETURN(const std::vector<Match> matches,
                     LoadableExports(*at_hand.catalog, at_hand.SamePlatform(), symbol->name,
                                     symbol->attributes.version));
    for (const Match& match : matches) {
      if (version.empty() || match.version == version)
        by_stem.emplace(LibraryStem(match.path), match.artifact);
    }
  } else {
    ASSIGN_OR_RETURN(const LibraryResult found,
                     FindLibrary(*at_hand.catalog, version, Side::kExport, at_hand.SamePlatform(),
                                 {.limit = kMostRows}));
    for (const LibraryMatch& match : found.matches)
      by_stem.emplace(LibraryStem(match.path), match.artifact);
  }
  for (const Loaded* library : scope) {
    ProviderHistory history{library, at_hand.owners.Owner(library->real_path)};
    for (auto [one, end] = by_stem.equal_range(LibraryStem(library->real_path)); one != end;
         ++one) {
      if (history.owner == nullptr || SameProject(history.owner->info.name, one->second->name))
        history.builds.push_back(one->second);
    }
    const auto foreign = [&](const ArtifactPtr& build) {
      return history.owner != nullptr && build->ecosystem != history.owner->info.ecosystem;
    };
    if (!std::ranges::all_of(history.builds, foreign)) std::erase_if(history.builds, foreign);
    if (!history.builds.empty()) return history;
  }
  return std::nullopt;
}

StatusOr<ArtifactPtr> IdentifyBinary(const Case& at_hand, const Loaded& library,
                                     const InstalledPackage& owner) {
  ASSIGN_OR_RETURN(
      const Selection selection,
      at_hand.catalog->Select(db::MakePackageKey(owner.info.ecosystem, owner.info.name),
                              at_hand.SamePlatform()));
  const TableHash hash = library.file->ComputeTableHash();
  const std::string& build_id = library.binary().build_id;
  ArtifactPtr same_table;
  for (const uint32_t rank : selection.Ranks()) {
    const ArtifactPtr& artifact = selection.package->artifacts[rank];
    ASSIGN_OR_RETURN(const ArtifactContents contents,
                     at_hand.catalog->reader().ReadContents(selection.package->Ref(rank)));
    for (const Binary& binary : contents.binaries) {
      if (binary.table_hash != hash && (build_id.empty() || binary.build_id != build_id)) continue;
      // Several releases may have the same table.
      if (artifact->version == owner.info.version) return artifact;
      same_table = artifact;
    }
  }
  return same_table;
}

std::string BuildsPhrase(std::span<const ArtifactPtr> builds) {
  constexpr size_t kMostPackages = 3;
  std::map<std::pair<Ecosystem, std::string>, std::vector<std::string>> versions;
  for (const ArtifactPtr& build : builds)
    versions[{build->ecosystem, build->name}].push_back(build->version);
  std::vector<std::string> parts;
  parts.reserve(versions.size());
  for (const auto& [package, list] : versions)
    parts.push_back(
        Cat(package.second, " (", Name(package.first), ") ", VersionsPhrase(package.first, list)));
  if (parts.size() > kMostPackages) {
    parts.resize(kMostPackages);
    parts.emplace_back("and more");
  }
  return Join(parts, "; ");
}

}  // namespace symdb
