#include "judge/matrix/diff_importers.h"

#include <algorithm>
#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "judge/matrix/dependants.h"
#include "judge/matrix/matrix.h"
#include "judge/requirements.h"
#include "judge/system.h"

namespace symdb {
namespace {

struct Suspects {
  std::set<matrix::PackageName> packages;
  std::set<std::string> takers_of_weak;  // The hashes of builds that import a removed weak name.
};

// A plug-in takes its program's names without linking it, so it is found by those names.
StatusOr<Suspects> WhoMayMiss(Index& index, const std::set<std::string>& names,
                              const DiffResult& result) {
  const ArtifactInfo& provider = *result.old_artifact;
  Suspects suspects;
  std::set<matrix::PackageName>& packages = suspects.packages;
  ASSIGN_OR_RETURN(packages, matrix::PackagesThatMayLink(index, provider, names));
  const Filter same{
      .ecosystem = provider.name.empty() ? std::nullopt : std::optional(provider.ecosystem),
      .os = result.platform.os,
      .arch = result.platform.arch};
  for (const ExportChange& gone : result.removed) {
    ASSIGN_OR_RETURN(const Occurrences found, index.Lookup({{gone.name}}, Side::kImport, same));
    for (const Match& match : found.matches) {
      packages.emplace(match.artifact->ecosystem, NormalizeName(match.artifact->name));
      if (gone.harmless) suspects.takers_of_weak.insert(match.artifact->sha256);
    }
  }
  for (const ArtifactPtr& own : {result.old_artifact, result.new_artifact})
    packages.erase({own->ecosystem, NormalizeName(own->name)});
  return suspects;
}

bool RulesOut(const matrix::BuildView& consumer, const ArtifactInfo& provider) {
  const ArtifactInfo& info = consumer.info();
  if (provider.name.empty() || provider.ecosystem != info.ecosystem) return false;
  const DeclaredRange range(info.ecosystem, consumer.dependencies, consumer.build.platform,
                            provider.name);
  return range.Allows(provider, PythonsOf(info, std::nullopt)) == false;
}

// By linking it, or as a plug-in. Thousands of others import some template that it happened to
// have.
bool MayTakeFrom(const matrix::BuildView& consumer, const ArtifactInfo& provider,
                 const std::set<std::string>& names) {
  const ArtifactInfo& info = consumer.info();
  const DeclaredRange range(info.ecosystem, consumer.dependencies, consumer.build.platform,
                            provider.name);
  return matrix::Links(consumer, provider, names) ||
         !range.For(PythonsOf(info, std::nullopt)).empty();
}

// Each of its libraries, with each library of another package that this links.
std::set<std::pair<std::string, std::string>> OutsideLinksOf(const matrix::BuildView& build) {
  std::set<std::pair<std::string, std::string>> links;
  for (const matrix::Library& library : build.libraries) {
    for (const std::string& name : library.binary.needed) {
      const bool is_outside = !build.HoldsKey(LibraryKey(name)) &&
                              !IsOfSystem(KindOfLibrary(build.build.platform.os, name));
      if (is_outside) links.emplace(LibraryKey(BaseName(library.binary.path)), LibraryKey(name));
    }
  }
  return links;
}

// A consumer may have got names from such a library without linking it.
bool DropsOutsideLink(const matrix::BuildView& before, const matrix::BuildView& after) {
  const std::set<std::pair<std::string, std::string>> kept = OutsideLinksOf(after);
  return std::ranges::any_of(OutsideLinksOf(before), [&](const auto& link) {
    return after.HoldsKey(link.first) && !kept.contains(link);
  });
}

// What the second cell misses, and the first does not.
DiffImporter NewlyMissed(const CompatResult& judged, const CompatCell& before,
                         const CompatCell& after) {
  DiffImporter missed{.refuses_numpy = after.numpy && !before.numpy};
  for (const uint32_t position : after.symbols) {
    if (!std::ranges::binary_search(before.symbols, position))
      missed.symbols.push_back(judged.missing[position].name);
  }
  std::ranges::copy_if(after.libraries, std::back_inserter(missed.libraries),
                       [&before](const std::string& name) {
                         return std::ranges::count(before.libraries, name) == 0;
                       });
  return missed;
}

void AddImporter(const ArtifactInfo& build, const DiffImporter& missed, DiffResult& result) {
  std::vector<DiffImporter>& importers = result.importers;
  if (importers.empty() || importers.back().package != build.name ||
      importers.back().ecosystem != build.ecosystem)
    importers.push_back({build.ecosystem, build.name});
  DiffImporter& importer = importers.back();
  AddOnce(importer.versions, build.version);
  importer.symbols.insert(importer.symbols.end(), missed.symbols.begin(), missed.symbols.end());
  std::ranges::sort(importer.symbols);
  importer.symbols.erase(std::unique(importer.symbols.begin(), importer.symbols.end()),
                         importer.symbols.end());
  for (const std::string& library : missed.libraries) AddOnce(importer.libraries, library);
  importer.refuses_numpy = importer.refuses_numpy || missed.refuses_numpy;
}

}  // namespace

StatusOr<std::set<std::string>> FindImporters(Index& index, const matrix::BuildView& before,
                                              const matrix::BuildView& after, DiffResult& result) {
  const std::set<std::string> names = matrix::LinkableNames({&before, 1});
  ASSIGN_OR_RETURN(const Suspects suspects, WhoMayMiss(index, names, result));
  std::vector<matrix::BuildView> consumers;
  for (const auto& [ecosystem, name] : suspects.packages) {
    ASSIGN_OR_RETURN(
        std::vector<matrix::BuildView> views,
        matrix::ReadConsumers(index, {.packages = {{.ecosystem = ecosystem, .name = name}},
                                      .os = result.platform.os,
                                      .arch = result.platform.arch}));
    // A build for a distant release misses thousands of names, and nothing follows from that.
    std::erase_if(views, [&](const matrix::BuildView& view) {
      if (!MayTakeFrom(view, before.info(), names)) return true;
      return RulesOut(view, after.info()) && RulesOut(view, before.info()) &&
             !suspects.takers_of_weak.contains(view.info().sha256);
    });
    std::ranges::move(views, std::back_inserter(consumers));
  }
  std::set<std::string> taken;
  if (consumers.empty()) return taken;
  ASSIGN_OR_RETURN(
      const CompatResult judged,
      matrix::FillMatrix(index, {.consumers = consumers,
                                 .providers = {after, before},
                                 .compares_providers = !DropsOutsideLink(before, after)}));
  for (size_t row = 0; row < consumers.size(); ++row) {
    const CompatCell& cell = judged.At(row, 0);
    const DiffImporter missed = NewlyMissed(judged, judged.At(row, 1), cell);
    taken.insert(missed.symbols.begin(), missed.symbols.end());
    const bool misses_more =
        !missed.symbols.empty() || !missed.libraries.empty() || missed.refuses_numpy;
    if (cell.allowed == false || !misses_more) continue;
    if (cell.state != CompatCell::State::kFails) {
      AddOnce(result.unjudged, consumers[row].info().name);
      continue;
    }
    const bool is_undeclared = !cell.allowed && !after.info().name.empty();
    ASSIGN_OR_RETURN(const bool has_other_source,
                     is_undeclared ? matrix::HasOtherSource(index, consumers[row], after.info(),
                                                            names, std::nullopt)
                                   : false);
    if (!has_other_source) AddImporter(consumers[row].info(), missed, result);
  }
  return taken;
}

}  // namespace symdb
