#include "core/platform.h"

#include "core/text.h"

namespace symdb {

std::string PlatformName(Platform platform) {
  return Cat(Name(platform.os), '-', Name(platform.arch));
}

std::optional<Arch> ParseArch(std::string_view text) {
  const std::string name = Lower(text);
  if (name == "amd64" || name == "x64" || name == "x86-64") return Arch::kX86;
  if (name == "arm64") return Arch::kArm;
  return FromName<Arch>(name);
}

std::optional<Platform> ClaimedPlatform(std::string_view tag_or_subdir) {
  if (!Contains(tag_or_subdir, "linux")) return std::nullopt;
  if (tag_or_subdir.ends_with("x86_64") || tag_or_subdir == "linux-64") {
    return Platform{Os::kLinux, Arch::kX86};
  }
  if (tag_or_subdir.ends_with("aarch64")) return Platform{Os::kLinux, Arch::kArm};
  return std::nullopt;
}

}  // namespace symdb
