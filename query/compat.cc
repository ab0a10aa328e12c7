#include "query/compat.h"

#include <algorithm>

#include "query/compat_matrix.h"
#include "query/occurrences.h"
#include "query/relatives.h"

namespace symdb::compat {
namespace {

StatusOr<std::vector<Party>> PartiesOf(Catalog& catalog, const PackageSpec& spec, Filter filter,
                                       decltype(&ReadParties) read) {
  const std::string narrowed = Join(filter.Flags(), " ");
  filter.packages = {spec};
  ASSIGN_OR_RETURN(std::vector<Party> parties, read(catalog, filter));
  if (parties.empty())
    return Invalid("no indexed artifact with binaries matches ", spec.text,
                   narrowed.empty() ? "" : " and ", narrowed,
                   "; `symdb list` shows what is indexed");
  return parties;
}

// The builds that were asked for may lack a library or a name that the others have.
StatusOr<std::vector<Party>> Witnesses(Catalog& catalog, const CompatQuestion& question,
                                       const ArtifactInfo& build) {
  const PackageSpec& spec = question.provider;
  if (spec.version.empty() && spec.range.empty() && spec.file_name.empty() && spec.sha256.empty() &&
      !question.filter.python)
    return std::vector<Party>();
  return ReadParties(catalog, {.packages = {{.ecosystem = build.ecosystem, .name = build.name}},
                               .os = question.filter.os,
                               .arch = question.filter.arch});
}

// Lets through the packages that the provider's libraries are of.
Filter FilterOfProviders(std::span<const Party> providers) {
  const Platform first = providers[0].build.platform;
  Filter filter{.os = first.os, .arch = first.arch};
  for (const Party& party : providers) {
    if (party.build.platform != first) filter.arch.reset();
    for (const Library& library : party.libraries) {
      const std::string& name = library.package->ReleaseOf(0).name;
      if (std::ranges::count(filter.packages, name, &PackageSpec::name) == 0)
        filter.packages.push_back({.ecosystem = party.build.artifact->ecosystem, .name = name});
    }
  }
  return filter;
}

Status AddRelatives(Catalog& catalog, const Filter& filter, MissingSymbol& symbol) {
  constexpr size_t kMostRelatives = 3;
  symbol.explained = true;
  ASSIGN_OR_RETURN(std::vector<Relative> relatives, FindRelatives(catalog, symbol.name));
  for (size_t i = 0; i < relatives.size() && symbol.relatives.size() < kMostRelatives; ++i) {
    const auto same = [&](const Relative& other) {
      return other.comparison.changes == relatives[i].comparison.changes;
    };
    if (relatives[i].comparison.Only(Difference::kVariant) ||
        std::ranges::any_of(symbol.relatives, same))
      continue;
    ASSIGN_OR_RETURN(relatives[i].found,
                     FindOccurrences(catalog, {{relatives[i].name}}, Side::kExport, filter, {}));
    if (!relatives[i].found.matches.empty()) symbol.relatives.push_back(std::move(relatives[i]));
  }
  return OkStatus();
}

StatusOr<CompatResult> Answer(Catalog& catalog, const CompatQuestion& question) {
  ASSIGN_OR_RETURN(std::vector<Party> consumers,
                   question.file != nullptr
                       ? PartiesOfFile(*question.file, question.filter)
                       : PartiesOf(catalog, question.consumer, question.filter, ReadParties));
  ASSIGN_OR_RETURN(std::vector<Party> builds,
                   PartiesOf(catalog, question.provider, question.filter, ReadProviders));
  KeepPlatformsOf(consumers, builds);
  KeepPlatformsOf(builds, consumers);
  if (builds.empty()) return Invalid("the two have no builds for the same platform");
  ExportFinder finder(catalog);
  if (consumers.size() * builds.size() <= question.most_cells)
    RETURN_IF_ERROR(ReadImports(catalog, finder, consumers));
  ASSIGN_OR_RETURN(const std::vector<Party> witnesses,
                   Witnesses(catalog, question, *builds[0].build.artifact));
  ASSIGN_OR_RETURN(Providers providers,
                   Providers::For(catalog, finder, consumers, std::move(builds), witnesses));
  ASSIGN_OR_RETURN(CompatResult result,
                   FillMatrix(catalog, finder, consumers, providers, question.most_cells));
  const Filter filter = FilterOfProviders(providers.builds());
  for (size_t rank = 0;
       rank < result.missing.size() && (question.explained == 0 || rank < question.explained);
       ++rank)
    RETURN_IF_ERROR(AddRelatives(catalog, filter, result.missing[rank]));
  return result;
}

}  // namespace
}  // namespace symdb::compat

namespace symdb {

StatusOr<CompatResult> Compat(Catalog& catalog, const CompatQuestion& question) {
  return compat::Answer(catalog, question);
}

}  // namespace symdb
