#include "diagnose/fixes/pairing.h"

#include <algorithm>
#include "judge/data/packages.h"
#include "judge/made_for.h"
#include "judge/requirements.h"

namespace symdb {
namespace {

// The plan's build of the package, or else the installed one, with its date if the index has it.
StatusOr<std::optional<InstalledPackage>> AfterPlan(const Inspection& inspection,
                                                    const PackageRef& package,
                                                    std::span<const Build> plan) {
  for (const Build& build : plan) {
    if (build.info().name == package.name)
      return InstalledPackage{.info = build.info(), .dependencies = build.contents->dependencies};
  }
  const InstalledPackage* installed = inspection.environment.Find(package);
  if (installed == nullptr) return std::nullopt;
  InstalledPackage kept{.info = installed->info, .dependencies = installed->dependencies};
  ASSIGN_OR_RETURN(
      const std::vector<ArtifactPtr> builds,
      inspection.index.Builds(package.ecosystem, package.name, inspection.SamePlatform()));
  for (const ArtifactPtr& build : builds) {
    if (installed->published && build->version == kept.info.version)
      kept.info.built = std::max(kept.info.built, build->built);
  }
  return kept;
}

}  // namespace

StatusOr<std::optional<bool>> AreMadeForEachOther(const Inspection& inspection,
                                                  const Finding& finding,
                                                  std::span<const Build> plan) {
  const std::optional<PackageRef>& provider_package = finding.provider.package;
  if (!finding.consumer_package || !provider_package ||
      !AbiLastsOneMinorRelease(provider_package->name))
    return std::nullopt;
  ASSIGN_OR_RETURN(const std::optional<InstalledPackage> consumer,
                   AfterPlan(inspection, *finding.consumer_package, plan));
  ASSIGN_OR_RETURN(const std::optional<InstalledPackage> provider,
                   AfterPlan(inspection, *provider_package, plan));
  if (!consumer || !provider || SameProject(consumer->info.name, provider->info.name))
    return std::nullopt;

  std::vector<Requirement> declared = inspection.environment.RequirementsOf(*consumer);
  std::erase_if(declared, [&provider](const Requirement& one) {
    return !SameProject(one.name, provider->info.name);
  });
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> releases,
                   inspection.index.Builds(provider->info.ecosystem, provider->info.name, {}));
  // The trial shows whether the two link. For one that takes only C names, the guess is as good a
  // pair as any.
  const MadeForQuestion question{.consumer = consumer->info,
                                 .provider = provider->info.name,
                                 .declared = declared,
                                 .releases = releases,
                                 .takes_cxx_names = [] { return true; },
                                 .may_link_with = [](std::string_view) { return true; }};
  return IsMadeFor(question, FindMadeFor(question), provider->info.version);
}

}  // namespace symdb
