#include "diagnose/check/check.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/packaging/marker.h"
#include "diagnose/check/review.h"
#include "judge/requirements.h"
#include "judge/system.h"

namespace symdb {
namespace {

// The one Python that the package is built for, if there is just one.
PythonVersion PythonOf(const Artifact& artifact) {
  std::string_view tag =
      artifact.info.name.empty()
          ? std::string_view(artifact.info.file_name).substr(artifact.info.file_name.find('.') + 1)
          : "";
  if (ConsumePrefix(tag, "cpython-3") || ConsumePrefix(tag, "cp3"))
    return {3, ParseUnsigned(ConsumeWhile(tag, IsDigit)).value_or(0)};
  return OnlyPythonOf(artifact.info).value_or(PythonVersion{3, 0});
}

// Those that it claims, unless it has binaries only for others. A universal2 wheel claims two.
std::vector<Platform> PlatformsToCheck(const ArtifactInfo& info) {
  std::vector<Platform> claimed = ClaimsOf(info);
  std::erase_if(claimed,
                [&info](Platform one) { return std::ranges::count(info.platforms, one) == 0; });
  if (!claimed.empty()) return claimed;
  return {info.platforms.empty() ? Platform() : info.platforms[0]};
}

// Such as "win32". Empty for a package that is for any platform, or for a known one.
std::string UnknownPlatformOf(const ArtifactInfo& info) {
  const std::string name =
      info.tags.empty() ? info.subdir : info.tags[0].substr(info.tags[0].rfind('-') + 1);
  return !ClaimsOf(info).empty() || name == "any" || name == "noarch" ? "" : name;
}

Environment TargetOf(const Artifact& artifact, Platform platform,
                     std::optional<PythonVersion> python) {
  const ArtifactInfo& info = artifact.info;
  Environment target{
      .prefix = "/prefix", .version = python.value_or(PythonOf(artifact)), .host = {platform}};
  const std::vector<std::string> abis = AbiTagsOf(info, artifact.contents);
  target.free_threaded = !abis.empty() && std::ranges::all_of(abis, [](const std::string& tag) {
    return tag.ends_with('t');
  });
  if (info.ecosystem == Ecosystem::kConda) target.kind = EnvironmentKind::kConda;
  target.host.libc = LibcOf(info);
  return target;
}

void CheckReadable(Review& review, std::span<const Platform> checked) {
  for (const UnreadableBinary& binary : review.artifact.contents.unreadable) {
    Facts facts = review.FactsAbout(binary.path);
    facts.failure =
        Refused{.path = binary.path,
                .refusal = {.reason = Refusal::Reason::kDamaged, .quoted = binary.cause}};
    facts.provider = {facts.consumer, Basis::kFiles};
    review.Add(facts, LibraryStem(binary.path));
  }
  for (const Binary& binary : review.artifact.contents.binaries) {
    if (std::ranges::count(checked, binary.platform) > 0) continue;
    review.Skip({.kind = Unchecked::Kind::kOtherPlatform,
                 .subject = binary.path,
                 .names = {PlatformName(binary.platform)}});
  }
}

}  // namespace

StatusOr<Diagnosis> Check(const Artifact& artifact, Index& index,
                          std::optional<PythonVersion> python) {
  const ArtifactInfo& info = artifact.info;
  const std::vector<Platform> platforms = PlatformsToCheck(info);
  Diagnosis result{
      .command = Diagnosis::Command::kCheck, .subject = info.file_name, .indexed = index.exists()};
  for (const Platform platform : platforms) {
    Review review{artifact, index, TargetOf(artifact, platform, python), std::move(result)};
    review.requirements = RequirementsWithAnyExtra(info.ecosystem, artifact.contents.dependencies,
                                                   review.target.ForMarkers());
    review.result.system = review.target.Describe();
    CheckReadable(review, platforms);
    if (review.Loadable().empty()) {
      review.Skip({Unchecked::Kind::kNoBinaries, UnknownPlatformOf(info)});
    } else {
      RETURN_IF_ERROR(CheckRanges(review));
      RETURN_IF_ERROR(CheckLayout(review));
      CheckTags(review);
    }
    result = std::move(review.result);
  }
  return result;
}

}  // namespace symdb
