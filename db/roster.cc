#include "db/roster.h"

#include <algorithm>
#include <map>

namespace symdb::db {
namespace {

// Python 3.N has bit N.
constexpr uint64_t kMinorsWithBits = 32;

constexpr std::array kOses = {Os::kLinux, Os::kMacos, Os::kWindows};

uint32_t PlatformBits(const Filter& filter) {
  uint32_t bits = 0;
  for (const Os os : kOses) {
    for (const Arch arch : {Arch::kX86, Arch::kArm}) {
      if (filter.Allows(Platform{os, arch}))
        bits |= 1U << (2 * static_cast<int>(os) + static_cast<int>(arch));
    }
  }
  return bits;
}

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
    if (added) roster.outlines.push_back(std::move(outline));
    roster.numbers.push_back(number);
    roster.outline_of.push_back(known->second);
  }
  return roster;
}

Facets Facets::Of(const Roster& roster, uint32_t kinds) {
  Facets facets{.kinds = kinds};
  for (const ArtifactInfo& outline : roster.outlines) {
    if (outline.portable) facets.platforms = PlatformBits({});
    for (const Platform platform : outline.platforms)
      facets.platforms |= PlatformBits({.os = platform.os, .arch = platform.arch});
    for (uint64_t minor = 0; minor < kMinorsWithBits; ++minor) {
      if ((facets.pythons >> minor & 1) == 0 && SupportsPython(outline, 3, minor))
        facets.pythons |= 1U << minor;
    }
  }
  return facets;
}

bool Facets::MayPass(const Filter& filter) const {
  if ((filter.os || filter.arch) && (platforms & PlatformBits(filter)) == 0) return false;
  if (filter.kind && (kinds & BitOf(*filter.kind)) == 0) return false;
  const bool has_bit =
      filter.python && filter.python->major == 3 && filter.python->minor < kMinorsWithBits;
  return !has_bit || (pythons >> filter.python->minor & 1) != 0;
}

}  // namespace symdb::db
