#include "db/roster.h"

#include <algorithm>
#include <map>

namespace symdb::db {
namespace {

// Parses each distinct version a few times, instead of two for every comparison of artifacts.
void SortOldestFirst(std::vector<NumberedInfo>& infos) {
  const auto older = [&infos](const std::string& a, const std::string& b) {
    const int order = CompareVersions(infos[0].second.ecosystem, a, b);
    return order != 0 ? order < 0 : a < b;
  };
  std::map<std::string, size_t> ranks;
  for (const auto& [number, info] : infos) ranks[info.version];
  std::vector<std::string> versions;
  versions.reserve(ranks.size());
  for (const auto& [version, rank] : ranks) versions.push_back(version);
  std::sort(versions.begin(), versions.end(), older);
  for (size_t i = 0; i < versions.size(); ++i) ranks[versions[i]] = i;
  std::sort(infos.begin(), infos.end(), [&ranks](const auto& left, const auto& right) {
    const ArtifactInfo& a = left.second;
    const ArtifactInfo& b = right.second;
    return std::tie(a.name, ranks.at(a.version), a.build_number, a.build, a.file_name, a.sha256) <
           std::tie(b.name, ranks.at(b.version), b.build_number, b.build, b.file_name, b.sha256);
  });
}

}  // namespace

bool Roster::IsConsistent() const {
  uint64_t builds = 0;
  for (const Release& release : releases) builds += release.builds;
  return builds == numbers.size() && builds == outline_of.size() &&
         std::ranges::all_of(outline_of,
                             [this](uint32_t outline) { return outline < outlines.size(); });
}

Roster MakeRoster(std::vector<NumberedInfo>& infos) {
  SortOldestFirst(infos);
  Roster roster;
  std::map<std::string, uint32_t> outlines;
  for (const auto& [number, info] : infos) {
    if (roster.releases.empty() || roster.releases.back().name != info.name ||
        roster.releases.back().version != info.version)
      roster.releases.push_back({info.name, info.version});
    ++roster.releases.back().builds;
    ArtifactInfo outline = OutlineOf(info);
    const auto [known, added] = outlines.try_emplace(Encode(outline), roster.outlines.size());
    if (added) roster.outlines.push_back({std::move(outline)});
    roster.numbers.push_back(number);
    roster.outline_of.push_back(known->second);
  }
  return roster;
}

}  // namespace symdb::db
