#include "diagnose/fixes/declared_places.h"

#include <algorithm>

namespace symdb {
namespace {

bool AsksForPackage(const Declaration* entry) { return entry->place != Declaration::Place::kConstraint; }

// One that a plain installation has goes first.
const Declaration* LeadingEntry(std::vector<const Declaration*> entries) {
  std::erase_if(entries, std::not_fn(AsksForPackage));
  const auto usual = std::ranges::find_if(entries, &Declaration::is_default);
  if (usual != entries.end()) return *usual;
  return entries.empty() ? nullptr : entries[0];
}

const Declaration* EntryThatBrings(const Environment& environment, const InstalledPackage* package) {
  if (package == nullptr) return nullptr;
  if (const Declaration* own = LeadingEntry(environment.DeclarationsOf(package->info.ecosystem, package->info.name))) return own;
  std::vector<const Declaration*> entries;
  for (const InstalledPackage& other : environment.packages) {
    const Declaration* entry = LeadingEntry(environment.DeclarationsOf(other.info.ecosystem, other.info.name));
    // A member of the workspace has its own entries.
    if (entry != nullptr && !other.is_direct && environment.Requires(other, *package)) entries.push_back(entry);
  }
  return LeadingEntry(entries);
}

Declaration NewEntry(const Environment& environment, const Finding& finding, const Requirement& wanted) {
  const Declaration* beside = EntryThatBrings(environment, environment.Find(wanted.ecosystem, wanted.name));
  if (beside == nullptr && finding.consumer_package)
    beside = EntryThatBrings(environment, environment.Find(*finding.consumer_package));
  Declaration entry{.requirement = {.ecosystem = wanted.ecosystem, .name = wanted.name}};
  entry.is_for_one_platform = std::ranges::any_of(environment.declarations, &Declaration::is_for_one_platform);
  if (beside == nullptr) return entry;
  entry.requirement.marker = beside->requirement.marker;
  entry.place = beside->place;
  entry.group = beside->group;
  entry.member = beside->member;
  entry.is_default = beside->is_default;
  return entry;
}

void AddEntriesFor(const Environment& environment, const Finding& finding, const Requirement& wanted, Installation& installation) {
  const std::vector<const Declaration*> all = environment.DeclarationsOf(wanted.ecosystem, wanted.name);
  const auto pin = std::ranges::find_if(installation.builds, [&wanted](const PinnedBuild& one) {
    return one.IsExact() && one.info.name == wanted.name;
  });
  const Declaration* leading = LeadingEntry(all);
  if (leading == nullptr) installation.declarations.push_back(NewEntry(environment, finding, wanted));
  for (const Declaration* entry : all) {
    const bool is_in_the_way = pin != installation.builds.end() ? !entry->Allows(pin->info) : !entry->requirement.versions.empty();
    if (entry == leading || is_in_the_way) installation.declarations.push_back(*entry);
  }
}

}  // namespace

void AddDeclaredPlaces(const Environment& environment, Finding& finding) {
  for (Fix& fix : finding.fixes) {
    if (!fix.installation || !fix.installation->project) continue;
    Installation& installation = *fix.installation;
    std::vector<Requirement> wanted = ParseRequirements(installation.ecosystem, fix.requirements);
    if (const auto* sync = std::get_if<SyncProject>(&fix.remedy)) {
      for (const PackageRef& package : sync->locked) wanted.push_back({.ecosystem = package.ecosystem, .name = package.name});
    }
    for (const Requirement& one : wanted) AddEntriesFor(environment, finding, one, installation);
  }
}

}  // namespace symdb
