#include "judge/matrix/diff.h"

#include <algorithm>
#include <set>

#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/packaging/requirement.h"
#include "core/records/home.h"
#include "core/records/places.h"
#include "judge/abi/numpy.h"
#include "judge/environment/modules.h"
#include "judge/matrix/diff_importers.h"
#include "judge/matrix/exports.h"
#include "judge/matrix/provider_builds.h"
#include "judge/system.h"
#include "query/differing_exports.h"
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

std::string PlatformsOf(std::span<const ArtifactPtr> builds) {
  std::vector<std::string> names;
  for (const ArtifactPtr& build : builds) {
    for (const Platform platform : build->platforms) AddOnce(names, PlatformName(platform));
  }
  return names.empty() ? "none" : Join(names, " and ");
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

using matrix::Export;

// One of the two builds.
struct Compared {
  std::vector<ComparedBinary> unread;  // Until they are in `exports`.
  matrix::Exports exports;
  std::vector<Symlink> symlinks;
  std::map<std::string, std::string> dependencies;  // By path, for a library that is in one.
};

constexpr std::string_view kModuleEntry = "PyInit_";

bool IsLinkable(const Binary& binary) {
  const auto is_entry = [](const Symbol& symbol) { return symbol.name.starts_with(kModuleEntry); };
  return binary.kind == BinaryKind::kShared && !IsVendored(binary.path) &&
         std::ranges::none_of(binary.table->symbols(Side::kExport), is_entry);
}

bool HasFileCalled(const Compared& side, std::string_view name) {
  const auto is_it = [name](const auto& file) { return BaseName(file.path) == name; };
  return std::ranges::any_of(side.exports.binaries(), is_it) ||
         std::ranges::any_of(side.symlinks, is_it);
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

// By name and version.
std::vector<ExportChange> ExportsThat(const Compared& side, const auto& is_changed) {
  std::vector<std::tuple<std::string_view, std::string_view, const Binary*>> found;
  side.exports.ForEach([&](const Export& symbol, const Binary& library) {
    if (is_changed(symbol)) found.emplace_back(symbol.name, symbol.version, &library);
  });
  std::ranges::sort(found);
  std::vector<ExportChange> changes;
  changes.reserve(found.size());
  for (const auto& [name, version, library] : found)
    changes.push_back({std::string(name), std::string(version), library->path});
  return changes;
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
    ASSIGN_OR_RETURN(Compared before, List(old_view, old_side.file));
    // A library that the new one leaves to a dependency counts as its own.
    matrix::ProviderBuilds::Keys wanted;
    for (const auto& [name, position] : old_view.names) {
      if (!new_view.HoldsKey(LibraryKey(name))) wanted[result_.platform].insert(LibraryKey(name));
    }
    ASSIGN_OR_RETURN(
        matrix::ProviderBuilds builds,
        matrix::ProviderBuilds::Gather(index_, {new_view}, {old_view}, wanted, filter_.python));
    ASSIGN_OR_RETURN(Compared after, List(new_view, new_side.file));
    AddMovedLibraries(builds.judged()[0], wanted[result_.platform], after);
    ASSIGN_OR_RETURN(const uint64_t in_common,
                     ReadDifferingExports(index_, before.unread, after.unread, kModuleEntry));
    for (Compared* side : {&before, &after}) {
      for (ComparedBinary& one : side->unread) side->exports.Add(std::move(one.binary));
    }
    result_.breaks_numpy_abi = old_view.info().name == kNumpy && new_view.info().name == kNumpy &&
                               NumpyStepBreaks(old_view.info().version, new_view.info().version);
    result_.removed =
        ExportsThat(before, [&](const Export& symbol) { return !after.exports.Serves(symbol); });
    result_.added = ExportsThat(after, [&](const Export& symbol) {
      return !before.exports.Has(symbol) && !before.exports.Has({symbol.name});
    });
    RETURN_IF_ERROR(index_.CheckDeadline());
    result_.kept_count = in_common + before.exports.size() - result_.removed.size();
    for (ExportChange& change : result_.removed)
      change.harmless = !before.exports.IsStrong(change.name);
    ASSIGN_OR_RETURN(const std::set<std::string> imported,
                     FindImporters(index_, old_view, new_view, result_));
    const auto is_harmless = [&](std::string_view name) {
      return !before.exports.IsStrong(name) && !imported.contains(std::string(name));
    };
    for (ExportChange& change : result_.removed) change.harmless = is_harmless(change.name);
    RETURN_IF_ERROR(CompareLibraries(before, after, builds, is_harmless));
    result_.verdict = VerdictOf(result_);
    ASSIGN_OR_RETURN(result_.changed, PairRelatives(result_.removed, result_.added, page.capacity(),
                                                    [this] { return index_.CheckDeadline(); }));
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
    if (!best) {
      return Invalid(
          "the two have no builds with binaries for the same platform: the first is for ",
          PlatformsOf(olds), ", and the second for ", PlatformsOf(news));
    }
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

  StatusOr<Compared> List(const matrix::BuildView& view, const Artifact* file) {
    const ArtifactInfo& build = view.info();
    ASSIGN_OR_RETURN(ArtifactContents contents,
                     file != nullptr ? file->contents : index_.Contents(build));
    Compared side{.symlinks = std::move(contents.symlinks)};
    for (Binary& binary : contents.binaries) {
      if (Counts(binary.kind) && filter_.Allows(binary))
        side.unread.push_back({&build, std::move(binary)});
    }
    for (const matrix::Library& library : view.libraries) {
      if (library.artifact->sha256 != build.sha256) AddOfDependency(library, side);
    }
    return side;
  }

  void AddOfDependency(const matrix::Library& library, Compared& side) const {
    const auto is_it = [&](const ComparedBinary& one) {
      return one.binary.path == library.binary.path;
    };
    if (!Counts(library.binary.kind) || std::ranges::any_of(side.unread, is_it)) return;
    side.dependencies[library.binary.path] = library.artifact->name;
    side.unread.push_back({library.artifact.get(), library.binary});
  }

  // A dependency's Python module is none of those: torch has a _C, and so had torchvision.
  void AddMovedLibraries(const matrix::BuildView& with_dependencies,
                         const std::set<std::string>& keys, Compared& side) const {
    for (const matrix::Library& library : with_dependencies.libraries) {
      const std::string& path = library.binary.path;
      if (keys.contains(with_dependencies.KeyOf(path)) && !IsTagged(path))
        AddOfDependency(library, side);
    }
  }

  Status CompareLibraries(const Compared& olds, const Compared& news,
                          matrix::ProviderBuilds& builds,
                          const std::function<bool(std::string_view)>& is_harmless) {
    const std::span<const Binary> before = olds.exports.binaries();
    const std::span<const Binary> after = news.exports.binaries();
    std::map<std::string_view, uint64_t> lost;
    for (const ExportChange& change : result_.removed) ++lost[change.path];
    std::vector<const Binary*> unpaired;
    unpaired.reserve(after.size());
    for (const Binary& binary : after) unpaired.push_back(&binary);
    const auto folder = [](std::string_view path) {
      return BaseName(
          path.substr(0, path.size() - BaseName(path).size() - size_t{Contains(path, "/")}));
    };
    for (const Binary& was : before) {
      RETURN_IF_ERROR(index_.CheckDeadline());
      auto now = std::ranges::find(unpaired, was.path, &Binary::path);
      // Two libraries by themselves are taken for releases of one, whatever their files are called.
      if (result_.old_artifact->name.empty() && after.size() == 1) now = unpaired.begin();
      for (const bool same_folder : {true, false}) {
        if (now != unpaired.end()) break;
        now = std::ranges::find_if(unpaired, [&](const Binary* other) {
          return LibraryStem(other->path) == LibraryStem(was.path) &&
                 (!same_folder || folder(other->path) == folder(was.path)) &&
                 std::ranges::count(before, other->path, &Binary::path) == 0;
        });
      }
      LibraryChange change{.old_path = was.path,
                           .old_soname = was.soname,
                           .lost_exports = lost[was.path],
                           .is_linkable = IsLinkable(was)};
      if (now != unpaired.end()) {
        change.new_path = (*now)->path;
        change.new_soname = (*now)->soname;
        const std::vector<Export> gone = news.exports.LostBy(was, **now);
        change.lost_exports = gone.size();
        const bool is_in_dependency = news.dependencies.contains(change.new_path);
        if (is_in_dependency && !olds.dependencies.contains(was.path))
          change.dependency = news.dependencies.at(change.new_path);
        change.leaves_search_path =
            change.is_linkable && LeavesSearchPath(was, **now, builds.judged()[0]);
        change.loses_file = !is_in_dependency && !result_.old_artifact->name.empty() &&
                            !result_.new_artifact->name.empty() &&
                            HasFileCalled(olds, was.soname) && !HasFileCalled(news, was.soname);
        if (!IsVendored(was.path))
          change.breaking_exports =
              gone.size() - std::ranges::count_if(gone, is_harmless, &Export::name);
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
