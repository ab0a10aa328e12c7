#include "core/results/remedy.h"

namespace symdb {

std::string ExactRequirement(const PinnedBuild& pin, bool with_build) {
  const ArtifactInfo& build = pin.info;
  if (build.ecosystem == Ecosystem::kWheel)
    return Cat(build.name, pin.has_local_rival ? "===" : "==", build.version);
  if (!with_build) return Cat(build.name, "==", build.version);
  return Cat(build.name, '=', build.version, build.build.empty() ? "" : "=", build.build);
}

std::optional<PackageRef> Fix::Package() const {
  if (const auto* install = std::get_if<InstallBuilds>(&remedy))
    return PackageRef::Of(*install->builds[0]);
  if (const auto* reinstall = std::get_if<Reinstall>(&remedy)) return reinstall->package;
  if (const auto* version = std::get_if<TryVersion>(&remedy)) return version->package;
  if (const auto* require = std::get_if<Require>(&remedy))
    return PackageRef{.name = require->package};
  if (const auto* within = std::get_if<InstallWithin>(&remedy)) return within->package;
  return std::nullopt;
}

}  // namespace symdb
