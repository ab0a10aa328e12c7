#include "core/results/installation.h"

#include <algorithm>

namespace symdb {

bool Declaration::Allows(const ArtifactInfo& build) const {
  return requirement.Allows(build) ||
         std::ranges::any_of(other_ranges, [&build](const std::string& range) {
           return Requirement{.versions = range}.Allows(build);
         });
}

bool ProjectPart::Has(const Declaration& entry) const {
  const Declaration::Place own =
      entry.place == Declaration::Place::kUvDev ? Declaration::Place::kGroup : entry.place;
  return own == place && entry.group == group && entry.member == member;
}

std::string ExactRequirement(const PinnedBuild& pin, bool with_build) {
  const ArtifactInfo& build = pin.info;
  if (build.ecosystem == Ecosystem::kWheel)
    return Cat(build.name, pin.has_local_rival ? "===" : "==", build.version);
  if (!with_build) return Cat(build.name, "==", build.version);
  return Cat(build.name, '=', build.version, build.build.empty() ? "" : "=", build.build);
}

}  // namespace symdb
