#include "cure/action.h"

#include <algorithm>
#include <map>
#include "core/base/sort_stably.h"

namespace symdb::cure {
namespace {

using BuildsByName = std::map<std::pair<Ecosystem, std::string>, const ArtifactInfo*>;

BuildsByName InstalledBuilds(const Environment& environment) {
  BuildsByName builds;
  for (const InstalledPackage& package : environment.packages)
    builds.emplace(std::pair(package.info.ecosystem, package.info.name), &package.info);
  return builds;
}

std::string RangeText(Ecosystem ecosystem, const std::string& package, std::string_view versions) {
  return Cat(package, ecosystem == Ecosystem::kConda && !versions.empty() ? " " : "", versions);
}

ArtifactInfo IdentityOf(const ArtifactInfo& info) {
  return {
      .ecosystem = info.ecosystem, .name = info.name, .version = info.version, .build = info.build};
}

}  // namespace

bool Action::Names(std::string_view package) const {
  return std::ranges::any_of(
      builds, [package](const PinnedBuild& pin) { return pin.info.name == package; });
}

std::vector<std::string> Action::Asked() const {
  std::vector<std::string> asked;
  for (const PinnedBuild& pin : builds) {
    if (kind == Kind::kRemove) {
      asked.push_back("without " + pin.info.name);
    } else if (pin.IsExact()) {
      asked.push_back(Cat(ExactRequirement(pin, /*with_build=*/true),
                          kind == Kind::kReinstall ? " again" : ""));
    }
  }
  if (!damaged_file.empty()) Append(asked.back(), " (", damaged_file, " is gone or changed)");
  asked.insert(asked.end(), requirements.begin(), requirements.end());
  return asked;
}

Action InstallingWithin(Ecosystem ecosystem, const std::string& package,
                        std::string_view versions) {
  return {.builds = {{{.ecosystem = ecosystem, .name = package}}},
          .requirements = {RangeText(ecosystem, package, versions)}};
}

Action Meeting(std::span<const Requirement> requirements) {
  Action action;
  for (const Requirement& one : requirements) {
    if (!action.Names(one.name))
      action.builds.push_back({{.ecosystem = one.ecosystem, .name = one.name}});
    const std::string versions = one.versions.empty() && !one.build.empty() ? "*" : one.versions;
    action.requirements.push_back(
        Cat(RangeText(one.ecosystem, one.name, ReplaceAll(versions, " ", "")),
            one.build.empty() ? "" : " ", one.build));
  }
  return action;
}

Action Reinstalling(const ArtifactInfo& installed) {
  return {Action::Kind::kReinstall, {{IdentityOf(installed)}}};
}

Action Removing(const ArtifactInfo& installed) {
  return {Action::Kind::kRemove, {{IdentityOf(installed)}}};
}

std::vector<PinnedBuild> BuildsTakenBy(const Action& done) {
  std::vector<PinnedBuild> builds;
  for (const PackageChange& change : ChangesOf({done})) {
    if (change.to.empty() || change.ecosystem != done.ecosystem()) continue;
    const auto asked = std::ranges::find_if(done.builds, [&change](const PinnedBuild& pin) {
      return pin.info.name == change.package && pin.info.version == change.to &&
             (change.build.empty() || pin.info.build == change.build);
    });
    const ArtifactInfo taken{.ecosystem = change.ecosystem,
                             .name = change.package,
                             .version = change.to,
                             .build = change.build};
    builds.push_back(asked != done.builds.end() ? *asked : PinnedBuild{taken});
  }
  return builds;
}

std::vector<PackageChange> ChangesBetween(const Environment& before, const Environment& after) {
  BuildsByName olds = InstalledBuilds(before);
  std::vector<PackageChange> changes;
  for (const auto& [key, now] : InstalledBuilds(after)) {
    const auto taken = olds.extract(key);
    const ArtifactInfo* old = taken ? taken.mapped() : nullptr;
    const bool is_conda = now->ecosystem == Ecosystem::kConda;
    if (old != nullptr && old->version == now->version && (!is_conda || old->build == now->build))
      continue;
    changes.push_back({.ecosystem = now->ecosystem,
                       .package = now->name,
                       .from = old != nullptr ? old->version : "",
                       .to = now->version,
                       .build = is_conda ? now->build : ""});
  }
  for (const auto& [key, old] : olds) changes.push_back({old->ecosystem, old->name, old->version});
  return changes;
}

std::vector<PackageChange> AsChangesOfWheels(std::vector<PackageChange> changes) {
  std::map<std::string, PackageChange> by_name;
  for (PackageChange& change : changes) {
    PackageChange& whole = by_name[change.package];
    whole.package = change.package;
    if (!change.from.empty()) whole.from = change.from;
    if (!change.to.empty()) whole.to = change.to;
  }
  changes.clear();
  for (auto& [name, change] : by_name) changes.push_back(std::move(change));
  return changes;
}

std::vector<PackageChange> ChangesOf(const Proposal& done) {
  std::vector<PackageChange> all;
  for (const Action& action : done) {
    // What was asked for comes before what the installer brought with it.
    std::vector<PackageChange> changes = action.changes;
    SortStably(changes, {},
               [&action](const PackageChange& one) { return !action.Names(one.package); });
    for (const PackageChange& change : changes) {
      const auto earlier = std::ranges::find_if(all, [&change](const PackageChange& other) {
        return other.ecosystem == change.ecosystem && other.package == change.package;
      });
      if (earlier == all.end()) {
        all.push_back(change);
        continue;
      }
      earlier->to = change.to;
      earlier->build = change.build;
    }
  }
  std::erase_if(
      all, [](const PackageChange& change) { return change.from.empty() && change.to.empty(); });
  return all;
}

}  // namespace symdb::cure
