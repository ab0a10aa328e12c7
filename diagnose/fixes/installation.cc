#include "diagnose/fixes/installation.h"

#include <algorithm>
#include <utility>

#include "core/base/path.h"

namespace symdb {
namespace {

// A wheel is replaced where it is. Returns false if that is the system's own place.
bool ChoosePlace(const Environment& environment, const InstalledPackage* installed,
                 Installation& installation) {
  const std::string site = installed != nullptr ? installed->site : "";
  const auto position = std::ranges::find(environment.sites, site) - environment.sites.begin();
  if (std::cmp_less(position, environment.python_path_sites) && !site.empty()) {
    installation.target = site;
    return true;
  }
  installation.for_user = Contains(site, "/.local/lib") && !IsUnder(site, environment.prefix);
  installation.externally_managed = environment.externally_managed;
  return !environment.externally_managed || installation.for_user || IsUnder(site, "/usr/local");
}

}  // namespace

std::optional<Installation> PlanInstallation(const Environment& environment,
                                             std::vector<ArtifactInfo> builds) {
  const bool conda = builds[0].ecosystem == Ecosystem::kConda;
  Installation installation{.python = environment.python, .prefix = environment.prefix};
  if (conda) {
    installation.tool = environment.conda_tool;
  } else {
    if (!ChoosePlace(environment, environment.Find(Ecosystem::kWheel, builds[0].name),
                     installation))
      return std::nullopt;
    if (!installation.for_user &&
        std::ranges::count(environment.packages, "uv", &InstalledPackage::installer) > 0)
      installation.tool = Installation::Tool::kUv;
  }
  for (ArtifactInfo& build : builds) {
    const InstalledPackage* installed = environment.Find(build.ecosystem, build.name);
    if (installed == nullptr) continue;
    installation.again |= installed->info.version == build.version &&
                          (!conda || installed->info.build == build.build);
    if (conda && build.source.empty()) build.source = installed->info.source;
  }
  installation.builds = std::move(builds);
  return installation;
}

std::optional<Installation> PlanInstallation(const Environment& environment,
                                             const InstallWithin& within) {
  const PackageRef& package = within.package;
  std::optional<Installation> installation = PlanInstallation(
      environment,
      std::vector<ArtifactInfo>{{.ecosystem = package.ecosystem, .name = package.name}});
  const bool conda = package.ecosystem == Ecosystem::kConda;
  std::string_view versions = within.versions;
  // conda writes a series as "2.2.*".
  if (conda && versions.ends_with('*')) ConsumePrefix(versions, "==");
  if (installation)
    installation->requirements = {std::string(Trim(Cat(package.name, conda ? " " : "", versions)))};
  return installation;
}

std::optional<Installation> PlanInstallation(const Environment& environment,
                                             const InstallSystemPackages& packages) {
  if (packages.installer != Installer::kConda && packages.installer != Installer::kPip)
    return std::nullopt;
  const bool conda = packages.installer == Installer::kConda;
  std::optional<Installation> installation = PlanInstallation(
      environment,
      std::vector<ArtifactInfo>{{.ecosystem = conda ? Ecosystem::kConda : Ecosystem::kWheel,
                                 .source = conda ? "conda-forge" : ""}});
  if (installation) installation->requirements = packages.packages;
  return installation;
}

}  // namespace symdb
