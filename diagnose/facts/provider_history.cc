#include "diagnose/facts/provider_history.h"

#include <algorithm>
#include <map>

#include "core/records/home.h"
#include "judge/data/packages.h"
#include "judge/environment/modules.h"
#include "judge/indexed.h"

namespace symdb {
namespace {

struct Exporter {
  ArtifactPtr build;
  std::string file;
  bool copy = false;  // It says nothing of the library outside its own package.
};
using BuildsByStem = std::multimap<std::string, Exporter, std::less<>>;

bool IsForeignCopy(const Inspection& inspection, const Facts& facts, const Match& match) {
  if (IsVendored(match.path) || IsTagged(match.path)) return true;
  if (!IsPrivateLibrary(*match.artifact, match.path) || IsNamedAfter(match.name, match.path))
    return false;
  const Environment& environment = inspection.environment;
  if (environment.Find(match.artifact->ecosystem, match.artifact->name) != nullptr) return false;
  return !facts.consumer_package ||
         std::ranges::none_of(
             environment.RequirementsOf(*environment.Find(*facts.consumer_package)),
             [&](const Requirement& one) { return SameProject(one.name, match.artifact->name); });
}

StatusOr<BuildsByStem> FindExporters(const Inspection& inspection, Facts& facts) {
  BuildsByStem by_stem;
  const std::vector<Symbol> symbols = SymbolsOf(*facts.failure);
  const std::string_view version = VersionOf(*facts.failure);
  if (symbols.empty()) {
    ASSIGN_OR_RETURN(const std::vector<LibraryMatch> matches,
                     inspection.index.Libraries(version, inspection.SamePlatform()));
    for (const LibraryMatch& match : matches)
      by_stem.emplace(
          LibraryStem(match.path),
          Exporter{match.artifact, std::string(BaseName(match.path)), IsVendored(match.path)});
    return by_stem;
  }
  // Python's API is the same on every platform.
  const Filter filter = IsPythonApi(symbols[0].name) ? Filter() : inspection.SamePlatform();
  ASSIGN_OR_RETURN(const std::vector<Match> matches,
                   LoadableExports(inspection.index, filter, symbols[0]));
  for (const Match& match : matches) {
    const bool copy = IsForeignCopy(inspection, facts, match);
    if ((version.empty() || match.version == version) &&
        match.platform == inspection.environment.host.platform)
      by_stem.emplace(LibraryStem(match.path),
                      Exporter{match.artifact, std::string(BaseName(match.path)), copy});
    if (copy) continue;
    facts.exporters.builds.push_back(match.artifact);
    facts.exporters.library = BaseName(match.path);
  }
  return by_stem;
}

// Those of the owner's project, and of its own ecosystem if there are any.
ExportedBy BuildsOfLibrary(const BuildsByStem& by_stem, const Loaded& library,
                           const InstalledPackage* owner) {
  const std::string_view stem = LibraryStem(library.real_path);
  std::vector<Exporter> exporters;
  for (auto [one, end] = by_stem.equal_range(stem); one != end; ++one) {
    const Exporter& exporter = one->second;
    if (owner != nullptr ? SameProject(owner->info.name, exporter.build->name) : !exporter.copy)
      exporters.push_back(exporter);
  }
  const auto foreign = [owner](const Exporter& one) {
    return owner != nullptr && one.build->ecosystem != owner->info.ecosystem;
  };
  if (!std::ranges::all_of(exporters, foreign)) std::erase_if(exporters, foreign);
  ExportedBy found{.library = std::string(stem)};
  for (const Exporter& one : exporters) {
    found.builds.push_back(one.build);
    found.files.push_back(one.file);
  }
  if (!found.files.empty() &&
      std::ranges::count(found.files, found.files[0]) == std::ssize(found.files)) {
    found.library = found.files[0];
    found.files.clear();
  }
  return found;
}

bool IsForThisPython(const Inspection& inspection, const ArtifactInfo& build) {
  const std::optional<PythonVersion> python = inspection.environment.Describe().python;
  return !python || build.name == "python" || SupportsPython(build, python->major, python->minor);
}

// The indexed artifact that holds this very binary, by build id or table hash. Null if none of the
// package's does.
StatusOr<ArtifactPtr> IdentifyBinary(const Inspection& inspection, const Loaded& library,
                                     const ArtifactInfo& owner) {
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                   inspection.index.Builds(owner.ecosystem, owner.name, inspection.SamePlatform()));
  const TableHash hash = library.file->ComputeTableHash();
  const std::string& build_id = library.binary().build_id;
  const auto merit = [&](const ArtifactInfo& build) {
    return std::pair(build.version == owner.version, IsForThisPython(inspection, build));
  };
  ArtifactPtr same_table;
  for (const ArtifactPtr& build : builds) {
    ASSIGN_OR_RETURN(const ArtifactContents contents, inspection.index.Contents(*build));
    for (const Binary& binary : contents.binaries) {
      if (binary.table_hash != hash && (build_id.empty() || binary.build_id != build_id)) continue;
      // Several releases, and the builds for several Pythons, may have one table.
      if (same_table == nullptr || merit(*build) >= merit(*same_table)) same_table = build;
    }
  }
  return same_table;
}

Age AgeOf(const ArtifactInfo& installed, std::span<const ArtifactPtr> builds) {
  bool earlier = false;
  for (const ArtifactPtr& build : builds) {
    const int order = CompareVersions(build->ecosystem, PublicVersion(build->version),
                                      PublicVersion(installed.version));
    if (order == 0) return Age::kSameVersion;
    earlier = earlier || order < 0;
  }
  // A release that dropped it is too new, even if a later one has it again.
  return earlier ? Age::kNewer : Age::kOlder;
}

// Whether the library is still the file that a published build of its package installed.
bool IsAsPublished(const Inspection& inspection, const Loaded& library) {
  return std::ranges::any_of(inspection.owners.Claims(library.real_path), [&](const auto& claim) {
    return claim.package->published && !claim.file->sha256.empty() &&
           claim.file->sha256 == inspection.tree.Sha256(library.real_path);
  });
}

Status AddAge(const Inspection& inspection, const Loaded& library, const ArtifactInfo& owner,
              Facts& facts) {
  const std::vector<ArtifactPtr>& builds = facts.history->exporters.builds;
  ASSIGN_OR_RETURN(const ArtifactPtr same, IdentifyBinary(inspection, library, owner));
  const bool as_published = !same && IsAsPublished(inspection, library);
  if (!as_published) facts.identified = {same ? same->file_name : ""};
  const Age age = AgeOf(owner, builds);
  // Any other file has only its record's word for its version.
  const bool ordered = (same || as_published) && builds[0]->ecosystem == owner.ecosystem;
  const auto is_own = [&](const ArtifactPtr& build) { return IsForThisPython(inspection, *build); };
  if (std::ranges::none_of(builds, is_own)) {
    facts.other_python = {builds.back()->file_name};
  } else if (same && !is_own(same)) {
    facts.other_python = {same->file_name};
  }
  const bool proved = (ordered || age == Age::kSameVersion) && !facts.other_python;
  facts.age = {age, proved ? Basis::kFiles : Basis::kInferred};
  return OkStatus();
}

}  // namespace

StatusOr<const Loaded*> FindProviderHistory(const Inspection& inspection,
                                            std::span<const Loaded* const> suspects, Facts& facts) {
  ASSIGN_OR_RETURN(const BuildsByStem by_stem, FindExporters(inspection, facts));
  for (const Loaded* library : suspects) {
    const InstalledPackage* owner = inspection.owners.Owner(library->real_path);
    const ExportedBy exporters = BuildsOfLibrary(by_stem, *library, owner);
    facts.links_exporter |= LibraryStem(library->real_path) == LibraryStem(facts.exporters.library);
    if (exporters.builds.empty()) continue;
    facts.history = {{exporters}, Basis::kFiles};
    if (owner != nullptr) RETURN_IF_ERROR(AddAge(inspection, *library, owner->info, facts));
    return library;
  }
  return nullptr;
}

}  // namespace symdb
