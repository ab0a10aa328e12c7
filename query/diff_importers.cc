#include "query/diff_importers.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/packaging/requirement.h"
#include "core/records/library_roles.h"
#include "query/occurrences.h"
#include "query/stored_index.h"

namespace symdb {
namespace {

struct Relation {
  bool links = false;
  bool requires_it = false;
  bool allows = true;
};

std::set<std::string> LibraryNames(const ArtifactContents& contents, Side side) {
  std::set<std::string> names;
  ForEachLibraryName(contents, [&](const LibraryName& one) {
    if (one.side == side && one.role != NameRole::kVersionNode)
      names.insert(FoldLibraryName(one.name));
  });
  return names;
}

Relation RelationOf(const ArtifactContents& importer, const std::set<std::string>& libraries,
                    const ArtifactInfo& release) {
  const std::set<std::string> own = LibraryNames(importer, Side::kExport);
  Relation relation;
  for (const std::string& name : LibraryNames(importer, Side::kImport))
    relation.links = relation.links || (libraries.contains(name) && !own.contains(name));
  for (const Requirement& one : ParseRequirements(release.ecosystem, importer.dependencies)) {
    if (one.name != release.name) continue;
    relation.requires_it = true;
    relation.allows = relation.allows && (!one.marker.empty() || one.Allows(release));
  }
  return relation;
}

// Under another version it is another library's symbol, and a weak import may stay unbound.
bool MayTake(const Match& match, const ExportChange& gone, const DiffResult& result) {
  const ArtifactInfo& build = *match.artifact;
  const ArtifactInfo& provider = *result.old_artifact;
  return build.name != provider.name && build.name != result.new_artifact->name &&
         (provider.name.empty() || build.ecosystem == provider.ecosystem) &&
         (match.version == gone.version || match.version.empty()) &&
         match.traits.binding != Binding::kWeak;
}

}  // namespace

StatusOr<std::set<std::string>> FindImporters(Catalog& catalog,
                                              const ArtifactContents& old_contents,
                                              DiffResult& result) {
  const Filter same{.os = result.platform.os, .arch = result.platform.arch};
  const std::set<std::string> libraries = LibraryNames(old_contents, Side::kExport);
  std::map<std::string, Relation> relations;  // By hash.
  std::map<std::pair<Ecosystem, std::string>, DiffImporter> importers;
  std::set<std::string> taken;
  std::set<std::string_view> under_another_version;
  for (const ExportChange& added : result.added) under_another_version.insert(added.name);
  for (const ExportChange& gone : result.removed) {
    ASSIGN_OR_RETURN(const Occurrences found,
                     FindOccurrences(catalog, {{gone.name}}, Side::kImport, same, {.limit = 0}));
    const bool of_program =
        std::ranges::find(old_contents.binaries, gone.path, &Binary::path)->kind ==
        BinaryKind::kExecutable;
    for (const Match& match : found.matches) {
      if (!MayTake(match, gone, result) ||
          (match.version.empty() && under_another_version.contains(gone.name)))
        continue;
      const ArtifactInfo& build = *match.artifact;
      if (!relations.contains(build.sha256)) {
        ASSIGN_OR_RETURN(const ArtifactContents contents, StoredIndex(catalog).Contents(build));
        relations[build.sha256] = RelationOf(contents, libraries, *result.new_artifact);
      }
      const Relation& relation = relations[build.sha256];
      // A plug-in takes its program's names without linking it.
      if (!relation.links && !(of_program && relation.requires_it)) continue;
      taken.insert(gone.name);
      if (!relation.allows) continue;
      DiffImporter& importer =
          importers
              .try_emplace({build.ecosystem, build.name}, DiffImporter{build.ecosystem, build.name})
              .first->second;
      AddOnce(importer.versions, build.version);
      if (importer.symbols.empty() || importer.symbols.back() != gone.name)
        importer.symbols.push_back(gone.name);
    }
  }
  for (auto& [key, importer] : importers) {
    std::ranges::sort(importer.versions, [&key](const auto& a, const auto& b) {
      return CompareVersions(key.first, a, b) < 0;
    });
    result.importers.push_back(std::move(importer));
  }
  return taken;
}

}  // namespace symdb
