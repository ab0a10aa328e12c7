#include "diagnose/fixes/installation.h"

#include <algorithm>
#include <utility>

#include "core/base/path.h"

namespace symdb {
namespace {

std::string ForCommand(const Environment& environment, const std::string& path) {
  return IsAbsolute(path) ? environment.model().PathForCommand(environment, path) : path;
}

// A wheel is replaced where it is. Returns false if that is the system's own place.
bool ChoosePlace(const Environment& environment, const InstalledPackage* installed,
                 Installation& installation) {
  const std::string site = installed != nullptr ? installed->site : "";
  const auto position = std::ranges::find(environment.sites, site) - environment.sites.begin();
  if (std::cmp_less(position, environment.python_path_sites) && !site.empty()) {
    installation.target = site;
    return true;
  }
  installation.for_user = environment.IsUserSite(site);
  installation.externally_managed = environment.externally_managed;
  return !environment.externally_managed || installation.for_user || IsUnder(site, "/usr/local");
}

// A project's tool solves, so it cannot go against a requirement or choose among a version's
// wheels.
bool SuitsProjectTool(const Project& project, const Request& request) {
  const auto by_tag = [](const PinnedBuild& pin) { return !pin.tag.empty(); };
  const bool takes_ecosystem =
      project.kind == Project::Kind::kPixi || request.builds[0].info.ecosystem == Ecosystem::kWheel;
  // Only pixi can put a package back as it is.
  if (request.is_reinstall && project.kind != Project::Kind::kPixi) return false;
  return project.HasTool() && takes_ecosystem && !request.breaks_requirements &&
         std::ranges::none_of(request.builds, by_tag);
}

// `channel` is for a conda package that is not installed yet.
Fix FixByRequirements(const Environment& environment, const Remedy& remedy, Ecosystem ecosystem,
                      const std::vector<std::string>& requirements, std::string channel = "") {
  Request request{.requirements = requirements, .solves = true, .channel = std::move(channel)};
  for (const Requirement& one : ParseRequirements(ecosystem, requirements))
    request.builds.push_back({{.ecosystem = ecosystem, .name = one.name}});
  Fix fix{.remedy = remedy, .requirements = requirements, .project = environment.project};
  if (!request.builds.empty()) fix.installation = PlanInstallation(environment, std::move(request));
  return fix;
}

Fix FixWithin(const Environment& environment, const InstallWithin& within) {
  const PackageRef& package = within.package;
  const bool conda = package.ecosystem == Ecosystem::kConda;
  std::string_view versions = within.versions;
  // conda writes a series as "2.2.*".
  if (conda && versions.ends_with('*')) ConsumePrefix(versions, "==");
  return FixByRequirements(environment, within, package.ecosystem,
                           {std::string(Trim(Cat(package.name, conda ? " " : "", versions)))});
}

}  // namespace

std::optional<Installation> PlanInstallation(const Environment& environment, Request request) {
  const ArtifactInfo& lead = request.builds[0].info;
  const bool conda = lead.ecosystem == Ecosystem::kConda;
  Installation installation{
      .ecosystem = lead.ecosystem,
      .python = ForCommand(environment, environment.python),
      .prefix = environment.IsImagined() ? "" : ForCommand(environment, environment.prefix),
      .has_pip = environment.has_pip,
      .solves = request.solves,
      .breaks_requirements = request.breaks_requirements,
      .requirements = std::move(request.requirements),
      .dependants = std::move(request.dependants),
      .subdir = CondaSubdir(environment.host.platform),
      .channel = request.channel};
  if (environment.project && SuitsProjectTool(*environment.project, request)) {
    installation.project = environment.project;
  } else if (environment.IsImagined() ||
             (environment.project && environment.project->kind == Project::Kind::kPixi)) {
    return std::nullopt;
  }
  if (conda) {
    installation.tool = environment.conda_tool;
  } else {
    if (!ChoosePlace(environment, environment.Find(Ecosystem::kWheel, lead.name), installation))
      return std::nullopt;
    if (!installation.for_user && environment.IsUvs()) installation.tool = Installation::Tool::kUv;
  }
  for (const PinnedBuild& pin : request.builds) {
    const InstalledPackage* installed = environment.Find(pin.info.ecosystem, pin.info.name);
    installation.again |= installed != nullptr && installed->info.version == pin.info.version &&
                          (!conda || installed->info.build == pin.info.build);
  }
  installation.builds = std::move(request.builds);
  return installation;
}

Fix UntestedFix(const Environment& environment, const Remedy& remedy) {
  if (const auto* within = std::get_if<InstallWithin>(&remedy))
    return FixWithin(environment, *within);
  if (const auto* system = std::get_if<InstallSystemPackages>(&remedy)) {
    if (system->installer == Installer::kPip)
      return FixByRequirements(environment, remedy, Ecosystem::kWheel, system->packages);
    if (system->installer == Installer::kConda)
      return FixByRequirements(environment, remedy, Ecosystem::kConda, system->packages,
                               "conda-forge");
  }
  if (const auto* swap = std::get_if<UseCondaPackage>(&remedy))
    return FixByRequirements(environment, remedy, Ecosystem::kConda, {swap->name}, swap->channel);
  if (std::holds_alternative<RemakeVenv>(remedy))
    return {.remedy = remedy, .project = environment.project};
  Fix fix{remedy};
  const auto* reinstall = std::get_if<Reinstall>(&remedy);
  if (const InstalledPackage* package =
          reinstall != nullptr ? environment.Find(reinstall->package) : nullptr) {
    fix.installation =
        PlanInstallation(environment, {.builds = {{package->info}}, .is_reinstall = true});
  }
  return fix;
}

}  // namespace symdb
