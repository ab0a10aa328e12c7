#include "diagnose/facts/text_closeness.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "core/abi/signature.h"
#include "core/records/home.h"
#include "diagnose/facts/text_clues.h"
#include "judge/data/packages.h"
#include "judge/indexed.h"

namespace symdb {

bool Closeness::IsShown(const Match& match) const {
  const auto is_its_folder = [&match](const std::string& folder) {
    // torch_scatter speaks of torch.
    return SameProject(folder, match.artifact->name) ||
           folder.starts_with(PackageOfPath("site-packages/" + match.path));
  };
  return IsPrivateLibrary(*match.artifact, match.path) &&
         std::ranges::any_of(clues_.folders, is_its_folder);
}

StatusOr<bool> Closeness::OthersImportFrom(const Match& match) {
  if (!importers_needs_) {
    importers_needs_.emplace();
    for (size_t i = 0; i < importers_.size(); ++i) {
      const std::string& package = importers_[i].artifact->name;
      // The last of each package, which is its newest, stands for it.
      if (i + 1 < importers_.size() && importers_[i + 1].artifact->name == package) continue;
      ASSIGN_OR_RETURN(const Binary binary, BinaryOf(index_, importers_[i]));
      for (const std::string& name : binary.needed)
        importers_needs_->emplace(LibraryStem(name), package);
    }
  }
  const std::string stem(LibraryStem(match.path));
  for (auto one = importers_needs_->lower_bound({stem, ""});
       one != importers_needs_->end() && one->first == stem; ++one) {
    if (!SameProject(one->second, match.artifact->name)) return true;
  }
  return false;
}

StatusOr<Distance> Closeness::Of(const Match& match) {
  const auto is_it = [stem = LibraryStem(match.path)](std::string_view name) {
    return LibraryStem(name) == stem;
  };
  if (std::ranges::any_of(needs_, is_it) || is_it(error_.library) || is_it(error_.provider) ||
      std::ranges::any_of(clues_.resolutions, is_it, &Clues::Resolution::name))
    return Distance::kNeeded;
  if (IsNamedAfter(match.name, match.path)) return Distance::kNamed;
  if (IsShown(match) || FindListed(clues_, match.artifact->name) != nullptr)
    return Distance::kRelated;
  ASSIGN_OR_RETURN(const bool imported, OthersImportFrom(match));
  return imported ? Distance::kRelated : Distance::kNone;
}

// The symbol's namespace is that of a fair share of the library, as at:: is of libtorch_cpu.
StatusOr<bool> Closeness::IsOfItsOwnKind(const Match& match, const ArtifactContents& contents,
                                         const Binary& binary) {
  const auto is_namesake = [&match](const Binary& other) {
    return !IsVendored(other.path) && IsNamedAfter(match.name, other.path);
  };
  if (std::ranges::any_of(contents.binaries, is_namesake)) return true;
  const Signature signature = Signature::Of(match.name);
  const std::string& first = signature.path[0].name;
  const std::string mark =
      signature.path.size() > 1 ? Cat(first.size(), first) : first.substr(0, 3);
  ASSIGN_OR_RETURN(const SymbolTable table, index_.Table(*match.artifact, binary));
  const auto alike = std::ranges::count_if(
      table.symbols(Side::kExport),
      [&mark](const Symbol& one) { return Contains(one.name.substr(0, mark.size() + 6), mark); });
  return alike * 5 >= binary.export_count;
}

StatusOr<bool> Closeness::HoldsCopy(const Match& match) {
  constexpr uint32_t kMostExportsOfOneProject = 2000;
  if (!IsPrivateLibrary(*match.artifact, match.path)) return false;
  if (Contains(error_.consumer, "/lib-dynload/"))
    return true;  // Python's own modules link no package.
  if (IsShown(match)) return false;
  if (!needs_.empty()) return true;
  ASSIGN_OR_RETURN(const ArtifactContents contents, index_.Contents(*match.artifact));
  const auto binary = std::ranges::find(contents.binaries, match.path, &Binary::path);
  if (binary == contents.binaries.end() || binary->export_count <= kMostExportsOfOneProject)
    return false;
  // A user's own build that mentions the package was very likely made against it.
  if (PackageOfPath(error_.consumer).empty() && clues_.builds_from_source) return false;
  ASSIGN_OR_RETURN(const bool imported, OthersImportFrom(match));
  if (imported) return false;
  ASSIGN_OR_RETURN(const bool own, IsOfItsOwnKind(match, contents, *binary));
  return !own;
}

}  // namespace symdb
