#include "indexer/sync_choice.h"

#include <xxhash.h>

#include <algorithm>
#include <set>

#include "core/packaging/marker.h"
#include "core/packaging/url.h"

namespace symdb {
namespace {

std::vector<Platform> PlatformsClaimed(const ArtifactInfo& listed, const Filter& filter) {
  std::vector<Platform> platforms;
  for (const Os os : {Os::kLinux, Os::kMacos, Os::kWindows}) {
    for (const Arch arch : {Arch::kX86, Arch::kArm}) {
      const auto claims = [&](std::string_view tag) {
        return tag == "noarch" || tag.ends_with("-any") ||
               std::ranges::count(ClaimedPlatforms(tag), Platform{os, arch}) > 0;
      };
      if (filter.Allows(Platform{os, arch}) &&
          (claims(listed.subdir) || std::ranges::any_of(listed.tags, claims)))
        platforms.push_back({os, arch});
    }
  }
  return platforms;
}

bool HoldsOnAny(const Requirement& requirement, const std::vector<Platform>& platforms,
                const Filter& filter) {
  return std::ranges::any_of(platforms, [&](Platform platform) {
    return EvaluateMarker(requirement.marker, {platform, filter.python}).value_or(true);
  });
}

// Outwards from `near`, or from the newest down.
std::set<std::string> Nearest(Ecosystem ecosystem, std::vector<std::string> versions,
                              const std::string& near, uint64_t count) {
  std::ranges::sort(versions, [ecosystem](const std::string& a, const std::string& b) {
    return CompareVersions(ecosystem, a, b) < 0;
  });
  auto low = std::ranges::find_if(versions, [&](const std::string& one) {
    return !near.empty() && CompareVersions(ecosystem, one, near) > 0;
  });
  auto high = low;
  for (uint64_t i = 0; i < count && (low != versions.begin() || high != versions.end()); ++i) {
    high == versions.end() || (low != versions.begin() && i % 3 != 2) ? --low : ++high;
  }
  return {low, high};
}

}  // namespace

bool SyncChoice::InShard(std::string_view name) const {
  return XXH64(name.data(), name.size(), 0) % shards == shard;
}

bool SyncChoice::Allows(const ArtifactInfo& listed) const {
  const auto [begin, end] = requirements.equal_range({listed.ecosystem, listed.name});
  if (all ? !InShard(listed.name) : begin == end) return false;
  const std::vector<Platform> platforms = PlatformsClaimed(listed, filter);
  if (platforms.empty() ||
      (filter.python && !SupportsPython(listed, filter.python->major, filter.python->minor)))
    return false;
  if (!platform_tag.empty() &&
      Contains(listed.file_name, platform_tag == "manylinux" ? "-musllinux" : "-manylinux"))
    return false;
  return all ||
         std::any_of(begin, end, [&](const auto& entry) { return Meets(entry.second, listed); });
}

bool SyncChoice::Meets(const Requirement& requirement, const ArtifactInfo& listed) const {
  return requirement.Allows(listed) &&
         (requirement.channel.empty() || IsChannel(listed.source, requirement.channel)) &&
         HoldsOnAny(requirement, PlatformsClaimed(listed, filter), filter);
}

bool SyncChoice::Applies(const Requirement& requirement) const {
  return HoldsOnAny(requirement, PlatformsClaimed({.subdir = "noarch"}, filter), filter);
}

void SyncChoice::Narrow(std::vector<ListedFile>& files) const {
  constexpr size_t kFewBuilds = 3;
  std::ranges::sort(files, {}, [](const ListedFile& file) {
    return std::tuple(file.info.ecosystem, std::string_view(file.info.name),
                      UINT64_MAX - file.info.build_number, file.info.size,
                      std::string_view(file.info.file_name), std::string_view(file.url));
  });
  std::vector<ListedFile> kept;
  for (auto begin = files.begin(), end = begin; begin != files.end(); begin = end) {
    const auto package = std::pair(begin->info.ecosystem, begin->info.name);
    std::set<std::string> versions;
    for (; end != files.end() && end->info.ecosystem == package.first &&
           end->info.name == package.second;
         ++end) {
      if (!end->info.yanked || newest == 0) versions.insert(end->info.version);
    }
    // As for pip, a yanked version counts if nothing else is allowed.
    if (versions.empty() && near.empty()) {
      for (auto file = begin; file != end; ++file) versions.insert(file->info.version);
    }
    const auto centre = near.find(package.second);
    const bool pure =
        centre != near.end() && std::all_of(begin, end, [](const ListedFile& file) {
          return file.info.subdir == "noarch" || file.info.file_name.ends_with("-any.whl");
        });
    if (newest != 0)
      versions = Nearest(package.first, {versions.begin(), versions.end()},
                         centre != near.end() ? centre->second : "", pure ? 1 : newest);
    std::map<std::string, size_t> builds;
    for (auto file = begin; file != end; ++file) {
      if (!versions.contains(file->info.version) || (!all && !InShard(file->info.file_name)))
        continue;
      // Another build of the installed version is the smallest change, so more of those are worth
      // it.
      if (centre != near.end() &&
          ++builds[file->info.version] >
              (file->info.version == centre->second ? newest * kFewBuilds : 1 + newest / 8))
        continue;
      kept.push_back(std::move(*file));
    }
  }
  files = std::move(kept);
}

std::vector<std::string_view> SubdirsOf(const Filter& filter) {
  std::vector<std::string_view> subdirs = {"linux-64", "linux-aarch64", "osx-64", "osx-arm64",
                                           "win-64",   "win-arm64",     "noarch"};
  std::erase_if(subdirs, [&](std::string_view subdir) {
    return subdir != "noarch" && !filter.Allows(ClaimedPlatforms(subdir)[0]);
  });
  return subdirs;
}

}  // namespace symdb
