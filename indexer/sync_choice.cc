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
std::set<std::string> NewestVersions(const SyncChoice& choice, std::span<const ListedFile> files,
                                     uint64_t count) {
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
  versions.resize(std::min<uint64_t>(versions.size(), count));
  return {versions.begin(), versions.end()};
}

bool IsFreeThreaded(const ArtifactInfo& listed) {
  const auto names_it = [](const std::string& tag) {
    const std::vector<std::string_view> parts = Split(tag, '-');
    return parts.size() == 3 && parts[1].starts_with("cp") && parts[1].ends_with('t');
  };
  return !listed.tags.empty() && std::ranges::all_of(listed.tags, names_it);
}

// Of each version and platform, the builds for the middle one of the Pythons that it is built for.
// That one is the most likely to be in use.
std::vector<bool> BuildsForOnePython(std::span<const ListedFile> files) {
  std::map<std::pair<std::string_view, std::vector<Platform>>, std::vector<size_t>> groups;
  for (size_t i = 0; i < files.size(); ++i)
    groups[{files[i].info.version, PlatformsClaimed(files[i].info, {})}].push_back(i);
  std::vector<bool> chosen(files.size());
  for (const auto& [key, members] : groups) {
    std::set<uint64_t> minors;
    for (const size_t i : members) {
      const ArtifactInfo& info = files[i].info;
      const std::optional<PythonVersion> only =
          members.size() > 1 ? OnlyPythonOf(info) : std::nullopt;
      if (only && !IsFreeThreaded(info)) minors.insert(only->minor);
    }
    for (const size_t i : members) {
      const ArtifactInfo& info = files[i].info;
      chosen[i] = minors.empty() ||
                  (!IsFreeThreaded(info) &&
                   SupportsPython(info, 3, *std::next(minors.begin(), std::ssize(minors) / 2)));
    }
  }
  return chosen;
}

// The files of the first package. They are sorted.
template <class File>
std::span<File> FirstPackage(std::span<File> files) {
  const auto end = std::ranges::find_if(files, [&first = files[0].info](const ListedFile& file) {
    return file.info.ecosystem != first.ecosystem || file.info.name != first.name;
  });
  return {files.begin(), end};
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
  const auto pinned = hashes.find(requirement.text);
  if (pinned != hashes.end() && !listed.sha256.empty() &&
      std::ranges::count(pinned->second, listed.sha256) == 0)
    return false;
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
  for (std::span<ListedFile> rest = files; !rest.empty();) {
    const std::span<ListedFile> package = FirstPackage(rest);
    rest = rest.subspan(package.size());
    const std::set<std::string> versions =
        newest != 0 ? NewestVersions(*this, package, newest) : std::set<std::string>();
    const std::vector<bool> for_python =
        one_python ? BuildsForOnePython(package) : std::vector<bool>(package.size(), true);
    for (size_t i = 0; i < package.size(); ++i) {
      const ArtifactInfo& info = package[i].info;
      if (for_python[i] && (newest == 0 || versions.contains(info.version)) &&
          (all || InShard(info.file_name)))
        kept.push_back(std::move(package[i]));
    }
  }
  files = std::move(kept);
}

std::vector<Round> RoundsOf(const SyncChoice& choice, std::span<const ListedFile> files) {
  std::vector<Round> rounds;
  while (!files.empty()) {
    const std::span<const ListedFile> package = FirstPackage(files);
    files = files.subspan(package.size());
    const std::set<std::string> newest = NewestVersions(choice, package, 1);
    const std::vector<bool> for_python = BuildsForOnePython(package);
    for (size_t i = 0; i < package.size(); ++i) {
      const Round by_age = newest.contains(package[i].info.version) ? Round::kNewestForOnePython
                                                                    : Round::kOlderForOnePython;
      rounds.push_back(for_python[i] ? by_age : Round::kOtherPythons);
    }
  }
  return rounds;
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
