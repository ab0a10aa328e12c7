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

// That which it claims, unless it has binaries only for others.
Platform PlatformToCheck(const ArtifactInfo& info) {
  const std::optional<Platform> claimed = FirstClaim(info);
  if (claimed && std::ranges::count(info.platforms, *claimed) > 0) return *claimed;
  return info.platforms.empty() ? Platform() : info.platforms[0];
}

Environment TargetOf(const Artifact& artifact, std::optional<PythonVersion> python) {
  const ArtifactInfo& info = artifact.info;
  Environment target{.prefix = "/prefix",
                     .version = python.value_or(PythonOf(artifact)),
                     .host = {PlatformToCheck(info)}};
  const std::vector<std::string> abis = AbiTagsOf(info, artifact.contents);
  target.free_threaded = !abis.empty() && std::ranges::all_of(abis, [](const std::string& tag) {
    return tag.ends_with('t');
  });
  if (info.ecosystem == Ecosystem::kConda) target.kind = EnvironmentKind::kConda;
  target.host.libc = LibcOf(info);
  return target;
}

void CheckReadable(Review& review) {
  for (const UnreadableBinary& binary : review.artifact.contents.unreadable) {
    Facts facts = review.FactsAbout(binary.path);
    facts.failure =
        Refused{.path = binary.path,
                .refusal = {.reason = Refusal::Reason::kDamaged, .quoted = binary.cause}};
    facts.provider = {facts.consumer, Basis::kFiles};
    review.Add(facts, LibraryStem(binary.path));
  }
  for (const Binary& binary : review.artifact.contents.binaries) {
    if (binary.platform == review.target.host.platform) continue;
    review.Skip({.kind = Unchecked::Kind::kOtherPlatform,
                 .subject = binary.path,
                 .names = {PlatformName(binary.platform)}});
  }
}

}  // namespace

StatusOr<Diagnosis> Check(const Artifact& artifact, Index& index,
                          std::optional<PythonVersion> python) {
  const ArtifactInfo& info = artifact.info;
  Review review{artifact, index, TargetOf(artifact, python)};
  review.requirements = RequirementsWithAnyExtra(info.ecosystem, artifact.contents.dependencies,
                                                 review.target.ForMarkers());
  review.result = {.command = Diagnosis::Command::kCheck,
                   .subject = info.file_name,
                   .system = review.target.Describe(),
                   .indexed = index.exists()};
  CheckReadable(review);
  if (review.Loadable().empty()) {
    review.Skip({Unchecked::Kind::kNoBinaries});
  } else {
    RETURN_IF_ERROR(CheckRanges(review));
    RETURN_IF_ERROR(CheckLayout(review));
    CheckTags(review);
  }
  return std::move(review.result);
}

}  // namespace symdb
