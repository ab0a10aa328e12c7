#include "core/packaging/install_target.h"

#include <algorithm>

#include "core/packaging/requirement.h"

namespace symdb {
namespace {

// Greater is better: first the ABI, then the Python that it was built for, then the platform.
using TagRank = std::tuple<int, uint64_t, uint64_t>;

// The newest macOS first, and then a wheel for just this processor.
std::optional<uint64_t> MacosRank(const InstallTarget& target, std::string_view tag) {
  const OsRelease least = MacosOfTag(tag);
  if (target.macos.is_known() && least > target.macos) return std::nullopt;
  return (least.major * 100 + least.minor) * 2 + uint64_t{ClaimedPlatforms(tag).size() == 1};
}

std::optional<uint64_t> PlatformRank(const InstallTarget& target, std::string_view tag) {
  const std::string_view platform = tag.substr(tag.rfind('-') + 1);
  if (platform == "any") return 0;
  if (std::ranges::count(ClaimedPlatforms(platform), Platform{target.os, target.arch}) == 0)
    return std::nullopt;
  if (target.os == Os::kWindows) return 1;
  if (target.os == Os::kMacos) return MacosRank(target, tag);
  if (platform.starts_with("linux_")) return 1;
  if (target.musl) return platform.starts_with("musllinux") ? std::optional(2) : std::nullopt;
  const uint64_t glibc = GlibcOfTag(tag);
  if (glibc == 0 || (target.glibc_minor != 0 && glibc > target.glibc_minor)) return std::nullopt;
  return glibc;
}

std::optional<TagRank> RankOfTag(const InstallTarget& target, const std::string& tag) {
  const std::vector<std::string_view> fields = Split(tag, '-');
  const std::optional<uint64_t> platform = PlatformRank(target, tag);
  if (fields.size() != 3 || !platform) return std::nullopt;
  if (target.python && !SupportsPython({.tags = {tag}}, target.python->major, target.python->minor))
    return std::nullopt;
  const std::string_view abi = fields[1];
  // A free-threaded Python has ABIs of its own, such as cp314t and abi3t.
  if (abi != "none" && abi.ends_with('t') != target.free_threaded) return std::nullopt;
  int kind = abi.starts_with("cp") ? 2 : 1;
  if (abi == "none") kind = 0;
  const std::string_view minor = fields[0].substr(std::min<size_t>(3, fields[0].size()));
  return TagRank(kind, ParseUnsigned(minor).value_or(0), *platform);
}

bool SuitsCondaDependency(const InstallTarget& target, const Requirement& one) {
  if (one.name == "python_abi" && !one.build.empty())
    return one.build.ends_with('t') == target.free_threaded && !Contains(one.build, "pypy");
  if (one.name == "_python_abi3_support") return !target.free_threaded;
  if (one.name == "__osx" && target.macos.is_known())
    return one.Allows({.version = target.macos.Text()});
  return one.name != "__glibc" || target.glibc_minor == 0 ||
         one.Allows({.version = Cat("2.", target.glibc_minor)});
}

}  // namespace

std::string InstallTarget::BestTag(const ArtifactInfo& wheel) const {
  const auto rank = [this](const std::string& tag) { return RankOfTag(*this, tag); };
  const auto best = std::ranges::max_element(wheel.tags, {}, rank);
  return best != wheel.tags.end() && rank(*best) ? *best : "";
}

bool InstallTarget::Prefers(const ArtifactInfo& wheel, const ArtifactInfo& other) const {
  const auto rank = [this](const ArtifactInfo& one) {
    std::string_view build = one.build;
    return std::pair(RankOfTag(*this, BestTag(one)), ParseUnsigned(ConsumeWhile(build, IsDigit)));
  };
  return rank(wheel) > rank(other);
}

bool InstallTarget::Takes(const ArtifactInfo& build,
                          const std::vector<std::string>& dependencies) const {
  if (python && !SupportsPython(build, python->major, python->minor)) return false;
  if (build.ecosystem == Ecosystem::kWheel) return !BestTag(build).empty();
  if (musl) return IsPure(build);
  return std::ranges::all_of(
      ParseRequirements(Ecosystem::kConda, dependencies),
      [this](const Requirement& one) { return SuitsCondaDependency(*this, one); });
}

uint64_t GlibcOfTag(std::string_view tag) {
  std::string_view platform = tag.substr(tag.rfind('-') + 1);
  if (platform.starts_with("manylinux1_")) return 5;
  if (platform.starts_with("manylinux2010_")) return 12;
  if (platform.starts_with("manylinux2014_")) return 17;
  if (!ConsumePrefix(platform, "manylinux_2_")) return 0;
  return ParseUnsigned(ConsumeWhile(platform, IsDigit)).value_or(0);
}

OsRelease MacosOfTag(std::string_view tag) {
  std::string_view platform = tag.substr(tag.rfind('-') + 1);
  return ConsumePrefix(platform, "macosx_") ? OsRelease::Parse(platform) : OsRelease();
}

uint64_t TagGlibc(const ArtifactInfo& wheel) {
  uint64_t oldest = 0;
  for (const std::string& tag : wheel.tags) {
    const uint64_t minor = GlibcOfTag(tag);
    if (minor != 0 && (oldest == 0 || minor < oldest)) oldest = minor;
  }
  return oldest;
}

bool IsPure(const ArtifactInfo& build) {
  return build.subdir == "noarch" || build.file_name.ends_with("-any.whl");
}

}  // namespace symdb
