#include "diagnose/fixes/wanted.h"

#include "diagnose/facts/declared_range.h"
#include "judge/abi/numpy.h"

namespace symdb {
namespace {

using Direction = WantedPackage::Direction;

// A provider that is too new goes down, or its consumer goes up.
Direction DirectionOfCure(const Finding& finding, bool as_provider) {
  const auto* start = finding.Get<FailedStart>();
  const bool numpy = finding.cause == Cause::kNumpyAbi && start != nullptr;
  const bool too_new = finding.cause == Cause::kProviderTooNew ||
                       (numpy && start->reason == FailedStart::Reason::kNumpyTooNew);
  const bool too_old = finding.cause == Cause::kProviderTooOld ||
                       finding.cause == Cause::kRuntimeTooOld || (numpy && !too_new);
  if (!too_new && !too_old) return Direction::kEither;
  return too_new == as_provider ? Direction::kDown : Direction::kUp;
}

WantedPackage WantedAsInstalled(const Environment& environment, const PackageRef& package) {
  WantedPackage wanted{package.ecosystem, package.name};
  if (const InstalledPackage* installed = environment.Find(package))
    wanted.near = installed->info.version;
  return wanted;
}

}  // namespace

WantedPackage WantedCure(const Environment& environment, const Finding& finding,
                         const PackageRef& package, bool as_provider) {
  WantedPackage wanted = WantedAsInstalled(environment, package);
  wanted.direction = DirectionOfCure(finding, as_provider);
  if (finding.cause == Cause::kNumpyAbi && as_provider && wanted.direction == Direction::kDown)
    wanted.bounds.push_back(Cat(package.name, kBeforeNumpy2));
  for (const InstalledPackage& other : environment.packages) {
    for (const Requirement& one : environment.RequirementsOf(other)) {
      if (one.name != package.name || one.ecosystem != package.ecosystem) continue;
      wanted.bounds.push_back(one.WithoutMarker());
      if (other.Ref() == finding.consumer_package) wanted.built_against = LowestSeries(one);
    }
  }
  return wanted;
}

WantedPackage WantedCompanion(const Environment& environment, const ArtifactInfo& build) {
  WantedPackage wanted = WantedAsInstalled(environment, PackageRef::Of(build));
  wanted.purpose = WantedPackage::Purpose::kCompanion;
  wanted.versions = Cat("==", build.version, build.build.empty() ? "" : " ", build.build);
  return wanted;
}

}  // namespace symdb
