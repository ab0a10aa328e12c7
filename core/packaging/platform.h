#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include <vector>
#include "core/base/enum_names.h"
#include "core/os/conventions.h"

namespace symdb {

enum class Os : uint8_t { kLinux, kMacos, kWindows };
constexpr auto Spellings(Os) { return Spelled("linux", "macos", "windows"); }

enum class Arch : uint8_t { kX86, kArm };  // Both 64-bit.
constexpr auto Spellings(Arch) { return Spelled("x86_64", "aarch64"); }

// Those of the machine that symdb runs on.
inline constexpr Os kOwnOs = kIsWindows ? Os::kWindows : Os::kLinux;
#ifdef __aarch64__
inline constexpr Arch kOwnArch = Arch::kArm;
#else
inline constexpr Arch kOwnArch = Arch::kX86;
#endif

struct Platform {
  Os os = Os::kLinux;
  Arch arch = Arch::kX86;

  auto operator<=>(const Platform&) const = default;
};

// "linux-x86_64".
std::string PlatformName(Platform platform);

// "linux-64", "osx-arm64".
std::string CondaSubdir(Platform platform);
// As a sentence names it: "macOS".
std::string_view ProperName(Os os);

// Also takes the other usual names: amd64, x64, arm64.
std::optional<Arch> ParseArch(std::string_view text);

// The platforms that a wheel's tag or a conda subdir claims, of those whose binaries symdb reads.
std::vector<Platform> ClaimedPlatforms(std::string_view tag_or_subdir);

}  // namespace symdb
