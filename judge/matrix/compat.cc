#include "judge/matrix/compat.h"

#include <algorithm>
#include "judge/data/packages.h"
#include "judge/matrix/matrix.h"
#include "judge/requirements.h"

namespace symdb {
namespace {

using matrix::BuildView;

StatusOr<std::vector<BuildView>> BuildsNamed(Index& index, const PackageSpec& spec, Filter filter,
                                             decltype(&matrix::ReadBuilds) read) {
  const std::string narrowed = Join(filter.Flags(), " ");
  filter.packages = {spec};
  ASSIGN_OR_RETURN(std::vector<BuildView> views, read(index, filter));
  if (views.empty())
    return Invalid("no indexed artifact with binaries matches ", spec.text,
                   narrowed.empty() ? "" : " and ", narrowed,
                   "; `symdb list --all` shows what is indexed");
  return views;
}

// Lets through the provider, and the packages that are released along with it.
Filter FilterOfProviders(std::span<const BuildView> providers) {
  const Platform first = providers[0].build.platform;
  Filter filter{.os = first.os, .arch = first.arch};
  const auto add = [&filter](Ecosystem ecosystem, const std::string& name) {
    if (std::ranges::count(filter.packages, name, &PackageSpec::name) == 0)
      filter.packages.push_back({.ecosystem = ecosystem, .name = name});
  };
  for (const BuildView& view : providers) {
    const ArtifactInfo& info = view.info();
    if (view.build.platform != first) filter.arch.reset();
    add(info.ecosystem, info.name);
    for (const std::string& text : view.dependencies) {
      const std::optional<Requirement> part = Contains(text, PublicVersion(info.version))
                                                  ? Requirement::Parse(info.ecosystem, text)
                                                  : std::nullopt;
      if (part && part->IsPinnedTo(info.version)) add(info.ecosystem, part->name);
    }
  }
  return filter;
}

// By a requirement, or as a plug-in that declares none.
bool DependsOn(std::span<const BuildView> builds, const std::string& package) {
  const auto is_of_it = [&package](const std::string& need) {
    return SameProject(HostPackageOf(need), package);
  };
  return std::ranges::any_of(builds, [&](const BuildView& view) {
    const DeclaredRange range(view.info().ecosystem, view.dependencies, view.build.platform,
                              package);
    return !range.For(PythonsOf(view.info(), std::nullopt)).empty() ||
           std::ranges::any_of(view.libraries, [&](const matrix::Library& library) {
             return std::ranges::any_of(library.binary.needed, is_of_it);
           });
  });
}

// The other way round, two packages that bundle the same library would seem to work together.
Status CheckOrder(const matrix::MatrixQuestion& asked) {
  const std::string& consumer = asked.consumers[0].info().name;
  const std::string& provider = asked.providers[0].info().name;
  if (consumer.empty() || DependsOn(asked.consumers, provider) ||
      !DependsOn(asked.providers, consumer))
    return OkStatus();
  return Invalid(provider, " depends on ", consumer, ", and not the other way round: name ",
                 provider, " first");
}

Status AddRelativesOf(MissingSymbol& symbol, Index& index, const Filter& filter) {
  constexpr size_t kMostRelatives = 3;
  symbol.explained = true;
  const Subject subject{.reading = {.text = symbol.name, .cleaned = symbol.name},
                        .spec = {{symbol.name}}};
  ASSIGN_OR_RETURN(std::vector<Relative> relatives, index.Relatives(subject, /*damaged=*/false));
  for (Relative& relative : relatives) {
    if (symbol.relatives.size() == kMostRelatives) break;
    const auto same = [&relative](const Relative& other) {
      return other.comparison.changes == relative.comparison.changes;
    };
    if (relative.comparison.Only(Difference::kVariant) ||
        std::ranges::any_of(symbol.relatives, same))
      continue;
    ASSIGN_OR_RETURN(relative.found, index.Lookup({{relative.name}}, Side::kExport, filter));
    if (!relative.found.matches.empty()) symbol.relatives.push_back(std::move(relative));
  }
  return OkStatus();
}

}  // namespace

StatusOr<CompatResult> Compat(Index& index, const CompatQuestion& question) {
  matrix::MatrixQuestion asked{
      .python = question.filter.python, .asks_made_for = true, .most_cells = question.most_cells};
  ASSIGN_OR_RETURN(asked.consumers, question.file != nullptr
                                        ? matrix::BuildsOfFile(*question.file, question.filter)
                                        : BuildsNamed(index, question.consumer, question.filter,
                                                      matrix::ReadConsumers));
  ASSIGN_OR_RETURN(asked.providers,
                   BuildsNamed(index, question.provider, question.filter, matrix::ReadBuilds));
  matrix::KeepPlatformsOf(asked.consumers, asked.providers);
  matrix::KeepPlatformsOf(asked.providers, asked.consumers);
  if (asked.providers.empty()) return Invalid("the two have no builds for the same platform");
  if (question.checks_order) RETURN_IF_ERROR(CheckOrder(asked));

  const PackageSpec& spec = question.provider;
  const bool has_all = spec.version.empty() && spec.range.empty() && spec.file_name.empty() &&
                       spec.sha256.empty() && !question.filter.python;
  if (!has_all) {
    ASSIGN_OR_RETURN(asked.other_providers,
                     matrix::AllBuildsOf(index, asked.providers[0].info(), question.filter));
  }
  const Filter of_providers = FilterOfProviders(asked.providers);
  ASSIGN_OR_RETURN(CompatResult result, matrix::FillMatrix(index, std::move(asked)));
  for (size_t rank = 0;
       rank < result.missing.size() && (question.explained == 0 || rank < question.explained);
       ++rank)
    RETURN_IF_ERROR(AddRelativesOf(result.missing[rank], index, of_providers));
  return result;
}

}  // namespace symdb
