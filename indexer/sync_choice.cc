#include "indexer/sync_choice.h"

#include <xxhash.h>

#include <algorithm>
#include <set>

#include "core/base/add_once.h"
#include "core/packaging/marker.h"
#include "core/packaging/secrets.h"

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
    return requirement.HoldsFor({platform, filter.python}).value_or(true);
  });
}

// As for pip, a yanked version or a pre-release counts only if nothing else is allowed.
std::set<std::string> NewestVersions(const SyncChoice& choice, std::span<const ListedFile> files) {
  const Ecosystem ecosystem = files[0].info.ecosystem;
  const auto [begin, end] = choice.requirements.equal_range({ecosystem, files[0].info.name});
  const bool asks_for_pre_releases =
      std::any_of(begin, end, [](const auto& entry) { return entry.second.NamesPreRelease(); });
  const auto reluctance = [&](const ListedFile& file) {
    return std::pair(file.info.yanked,
                     !asks_for_pre_releases && IsPreRelease(ecosystem, file.info.version));
  };
  const auto least = reluctance(*std::ranges::min_element(files, {}, reluctance));
  std::vector<std::string> versions;
  for (const ListedFile& file : files) {
    if (reluctance(file) == least) AddOnce(versions, file.info.version);
  }
  std::ranges::sort(versions, [ecosystem](const std::string& a, const std::string& b) {
    return CompareVersions(ecosystem, a, b) > 0;
  });
  versions.resize(std::min<uint64_t>(versions.size(), choice.newest));
  return {versions.begin(), versions.end()};
}

}  // namespace

bool SyncChoice::InShard(std::string_view name) const {
  return XXH64(name.data(), name.size(), 0) % shards == shard;
}

bool SyncChoice::PassesFilter(const ArtifactInfo& listed) const {
  return !PlatformsClaimed(listed, filter).empty() &&
         (!filter.python || SupportsPython(listed, filter.python->major, filter.python->minor));
}

bool SyncChoice::Allows(const ArtifactInfo& listed) const {
  const auto [begin, end] = requirements.equal_range({listed.ecosystem, listed.name});
  if ((all ? !InShard(listed.name) : begin == end) || !PassesFilter(listed)) return false;
  const auto rules_out = [&](const Requirement& one) {
    return one.ecosystem == listed.ecosystem && one.name == listed.name && !one.Allows(listed) &&
           HoldsOnAny(one, PlatformsClaimed(listed, filter), filter);
  };
  if (std::ranges::any_of(constraints, rules_out)) return false;
  return all ||
         std::any_of(begin, end, [&](const auto& entry) { return Meets(entry.second, listed); });
}

bool SyncChoice::IsDependant(const ListedFile& file) const {
  return !providers.empty() && PassesFilter(file.info) &&
         std::ranges::any_of(
             ParseRequirements(Ecosystem::kConda, file.dependencies),
             [this](const Requirement& one) { return providers.contains(one.name); });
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
  std::ranges::sort(files, {}, [](const ListedFile& file) {
    return std::tuple(file.info.ecosystem, std::string_view(file.info.name),
                      UINT64_MAX - file.info.build_number, file.info.size,
                      std::string_view(file.info.file_name), std::string_view(file.url));
  });
  std::vector<ListedFile> kept;
  for (auto begin = files.begin(), end = begin; begin != files.end(); begin = end) {
    end = std::find_if(begin, files.end(), [&begin](const ListedFile& file) {
      return file.info.ecosystem != begin->info.ecosystem || file.info.name != begin->info.name;
    });
    const std::set<std::string> versions =
        newest != 0 ? NewestVersions(*this, {begin, end}) : std::set<std::string>();
    for (ListedFile& file : std::span(begin, end)) {
      if ((newest == 0 || versions.contains(file.info.version)) &&
          (all || InShard(file.info.file_name)))
        kept.push_back(std::move(file));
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
