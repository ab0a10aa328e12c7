#include "core/packaging/platform.h"

#include "core/base/text.h"

namespace symdb {

std::string PlatformName(Platform platform) {
  return Cat(Name(platform.os), '-', Name(platform.arch));
}

std::string CondaSubdir(Platform platform) {
  constexpr std::string_view kSystems[] = {"linux", "osx", "win"};
  const std::string_view arm = platform.os == Os::kLinux ? "aarch64" : "arm64";
  return Cat(kSystems[static_cast<size_t>(platform.os)], '-',
             platform.arch == Arch::kX86 ? "64" : arm);
}

std::string_view ProperName(Os os) {
  constexpr std::string_view kNames[] = {"Linux", "macOS", "Windows"};
  return kNames[static_cast<size_t>(os)];
}

std::optional<Arch> ParseArch(std::string_view text) {
  const std::string name = Lower(text);
  if (name == "amd64" || name == "x64" || name == "x86-64") return Arch::kX86;
  if (name == "arm64") return Arch::kArm;
  return FromName<Arch>(name);
}

std::vector<Platform> ClaimedPlatforms(std::string_view tag_or_subdir) {
  const std::string_view claim = tag_or_subdir;
  const bool macos = Contains(claim, "macosx_") || claim.starts_with("osx-");
  const bool windows = Contains(claim, "win_") || claim.starts_with("win-");
  if (!macos && !windows && !Contains(claim, "linux")) return {};
  Os os = Os::kLinux;
  if (windows) os = Os::kWindows;
  if (macos) os = Os::kMacos;
  std::vector<Platform> platforms;
  for (const std::string_view end :
       {"x86_64", "amd64", "-64", "universal2", "universal", "intel"}) {
    if (claim.ends_with(end)) platforms.push_back({os, Arch::kX86});
  }
  for (const std::string_view end : {"aarch64", "arm64", "universal2"}) {
    if (claim.ends_with(end)) platforms.push_back({os, Arch::kArm});
  }
  return platforms;
}

}  // namespace symdb
