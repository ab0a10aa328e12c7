#include "query/libraries.h"

#include <algorithm>
#include <deque>
#include <set>

#include "core/records/library_roles.h"
#include "db/candidates.h"
#include "query/hit.h"
#include "query/pager.h"

namespace symdb {
namespace {

// Follows links within the artifact. Gives the last path, and whether a binary is there.
std::pair<std::string, bool> Follow(const ArtifactContents& contents, const Symlink& start) {
  constexpr int kMostLinks = 40;
  std::string path = LinkTarget(start);
  for (int i = 0; i < kMostLinks; ++i) {
    const auto link = std::ranges::find(contents.symlinks, path, &Symlink::path);
    if (link == contents.symlinks.end()) break;
    path = LinkTarget(*link);
  }
  return {path, std::ranges::count(contents.binaries, path, &Binary::path) > 0};
}

class LibraryFinder {
 public:
  LibraryFinder(Catalog& catalog, std::string_view name, Side side, const Filter& filter,
                ContentsCache* cache)
      : catalog_(catalog), cache_(cache), filter_(filter), result_{side, std::string(name)} {}

  StatusOr<LibraryResult> Run(const Page& page, bool with_targets) {
    ASSIGN_OR_RETURN(Pager pager, Pager::Start(page));
    const std::string key = LibraryKey(result_.name);
    for (db::PackageKey from = pager.first_package();;) {
      ASSIGN_OR_RETURN(const auto package,
                       db::NextLibraryPackage(catalog_.reader(), result_.side, key, from));
      if (!package || !pager.WantsMore(4)) break;
      ASSIGN_OR_RETURN(const Selection selection, catalog_.Select(*package, filter_));
      RETURN_IF_ERROR(AddPackage(selection, key, pager));
      from = *package + '\1';
    }
    result_.paging = pager.paging();
    if (result_.paging.total == 0)
      result_.other_names.assign(other_names_.begin(), other_names_.end());
    if (with_targets) RETURN_IF_ERROR(FindTargets());
    ASSIGN_OR_RETURN(result_.searched, catalog_.Describe(filter_));
    return std::move(result_);
  }

 private:
  // auditwheel names its copy after the real file, which has more numbers than the SONAME.
  bool IsVendoredCopy(std::string_view name) const {
    const std::string plain = WithoutVendorHash(name);
    return plain != name &&
           Cat(FoldLibraryName(plain), '.').starts_with(FoldLibraryName(result_.name) + '.');
  }

  Status AddPackage(const Selection& selection, const std::string& key, Pager& pager) {
    const PackageView& package = *selection.package;
    std::vector<std::pair<uint32_t, LibraryMatch>> rows;
    for (const uint32_t rank : selection.Ranks()) {
      ContentsCache for_one(catalog_);
      ASSIGN_OR_RETURN(const auto read,
                       (cache_ != nullptr ? *cache_ : for_one).Read(package.Ref(rank)));
      const ArtifactContents& contents = *read;
      const ArtifactPtr& artifact = package.artifacts[rank];
      ForEachLibraryName(contents, [&](const LibraryName& one) {
        if (one.side != result_.side || LibraryKey(one.name) != key) return;
        if (one.binary == nullptr && artifact->platforms.empty()) return;
        LibraryMatch match{artifact,
                           one.binary != nullptr ? one.binary->platform : artifact->platforms[0]};
        if (one.binary != nullptr) match.kind = one.binary->kind;
        if (!filter_.Allows(match.platform) || !filter_.Allows(match.kind)) return;
        const bool same = FoldLibraryName(one.name) == FoldLibraryName(result_.name);
        // delocate keeps a copy's name, and marks it by its folder.
        match.vendored = same ? one.side == Side::kExport && one.binary != nullptr &&
                                    Contains(one.binary->path, ".dylibs/")
                              : IsVendoredCopy(one.name);
        if (!same && !match.vendored) {
          if (one.role == NameRole::kSoname || one.role == NameRole::kNeeded)
            other_names_.emplace(one.name);
          return;
        }
        match.path = one.binary != nullptr ? one.binary->path : one.link->path;
        match.name = one.name;
        match.role = one.role;
        match.library = one.library;
        if (one.link != nullptr) {
          const auto [target, inside] = Follow(contents, *one.link);
          match.target = target;
          match.outside = !inside;
        }
        rows.emplace_back(rank, std::move(match));
      });
    }
    const Pager::Slice slice = pager.Take(package.key, rows.size());
    if (slice.empty()) return OkStatus();
    std::deque<db::Placement> placements;
    std::vector<Hit> hits;
    for (const auto& [rank, match] : rows) {
      placements.push_back({rank, match.kind, match.path});
      hits.push_back({0, rank, &placements.back(), {}, match.platform});
    }
    SummarizeHits(selection, hits, result_.side, filter_, result_.availability);
    for (uint64_t i = slice.begin; i < slice.end; ++i)
      result_.matches.push_back(std::move(rows[i].second));
    return OkStatus();
  }

  // A conda package's link may lead into another package.
  Status FindTargets() {
    std::map<std::pair<std::string, Platform>, std::vector<std::string>> known;
    for (LibraryMatch& match : result_.matches) {
      if (!match.outside) continue;
      const auto [packages, first] = known.try_emplace({match.target, match.platform});
      if (first) {
        const Filter same{.ecosystem = match.artifact->ecosystem,
                          .os = match.platform.os,
                          .arch = match.platform.arch};
        ASSIGN_OR_RETURN(
            const LibraryResult holders,
            LibraryFinder(catalog_, BaseName(match.target), Side::kExport, same, cache_)
                .Run({.limit = 0}, false));
        for (const LibraryMatch& holder : holders.matches) {
          if (holder.path == match.target &&
              std::ranges::count(packages->second, holder.artifact->name) == 0) {
            packages->second.push_back(holder.artifact->name);
          }
        }
      }
      match.target_packages = packages->second;
    }
    return OkStatus();
  }

  Catalog& catalog_;
  ContentsCache* cache_;
  const Filter& filter_;
  LibraryResult result_;
  std::set<std::string> other_names_;
};

}  // namespace

StatusOr<LibraryResult> FindLibrary(Catalog& catalog, std::string_view name, Side side,
                                    const Filter& filter, const Page& page, ContentsCache* cache) {
  ConsumeWhile(name = Trim(name), [](char c) { return c == '`' || c == '\'' || c == '"'; });
  name = BaseName(name.substr(0, name.find_last_not_of("'\"`:,") + 1));
  name.remove_prefix(name.rfind('\\') + 1);
  if (name.empty()) return Invalid("the name is empty");
  return LibraryFinder(catalog, name, side, filter, cache).Run(page, true);
}

}  // namespace symdb
