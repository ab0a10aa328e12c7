#include "judge/matrix/diff.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/packaging/requirement.h"
#include "core/records/home.h"
#include "core/records/places.h"
#include "judge/abi/numpy.h"
#include "judge/matrix/diff_importers.h"
#include "judge/matrix/provider_builds.h"
#include "judge/system.h"
#include "query/pairing.h"

namespace symdb {
namespace {

StatusOr<std::vector<ArtifactPtr>> BuildsOfSide(Index& index, const DiffSide& side, Filter filter) {
  if (side.file != nullptr)
    return std::vector{std::make_shared<const ArtifactInfo>(side.file->info)};
  const PackageSpec& spec = side.spec;
  filter.packages = {spec};
  std::vector<ArtifactPtr> builds;
  std::vector<std::string> versions;
  if (Catalog* const catalog = index.catalog()) {
    RETURN_IF_ERROR(catalog->ForEachPackage(filter, "", [&](const Selection& selection) {
      for (const uint32_t rank : selection.Ranks()) {
        const ArtifactPtr& build = selection.package->artifacts[rank];
        AddOnce(versions, builds.emplace_back(build)->version);
      }
      return true;
    }));
  }
  if (builds.empty())
    return Invalid("no indexed artifact matches ", spec.text,
                   "; `symdb list --all` shows what is indexed");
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

using Export = std::pair<std::string_view, std::string_view>;  // With its version.

struct Exports {
  absl::flat_hash_map<Export, std::string_view> paths;  // The first library that has each.
  std::map<std::string_view, std::vector<Export>> by_path;
  absl::flat_hash_set<std::string_view>
      by_default;  // The names that an import without a version finds.
  absl::flat_hash_set<std::string_view> strong;     // The names that are not just weak C++ ones.
  ArtifactContents contents;                        // With the tables that hold the names above.
  Arena texts;                                      // The paths.
  std::map<std::string, std::string> dependencies;  // By path, for a library that is in one.
};

// Those of `exports` that a program that links only `library` no longer gets.
std::vector<Export> Lost(std::span<const Export> exports, const Binary& library,
                         const Exports& after) {
  std::vector<const Binary*> scope = {&library};
  absl::flat_hash_set<Export> there;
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
  std::vector<Export> lost;
  std::ranges::copy_if(exports, std::back_inserter(lost),
                       [&](const Export& symbol) { return !there.contains(symbol); });
  return lost;
}

bool IsLinkable(const Binary& binary) {
  const auto is_entry = [](const Symbol& symbol) { return symbol.name.starts_with("PyInit_"); };
  return binary.kind == BinaryKind::kShared && !IsVendored(binary.path) &&
         std::ranges::none_of(binary.table->symbols(Side::kExport), is_entry);
}

bool HasFileCalled(const ArtifactContents& contents, std::string_view name) {
  const auto is_it = [name](const auto& file) { return BaseName(file.path) == name; };
  return std::ranges::any_of(contents.binaries, is_it) ||
         std::ranges::any_of(contents.symlinks, is_it);
}

// Whoever found it through a search path no longer does.
bool LeavesSearchPath(const Binary& was, const Binary& now, const matrix::BuildView& after) {
  const std::string name(BaseName(was.soname.empty() ? was.path : was.soname));
  const auto found = after.names.find(name);
  if (!RulesOf(was.platform.os).KnowsSearchPaths() || after.info().name.empty() ||
      found == after.names.end())
    return false;
  // A build for another Python has its site-packages elsewhere, and so has its consumer.
  const auto folder = [](std::string_view path) {
    return DirName(path.substr(Contains(path, "site-packages/") ? path.find("site-packages/") : 0));
  };
  const bool is_still_there =
      after.files.contains(JoinPath(DirName(PlaceInPrefix(was.installed_path)), name));
  return folder(was.installed_path) != folder(now.installed_path) && !is_still_there &&
         !after.IsLoadedByImport(found->second);
}

DiffVerdict VerdictOf(const DiffResult& result) {
  if (result.new_artifact->unreadable_count > 0) return DiffVerdict::kUnknown;
  if (result.breaks_numpy_abi ||
      std::ranges::any_of(result.libraries, &LibraryChange::BreaksSoname))
    return DiffVerdict::kBreaks;
  if (result.old_artifact->unreadable_count > 0) return DiffVerdict::kUnknown;
  const bool rebuild = std::ranges::any_of(result.libraries, &LibraryChange::NeedsRebuild);
  // What a program or a module exports is an interface only if somebody takes it.
  if (!rebuild && !result.importers.empty()) return DiffVerdict::kBreaks;
  if (rebuild) return DiffVerdict::kRebuild;
  if (!result.unjudged.empty()) return DiffVerdict::kUnknown;
  return std::ranges::any_of(result.libraries, &LibraryChange::may_be_in_dependency)
             ? DiffVerdict::kUnknown
             : DiffVerdict::kCompatible;
}

class Differ {
 public:
  Differ(Index& index, Filter filter) : index_(index), filter_(std::move(filter)) {}

  StatusOr<DiffResult> Run(const DiffSide& old_side, const DiffSide& new_side, const Page& page) {
    ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> olds, BuildsOfSide(index_, old_side, filter_));
    ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> news, BuildsOfSide(index_, new_side, filter_));
    RETURN_IF_ERROR(Choose(olds, news));
    filter_.os = result_.platform.os;
    filter_.arch = result_.platform.arch;
    ASSIGN_OR_RETURN(const matrix::BuildView old_view,
                     ViewOfSide(result_.old_artifact, old_side.file));
    ASSIGN_OR_RETURN(const matrix::BuildView new_view,
                     ViewOfSide(result_.new_artifact, new_side.file));
    ASSIGN_OR_RETURN(const Exports before, Read(old_view, old_side.file));
    // A library that the new one leaves to a dependency counts as its own.
    matrix::ProviderBuilds::Keys wanted;
    for (const auto& [name, position] : old_view.names) {
      if (!new_view.HoldsKey(LibraryKey(name))) wanted[result_.platform].insert(LibraryKey(name));
    }
    ASSIGN_OR_RETURN(
        matrix::ProviderBuilds builds,
        matrix::ProviderBuilds::Gather(index_, {new_view}, {old_view}, wanted, filter_.python));
    ASSIGN_OR_RETURN(Exports after, Read(new_view, new_side.file));
    RETURN_IF_ERROR(AddMovedLibraries(builds.judged()[0], wanted[result_.platform], after));
    result_.breaks_numpy_abi = old_view.info().name == kNumpy && new_view.info().name == kNumpy &&
                               NumpyStepBreaks(old_view.info().version, new_view.info().version);
    // A name that gains its first version still serves every importer.
    const auto kept = [](const Export& symbol, const Exports& other) {
      return other.paths.contains(symbol) ||
             (symbol.second.empty() && other.by_default.contains(symbol.first));
    };
    for (const auto& [symbol, path] : before.paths) {
      if (!kept(symbol, after)) Add(symbol, path, result_.removed);
    }
    for (const auto& [symbol, path] : after.paths) {
      if (!before.paths.contains(symbol) && !before.paths.contains({symbol.first, ""})) {
        Add(symbol, path, result_.added);
      }
    }
    result_.kept_count = before.paths.size() - result_.removed.size();
    for (auto* list : {&result_.removed, &result_.added}) {
      std::ranges::sort(*list, [](const auto& a, const auto& b) {
        return std::tie(a.name, a.version) < std::tie(b.name, b.version);
      });
    }
    ASSIGN_OR_RETURN(const std::set<std::string> imported,
                     FindImporters(index_, old_view, new_view, result_));
    const auto is_harmless = [&](std::string_view name) {
      return !before.strong.contains(name) && !imported.contains(std::string(name));
    };
    for (ExportChange& change : result_.removed) change.harmless = is_harmless(change.name);
    RETURN_IF_ERROR(CompareLibraries(before, after, builds, is_harmless));
    result_.verdict = VerdictOf(result_);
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
  Status Choose(const std::vector<ArtifactPtr>& olds, const std::vector<ArtifactPtr>& news) {
    std::optional<std::pair<ArtifactPtr, ArtifactPtr>> best;
    for (const ArtifactPtr& a : olds) {
      for (const ArtifactPtr& b : news) {
        for (const Platform platform : a->portable ? b->platforms : a->platforms) {
          if (!filter_.Allows(platform) ||
              (!b->portable && std::ranges::count(b->platforms, platform) == 0))
            continue;
          if (!best || Likeness(*a, *b, platform) >=
                           Likeness(*best->first, *best->second, result_.platform)) {
            best = {a, b};
            result_.platform = platform;
          }
        }
      }
    }
    if (!best) return Invalid("the two have no builds with binaries for the same platform");
    result_.old_artifact = best->first;
    result_.new_artifact = best->second;
    result_.other_builds = olds.size() + news.size() - 2;
    return OkStatus();
  }

  bool Counts(BinaryKind kind) const {
    return filter_.kind ? kind == filter_.kind : kind != BinaryKind::kStatic;
  }

  StatusOr<matrix::BuildView> ViewOfSide(const ArtifactPtr& build, const Artifact* file) {
    matrix::BuildView view{{build, result_.platform}};
    if (file == nullptr) {
      ASSIGN_OR_RETURN(view, matrix::ReadBuild(index_, build, result_.platform));
    } else if (auto views = matrix::BuildsOfFile(*file, filter_); !views.empty()) {
      view = std::move(views[0]);
    } else {
      view.dependencies = file->contents.dependencies;
    }
    RETURN_IF_ERROR(matrix::AbsorbOwnParts(index_, view, filter_.python));
    return view;
  }

  Status AddBinary(const ArtifactInfo& build, Binary binary, Exports& exports) {
    if (binary.table == nullptr) {
      ASSIGN_OR_RETURN(SymbolTable table, index_.Table(build, binary));
      binary.table = std::make_shared<const SymbolTable>(std::move(table));
    }
    const std::string_view path = exports.texts.Copy(binary.path);
    for (const auto& [name, attributes] : binary.table->symbols(Side::kExport)) {
      if (attributes.traits.version_node) continue;
      exports.paths.try_emplace({name, attributes.version}, path);
      exports.by_path[path].emplace_back(name, attributes.version);
      if (!attributes.traits.hidden_version) exports.by_default.insert(name);
      if (attributes.traits.binding == Binding::kGlobal || !name.starts_with("_Z"))
        exports.strong.insert(name);
    }
    exports.contents.binaries.push_back(std::move(binary));
    return OkStatus();
  }

  StatusOr<Exports> Read(const matrix::BuildView& view, const Artifact* file) {
    const ArtifactInfo& build = view.info();
    Exports exports;
    ASSIGN_OR_RETURN(exports.contents, file != nullptr ? file->contents : index_.Contents(build));
    for (Binary& binary : std::exchange(exports.contents.binaries, {})) {
      if (Counts(binary.kind) && filter_.Allows(binary))
        RETURN_IF_ERROR(AddBinary(build, std::move(binary), exports));
    }
    for (const matrix::Library& library : view.libraries) {
      if (library.artifact->sha256 != build.sha256)
        RETURN_IF_ERROR(AddOfDependency(library, exports));
    }
    return exports;
  }

  Status AddOfDependency(const matrix::Library& library, Exports& exports) {
    const std::vector<Binary>& known = exports.contents.binaries;
    if (!Counts(library.binary.kind) ||
        std::ranges::count(known, library.binary.path, &Binary::path) > 0)
      return OkStatus();
    exports.dependencies[library.binary.path] = library.artifact->name;
    return AddBinary(*library.artifact, library.binary, exports);
  }

  Status AddMovedLibraries(const matrix::BuildView& with_dependencies,
                           const std::set<std::string>& keys, Exports& exports) {
    for (const matrix::Library& library : with_dependencies.libraries) {
      if (keys.contains(with_dependencies.KeyOf(library.binary.path)))
        RETURN_IF_ERROR(AddOfDependency(library, exports));
    }
    return OkStatus();
  }

  static void Add(const Export& symbol, std::string_view path, std::vector<ExportChange>& list) {
    list.push_back({std::string(symbol.first), std::string(symbol.second), std::string(path)});
  }

  Status CompareLibraries(const Exports& olds, const Exports& news, matrix::ProviderBuilds& builds,
                          const std::function<bool(std::string_view)>& is_harmless) {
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
      // Two libraries by themselves are taken for releases of one, whatever their files are called.
      if (result_.old_artifact->name.empty() && after.binaries.size() == 1) now = unpaired.begin();
      for (const bool same_folder : {true, false}) {
        if (now != unpaired.end()) break;
        now = std::ranges::find_if(unpaired, [&](const Binary* other) {
          return LibraryStem(other->path) == LibraryStem(was.path) &&
                 (!same_folder || folder(other->path) == folder(was.path)) &&
                 std::ranges::count(before.binaries, other->path, &Binary::path) == 0;
        });
      }
      LibraryChange change{.old_path = was.path,
                           .old_soname = was.soname,
                           .lost_exports = lost[was.path],
                           .is_linkable = IsLinkable(was)};
      if (now != unpaired.end()) {
        change.new_path = (*now)->path;
        change.new_soname = (*now)->soname;
        const auto had = olds.by_path.find(was.path);
        const std::vector<Export> gone =
            had == olds.by_path.end() ? std::vector<Export>() : Lost(had->second, **now, news);
        change.lost_exports = gone.size();
        const bool is_in_dependency = news.dependencies.contains(change.new_path);
        if (is_in_dependency && !olds.dependencies.contains(was.path))
          change.dependency = news.dependencies.at(change.new_path);
        change.leaves_search_path =
            change.is_linkable && LeavesSearchPath(was, **now, builds.judged()[0]);
        change.loses_file = !is_in_dependency && !result_.old_artifact->name.empty() &&
                            !result_.new_artifact->name.empty() &&
                            HasFileCalled(before, was.soname) && !HasFileCalled(after, was.soname);
        if (!IsVendored(was.path))
          change.breaking_exports =
              gone.size() - std::ranges::count_if(gone, is_harmless, &Export::first);
        unpaired.erase(now);
      } else if (change.is_linkable) {
        const std::string name(BaseName(was.soname.empty() ? was.path : was.soname));
        ASSIGN_OR_RETURN(const Verdict verdict,
                         builds.VerdictOnLacking(0, name, /*others_are_unseen=*/false));
        change.may_be_in_dependency = verdict == Verdict::kUnknown;
      }
      if (change.new_path.empty() || change.old_soname != change.new_soname ||
          change.lost_exports > 0 || change.loses_file || change.leaves_search_path ||
          !change.dependency.empty())
        result_.libraries.push_back(std::move(change));
    }
    for (const Binary* now : unpaired)
      result_.libraries.push_back({.new_path = now->path, .new_soname = now->soname});
    return OkStatus();
  }

  Index& index_;
  Filter filter_;
  DiffResult result_;
};

}  // namespace

StatusOr<DiffResult> Diff(Index& index, const DiffSide& before, const DiffSide& after,
                          const Filter& filter, const Page& page) {
  return Differ(index, filter).Run(before, after, page);
}

}  // namespace symdb
