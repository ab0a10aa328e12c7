#include "judge/macos/layout.h"

#include <algorithm>

#include "core/base/path.h"

namespace symdb::macos {

Host ReadHost(Tree& tree) {
  const std::string facts = tree.Text("/System/Library/CoreServices/SystemVersion.plist");
  Host host{.has_system_files = !facts.empty()};
  const size_t key = facts.find("<key>ProductVersion</key>");
  const size_t digit = facts.find_first_of("0123456789", key);
  if (digit != std::string::npos)
    host.macos = OsRelease::Parse(std::string_view(facts).substr(digit));
  return host;
}

std::string PathForCommand(const Environment& environment, const std::string& path) {
  if (environment.host.has_system_files || !IsUnder(path, DirName(environment.prefix))) return path;
  return Cat("./", BaseName(environment.prefix), path.substr(environment.prefix.size()));
}

std::vector<BrokenPromise> BrokenPromises(const Artifact& package,
                                          std::span<const Binary* const> binaries) {
  constexpr OsRelease kFirstForArm{11, 0};
  const std::vector<std::string>& tags = package.info.tags;
  if (tags.empty() || binaries.empty()) return {};
  const std::string& oldest = *std::ranges::min_element(tags, {}, MacosOfTag);
  OsRelease promised = MacosOfTag(oldest);
  if (!promised.is_known()) return {};
  if (binaries[0]->platform.arch == Arch::kArm) promised = std::max(promised, kFirstForArm);

  BrokenPromise broken;
  OsRelease needed;
  for (const Binary* binary : binaries) {
    const OsRelease least = OsRelease::Parse(binary->minimum_os);
    // From 11 on, a tag has no minor number.
    if (least <= promised || (least.major == promised.major && promised >= kFirstForArm)) continue;
    needed = std::max(needed, least);
    broken.paths.push_back(binary->path);
  }
  if (broken.paths.empty()) return {};
  broken.promise = {.needed = "macOS " + needed.Text(),
                    .ceiling = "macOS " + promised.Text(),
                    .requirement = oldest.substr(oldest.rfind('-') + 1)};
  return {broken};
}

}  // namespace symdb::macos
