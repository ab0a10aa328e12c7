#include "judge/indexed.h"

#include <algorithm>
#include "core/abi/binding.h"
#include "core/records/home.h"

namespace symdb {

bool CanBindTo(const Match& match, std::string_view version) {
  const SymbolAttributes definition{match.traits, match.version};
  // A match does not say which of its library's versions is the oldest, so its own may be.
  const Definitions definitions{{&definition, 1}, {&match.version, 1}};
  return match.kind != BinaryKind::kStatic && Satisfies(definitions, version, Libc::kGlibc);
}

StatusOr<std::vector<Match>> LoadableExports(Index& index, const Filter& filter,
                                             const Symbol& symbol) {
  ASSIGN_OR_RETURN(Occurrences found,
                   index.Lookup({{std::string(symbol.name)}}, Side::kExport, filter));
  std::erase_if(found.matches,
                [&](const Match& match) { return !CanBindTo(match, symbol.attributes.version); });
  return std::move(found.matches);
}

StatusOr<std::vector<ArtifactPtr>> BuildsHolding(Index& index, const Filter& filter,
                                                 std::string_view name, std::string_view stem) {
  ASSIGN_OR_RETURN(const std::vector<LibraryMatch> matches, index.Libraries(name, filter));
  std::vector<ArtifactPtr> builds;
  for (const LibraryMatch& match : matches) {
    if (!match.vendored && !IsVendored(match.path) &&
        (stem.empty() || LibraryStem(match.path) == stem))
      builds.push_back(match.artifact);
  }
  return builds;
}

StatusOr<Binary> BinaryOf(Index& index, const Match& match) {
  ASSIGN_OR_RETURN(const ArtifactContents contents, index.Contents(*match.artifact));
  const auto binary = std::ranges::find(contents.binaries, match.path, &Binary::path);
  return binary != contents.binaries.end() ? *binary : Binary();
}

std::vector<ArtifactPtr> BuildsOf(std::span<const Match> matches) {
  std::vector<ArtifactPtr> builds;
  builds.reserve(matches.size());
  for (const Match& match : matches) builds.push_back(match.artifact);
  return builds;
}

}  // namespace symdb
