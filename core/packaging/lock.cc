#include "core/packaging/lock.h"

#include <set>

#include "core/packaging/package_file_name.h"
#include "core/packaging/url.h"

namespace symdb {
namespace {

std::set<size_t> ReachedFromProjects(const Lock& lock, const MarkerTarget& target) {
  using Visit = std::pair<size_t, std::string>;  // A package, with an extra or none.
  std::vector<Visit> open;
  for (size_t i = 0; i < lock.packages.size(); ++i) {
    if (lock.packages[i].is_project) open.emplace_back(i, "");
  }
  std::set<Visit> seen;
  std::set<size_t> reached;
  while (!open.empty()) {
    const Visit visit = std::move(open.back());
    open.pop_back();
    if (!seen.insert(visit).second) continue;
    reached.insert(visit.first);
    for (const LockedNeed& need : lock.packages[visit.first].needs) {
      if (need.only_for_extra != visit.second ||
          !EvaluateMarker(need.marker, target).value_or(true))
        continue;
      open.emplace_back(need.package, "");
      for (const std::string& extra : need.extras) open.emplace_back(need.package, extra);
    }
  }
  return reached;
}

}  // namespace

std::optional<LockedFile> LockedFile::At(std::string_view place) {
  const std::string_view path = place.substr(0, place.find_first_of("?#"));
  if (Contains(path, std::string_view("\0", 1))) return std::nullopt;
  LockedFile file{.info = {.file_name = PercentDecode(BaseName(path))}};
  if (Contains(path, "/")) file.url = place.substr(0, place.find('#'));
  ArtifactInfo& info = file.info;
  std::string_view stem = info.file_name;
  if (ConsumeSuffix(stem, ".whl")) {
    const std::optional<WheelName> wheel = ParseWheelStem(stem);
    if (!wheel) return std::nullopt;
    info.name = NormalizeName(wheel->name);
    info.version = wheel->version;
    info.build = wheel->build;
    info.tags = wheel->tags;
    return file;
  }
  if (!ConsumeSuffix(stem, ".conda") && !ConsumeSuffix(stem, ".tar.bz2")) return std::nullopt;
  const std::vector<std::string_view> parts = Split(stem, '-');
  if (parts.size() < 3) return std::nullopt;
  info.ecosystem = Ecosystem::kConda;
  info.build = parts.back();
  info.version = parts[parts.size() - 2];
  info.name = stem.substr(0, stem.size() - info.build.size() - info.version.size() - 2);
  info.subdir = BaseName(DirName(path));
  info.source = ChannelName(DirName(path));
  return file;
}

std::string LockedPackage::Pin() const {
  if (ecosystem == Ecosystem::kWheel) return Cat(name, "==", version);
  return Cat(name, " ==", version, build.empty() ? "" : " ", build);
}

std::vector<const LockedPackage*> Lock::PackagesFor(const MarkerTarget& target) const {
  const std::set<size_t> reached = ReachedFromProjects(*this, target);
  std::set<std::pair<Ecosystem, std::string_view>> names;
  std::vector<const LockedPackage*> chosen;
  for (size_t i = 0; i < packages.size(); ++i) {
    const LockedPackage& package = packages[i];
    const bool taken = kind == Kind::kUv && !reached.empty()
                           ? reached.contains(i)
                           : EvaluateMarker(package.marker, target).value_or(true);
    if (taken && !package.is_project && names.emplace(package.ecosystem, package.name).second)
      chosen.push_back(&package);
  }
  return chosen;
}

}  // namespace symdb
