#include "query/diff.h"

#include <algorithm>
#include <set>

#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/packaging/requirement.h"
#include "query/libraries.h"
#include "query/occurrences.h"
#include "query/pairing.h"
#include "query/tables.h"

namespace symdb {
namespace {

struct Build {
  std::shared_ptr<PackageView> package;
  uint32_t rank;

  const ArtifactInfo& info() const { return *package->artifacts[rank]; }
};

StatusOr<std::vector<Build>> BuildsOf(Catalog& catalog, const PackageSpec& spec, Filter filter) {
  filter.packages = {spec};
  std::vector<Build> builds;
  std::vector<std::string> versions;
  RETURN_IF_ERROR(catalog.ForEachPackage(filter, "", [&](const Selection& selection) {
    for (const uint32_t rank : selection.Ranks()) {
      const std::string& version =
          builds.emplace_back(Build{selection.package, rank}).info().version;
      AddOnce(versions, version);
    }
    return true;
  }));
  if (builds.empty())
    return Invalid("no indexed artifact matches ", spec.text,
                   "; `symdb list` shows what is indexed");
  if (versions.size() > 1)
    return Invalid(spec.text, " matches several versions (", Join(versions, ", "), "): name one");
  return builds;
}

// Higher for two builds that are more alike.
auto Likeness(const ArtifactInfo& a, const ArtifactInfo& b, Platform platform) {
  const auto python = [](const ArtifactInfo& info) {
    return info.tags.empty() ? "" : info.tags[0].substr(0, info.tags[0].find('-'));
  };
  return std::tuple(a.ecosystem == b.ecosystem, a.sha256 != b.sha256, platform == Platform(),
                    python(a) == python(b),
                    std::ranges::mismatch(a.build, b.build).in1 - a.build.begin());
}

using Export = std::pair<db::NameId, std::string>;  // With its version.

struct Exports {
  std::map<Export, std::string_view> paths;  // The first library that has each.
  std::map<std::string_view, std::vector<Export>> by_path;
  std::set<db::NameId> by_default;  // The names that an import without a version finds.
  ArtifactContents contents;
};

// How many of `exports` a program that links only `library` no longer gets.
uint64_t CountLost(std::span<const Export> exports, const Binary& library, const Exports& after) {
  std::vector<const Binary*> scope = {&library};
  std::set<Export> there;
  for (size_t next = 0; next < scope.size(); ++next) {
    for (const Binary& other : after.contents.binaries) {
      const auto names_it = [&](const std::string& name) {
        return name == other.soname ||
               FoldLibraryName(BaseName(name)) == FoldLibraryName(BaseName(other.path));
      };
      if (std::ranges::any_of(scope[next]->needed, names_it) &&
          std::ranges::count(scope, &other) == 0)
        scope.push_back(&other);
    }
    if (const auto own = after.by_path.find(scope[next]->path); own != after.by_path.end()) {
      for (const Export& symbol : own->second) {
        there.insert(symbol);
        if (after.by_default.contains(symbol.first)) there.emplace(symbol.first, "");
      }
    }
  }
  return std::ranges::count_if(exports,
                               [&](const Export& symbol) { return !there.contains(symbol); });
}

class Differ {
 public:
  Differ(Catalog& catalog, Filter filter) : catalog_(catalog), filter_(std::move(filter)) {}

  StatusOr<DiffResult> Run(const std::vector<Build>& olds, const std::vector<Build>& news,
                           const Page& page) {
    ASSIGN_OR_RETURN(const auto builds, Choose(olds, news));
    filter_.os = result_.platform.os;
    filter_.arch = result_.platform.arch;
    ASSIGN_OR_RETURN(const Exports before, Read(builds.first));
    ASSIGN_OR_RETURN(const Exports after, Read(builds.second));
    // A name that gains its first version still serves every importer.
    const auto kept = [](const Export& symbol, const Exports& other) {
      return other.paths.contains(symbol) ||
             (symbol.second.empty() && other.by_default.contains(symbol.first));
    };
    for (const auto& [symbol, path] : before.paths) {
      if (!kept(symbol, after)) RETURN_IF_ERROR(Add(symbol, path, result_.removed));
    }
    for (const auto& [symbol, path] : after.paths) {
      if (!before.paths.contains(symbol) && !before.paths.contains({symbol.first, ""})) {
        RETURN_IF_ERROR(Add(symbol, path, result_.added));
      }
    }
    result_.kept_count = before.paths.size() - result_.removed.size();
    for (auto* list : {&result_.removed, &result_.added}) {
      std::ranges::sort(*list, [](const auto& a, const auto& b) {
        return std::tie(a.name, a.version) < std::tie(b.name, b.version);
      });
    }
    RETURN_IF_ERROR(CompareLibraries(before, after));
    RETURN_IF_ERROR(FindImporters());
    result_.changed = PairRelatives(result_.removed, result_.added);
    for (auto [list, count] : {std::pair(&result_.removed, &result_.removed_count),
                               {&result_.added, &result_.added_count},
                               {&result_.changed, &result_.changed_count}}) {
      *count = list->size();
      list->resize(std::min<uint64_t>(*count, page.capacity()));
    }
    return std::move(result_);
  }

 private:
  StatusOr<std::pair<Build, Build>> Choose(const std::vector<Build>& olds,
                                           const std::vector<Build>& news) {
    std::optional<std::pair<Build, Build>> best;
    for (const Build& a : olds) {
      for (const Build& b : news) {
        for (const Platform platform :
             a.info().portable ? b.info().platforms : a.info().platforms) {
          if (!filter_.Allows(platform) ||
              (!b.info().portable && std::ranges::count(b.info().platforms, platform) == 0))
            continue;
          if (!best || Likeness(a.info(), b.info(), platform) >=
                           Likeness(best->first.info(), best->second.info(), result_.platform)) {
            best = {a, b};
            result_.platform = platform;
          }
        }
      }
    }
    if (!best) return Invalid("the two have no indexed builds with binaries for the same platform");
    result_.old_artifact = best->first.package->artifacts[best->first.rank];
    result_.new_artifact = best->second.package->artifacts[best->second.rank];
    result_.other_builds = olds.size() + news.size() - 2;
    return *best;
  }

  bool Counts(BinaryKind kind) const {
    return filter_.kind ? kind == filter_.kind : kind != BinaryKind::kStatic;
  }

  StatusOr<Exports> Read(const Build& build) {
    Exports exports;
    ASSIGN_OR_RETURN(exports.contents,
                     catalog_.reader().ReadContents(build.package->Ref(build.rank)));
    std::erase_if(exports.contents.binaries, [this](const Binary& binary) {
      return !Counts(binary.kind) || !filter_.Allows(binary);
    });
    Selection one{build.package, std::vector<bool>(build.package->artifacts.size())};
    one.chosen[build.rank] = true;
    ASSIGN_OR_RETURN(const std::vector<TableRef> tables, FindTables(catalog_, one, filter_));
    TableReader reader(catalog_, *build.package, Side::kExport);
    for (const TableRef& table : tables) {
      if (!Counts(table.placement->kind)) continue;
      ASSIGN_OR_RETURN(const std::vector<db::Entry> entries, reader.Entries(table));
      for (const auto& [name, attributes, bits] : entries) {
        if (attributes.traits.version_node) continue;
        exports.paths.try_emplace({name, std::string(attributes.version)}, table.placement->path);
        exports.by_path[table.placement->path].emplace_back(name, attributes.version);
        if (!attributes.traits.hidden_version) exports.by_default.insert(name);
      }
    }
    return exports;
  }

  Status Add(const Export& symbol, std::string_view path, std::vector<ExportChange>& list) {
    ASSIGN_OR_RETURN(const std::string_view name, catalog_.reader().ReadName(symbol.first));
    list.push_back({std::string(name), symbol.second, std::string(path)});
    return OkStatus();
  }

  Status CompareLibraries(const Exports& olds, const Exports& news) {
    const ArtifactContents& before = olds.contents;
    const ArtifactContents& after = news.contents;
    std::map<std::string_view, uint64_t> lost;
    for (const ExportChange& change : result_.removed) ++lost[change.path];
    std::vector<const Binary*> unpaired;
    unpaired.reserve(after.binaries.size());
    for (const Binary& binary : after.binaries) unpaired.push_back(&binary);
    const auto folder = [](std::string_view path) {
      return BaseName(
          path.substr(0, path.size() - BaseName(path).size() - size_t{Contains(path, "/")}));
    };
    for (const Binary& was : before.binaries) {
      auto now = std::ranges::find(unpaired, was.path, &Binary::path);
      for (const bool same_folder : {true, false}) {
        if (now != unpaired.end()) break;
        now = std::ranges::find_if(unpaired, [&](const Binary* other) {
          return LibraryStem(other->path) == LibraryStem(was.path) &&
                 (!same_folder || folder(other->path) == folder(was.path)) &&
                 std::ranges::count(before.binaries, other->path, &Binary::path) == 0;
        });
      }
      LibraryChange change{
          .old_path = was.path, .old_soname = was.soname, .lost_exports = lost[was.path]};
      if (now != unpaired.end()) {
        change.new_path = (*now)->path;
        change.new_soname = (*now)->soname;
        if (const auto had = olds.by_path.find(was.path); had != olds.by_path.end())
          change.lost_exports = CountLost(had->second, **now, news);
        unpaired.erase(now);
      } else {
        ASSIGN_OR_RETURN(change.dependency, DependencyWith(was, after));
      }
      if (change.new_path.empty() || change.old_soname != change.new_soname ||
          change.lost_exports > 0)
        result_.libraries.push_back(std::move(change));
    }
    for (const Binary* now : unpaired)
      result_.libraries.push_back({.new_path = now->path, .new_soname = now->soname});
    return OkStatus();
  }

  StatusOr<std::string> DependencyWith(const Binary& library, const ArtifactContents& after) {
    if (library.soname.empty()) return "";
    const Ecosystem ecosystem = result_.new_artifact->ecosystem;
    const Filter same{.ecosystem = ecosystem, .os = filter_.os, .arch = filter_.arch};
    ASSIGN_OR_RETURN(const LibraryResult providers,
                     FindLibrary(catalog_, library.soname, Side::kExport, same, {.limit = 0}));
    for (const Requirement& requirement : ParseRequirements(ecosystem, after.dependencies)) {
      for (const LibraryMatch& match : providers.matches) {
        if (match.artifact->name == requirement.name && requirement.Allows(*match.artifact))
          return requirement.name;
      }
    }
    return "";
  }

  Status FindImporters() {
    const Filter same{.os = filter_.os, .arch = filter_.arch};
    std::map<std::pair<Ecosystem, std::string>, DiffImporter> importers;
    for (const ExportChange& gone : result_.removed) {
      ASSIGN_OR_RETURN(const Occurrences found,
                       FindOccurrences(catalog_, {{gone.name}}, Side::kImport, same, {.limit = 0}));
      for (const Match& match : found.matches) {
        const ArtifactInfo& artifact = *match.artifact;
        // Under another version it is another library's symbol, and a weak import may stay unbound.
        if (artifact.name == result_.old_artifact->name ||
            artifact.name == result_.new_artifact->name ||
            (match.version != gone.version && !match.version.empty()) ||
            match.traits.binding == Binding::kWeak) {
          continue;
        }
        DiffImporter& importer = importers
                                     .try_emplace({artifact.ecosystem, artifact.name},
                                                  DiffImporter{artifact.ecosystem, artifact.name})
                                     .first->second;
        AddOnce(importer.versions, artifact.version);
        if (importer.symbols.empty() || importer.symbols.back() != gone.name)
          importer.symbols.push_back(gone.name);
      }
    }
    for (auto& [key, importer] : importers) {
      std::ranges::sort(importer.versions, [&key](const auto& a, const auto& b) {
        return CompareVersions(key.first, a, b) < 0;
      });
      result_.importers.push_back(std::move(importer));
    }
    return OkStatus();
  }

  Catalog& catalog_;
  Filter filter_;
  DiffResult result_;
};

}  // namespace

StatusOr<DiffResult> Diff(Catalog& catalog, const PackageSpec& old_spec,
                          const PackageSpec& new_spec, const Filter& filter, const Page& page) {
  ASSIGN_OR_RETURN(const std::vector<Build> olds, BuildsOf(catalog, old_spec, filter));
  ASSIGN_OR_RETURN(const std::vector<Build> news, BuildsOf(catalog, new_spec, filter));
  return Differ(catalog, filter).Run(olds, news, page);
}

}  // namespace symdb
