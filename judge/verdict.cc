#include "judge/verdict.h"

#include <algorithm>
#include "core/base/path.h"
#include "core/records/places.h"
#include "judge/data/packages.h"
#include "judge/system.h"

namespace symdb {
namespace {

// It has the package's name or its version, as libtorch has pytorch's.
bool IsSplitOff(const Requirement& requirement, const ArtifactInfo& build) {
  return requirement.name.starts_with(build.name) || requirement.IsPinnedTo(build.version);
}

bool IsKnownPartOf(std::string_view library, std::string_view package) {
  const std::string_view host = HostPackageOf(library);
  return !host.empty() && SameProject(host, package);
}

bool GainedUnseenRequirement(const LostLibrary& lost) {
  const auto had_them_all = [&lost](const std::set<std::string>& required) {
    return std::ranges::all_of(lost.unseen_requirements, [&required](const Requirement& one) {
      return required.contains(one.name);
    });
  };
  return !lost.unseen_requirements.empty() &&
         std::ranges::none_of(lost.required_by_holders, had_them_all);
}

// The folder in site-packages that a file lies in, or else that in the prefix.
std::string TopFolderOf(const Binary& binary) {
  const std::string_view path = binary.installed_path;
  const size_t site = path.find("site-packages/");
  const size_t start = site == std::string_view::npos ? 0 : path.find('/', site) + 1;
  return PlaceInPrefix(path.substr(0, path.find('/', start)));
}

}  // namespace

Verdict VerdictOnSymbol(const Provider& provider) {
  if (provider.kind == Provider::Kind::kUnseen) return Verdict::kLoads;
  return provider.kind == Provider::Kind::kUnsure ? Verdict::kUnknown : Verdict::kFails;
}

Verdict VerdictOnPair(const Provider& provider, bool are_exports_whole) {
  const bool may_blame = are_exports_whole && provider.kind != Provider::Kind::kNobody;
  return std::min(VerdictOnSymbol(provider), may_blame ? Verdict::kFails : Verdict::kUnknown);
}

Verdict VerdictOnLibrary(const LostLibrary& lost) {
  const auto is_split_off = [&lost](const Requirement& one) { return IsSplitOff(one, lost.build); };
  if (std::ranges::any_of(lost.unseen_requirements, is_split_off)) return Verdict::kUnknown;
  if (lost.has_other_release || IsKnownPartOf(lost.name, lost.build.name)) return Verdict::kFails;
  // One that is not called after the package may have been a copy of some other package's.
  const bool may_be_anothers =
      lost.others_are_unseen && !IsNamesakeOfPackage(lost.name, lost.build.name);
  return may_be_anothers || GainedUnseenRequirement(lost) ? Verdict::kUnknown : Verdict::kFails;
}

bool IsNamesakeOfPackage(std::string_view library, std::string_view package) {
  return FirstWordOf(library) == FirstWordOf(package) || IsKnownPartOf(library, package);
}

bool CountsOnSearchPath(const Binary& consumer, const Binary& library) {
  const std::string top = TopFolderOf(library);
  if (top == TopFolderOf(consumer)) return false;
  return std::ranges::any_of(
      RulesOf(consumer.platform.os).SearchPathOf(consumer), [&top](const SearchEntry& entry) {
        return entry.folder && (*entry.folder == top || IsUnder(*entry.folder, top));
      });
}

}  // namespace symdb
