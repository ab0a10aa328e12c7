#include "diagnose/fixes/declared_places.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/sort_stably.h"
#include "installers/project/declarations.h"

namespace symdb {
namespace {

bool AsksForPackage(const Declaration* entry) {
  return entry->place != Declaration::Place::kConstraint;
}

// Whether all that its extra or group asks for is installed.
bool IsOfInstalledPart(const Environment& environment, const Declaration& entry) {
  return std::ranges::all_of(environment.declarations, [&](const Declaration& other) {
    const Requirement& wanted = other.requirement;
    const bool is_beside =
        other.place == entry.place && other.group == entry.group && other.member == entry.member;
    return !is_beside || !environment.Holds(wanted.marker) ||
           environment.Find(wanted.ecosystem, wanted.name) != nullptr;
  });
}

// One that a plain installation has goes first, and then one of a part that is installed.
const Declaration* LeadingEntry(const Environment& environment,
                                std::vector<const Declaration*> entries) {
  std::erase_if(entries, std::not_fn(AsksForPackage));
  const auto best = std::ranges::max_element(entries, {}, [&environment](const Declaration* entry) {
    return std::pair(entry->is_default, IsOfInstalledPart(environment, *entry));
  });
  return best != entries.end() ? *best : nullptr;
}

const Declaration* EntryThatBrings(const Environment& environment,
                                   const InstalledPackage* package) {
  if (package == nullptr) return nullptr;
  if (const Declaration* own = LeadingEntry(
          environment, environment.DeclarationsOf(package->info.ecosystem, package->info.name)))
    return own;
  std::vector<const Declaration*> entries;
  for (const InstalledPackage& other : environment.packages) {
    const Declaration* entry = LeadingEntry(
        environment, environment.DeclarationsOf(other.info.ecosystem, other.info.name));
    // A member of the workspace has its own entries.
    if (entry != nullptr && !other.is_direct && environment.Requires(other, *package))
      entries.push_back(entry);
  }
  return LeadingEntry(environment, entries);
}

Declaration NewEntry(const Environment& environment, const Finding& finding,
                     const Requirement& wanted) {
  const Declaration* beside =
      EntryThatBrings(environment, environment.Find(wanted.ecosystem, wanted.name));
  if (beside == nullptr && finding.consumer_package)
    beside = EntryThatBrings(environment, environment.Find(*finding.consumer_package));
  Declaration entry{.requirement = {.ecosystem = wanted.ecosystem, .name = wanted.name}};
  entry.is_for_one_platform =
      std::ranges::any_of(environment.declarations, &Declaration::is_for_one_platform);
  if (beside == nullptr) return entry;
  entry.requirement.marker = beside->requirement.marker;
  entry.place = beside->place;
  entry.group = beside->group;
  entry.member = beside->member;
  entry.is_default = beside->is_default;
  return entry;
}

bool IsInTheWay(const Declaration& entry, const Installation& installation) {
  for (const PinnedBuild& pin : installation.builds) {
    if (pin.IsExact() && pin.info.name == entry.requirement.name) return !entry.Allows(pin.info);
  }
  return !entry.requirement.versions.empty();
}

// Those for other platforms. They are in the way of an entry that has no marker, and in PDM, which
// locks one version for all, of any.
std::vector<const Declaration*> EntriesElsewhere(const Environment& environment,
                                                 const Requirement& wanted,
                                                 const Installation& installation) {
  std::vector<const Declaration*> entries;
  if (installation.project->kind == Project::Kind::kPixi) return entries;
  for (const Declaration& entry : environment.declarations) {
    if (entry.requirement.name == wanted.name && !environment.Holds(entry.requirement.marker) &&
        IsInTheWay(entry, installation))
      entries.push_back(&entry);
  }
  return entries;
}

// Another of pixi's environments may have a changed entry, beside one of its own.
void AddEntriesOfOtherEnvironments(const Environment& environment, const Requirement& wanted,
                                   Fix& fix, std::vector<Declaration>& entries) {
  std::set<std::string> features;
  for (const Declaration& entry : entries) features.insert(entry.group);
  std::set<std::pair<std::string, std::string>>
      taken;  // Several environments may have one feature.
  for (const Declaration& entry : environment.declarations) {
    const Requirement& other = entry.requirement;
    if (!entry.only_beside || other.name != wanted.name || other.ecosystem != wanted.ecosystem)
      continue;
    const bool is_met = std::ranges::any_of(
        *entry.only_beside, [&features](const std::string& one) { return features.contains(one); });
    if (is_met && environment.Holds(other.marker) && IsInTheWay(entry, *fix.installation) &&
        taken.emplace(entry.group, other.marker).second) {
      entries.push_back(entry);
      AddOnce(fix.replaces, other.WithoutMarker());
    }
  }
}

// Where no tool keeps the project: the file that has the pin in the way, and conda's own pins.
void AddListedPlaces(const Environment& environment, Fix& fix) {
  for (const Requirement& wanted :
       ParseRequirements(fix.Package().value_or(PackageRef()).ecosystem, fix.requirements)) {
    for (const Declaration* entry : environment.DeclarationsOf(wanted.ecosystem, wanted.name)) {
      const bool is_replaced =
          std::ranges::count(fix.replaces, entry->requirement.WithoutMarker()) > 0;
      if (is_replaced && entry->written && AsksForPackage(entry) && fix.project)
        fix.project->file = entry->written->file;
      if (!AsksForPackage(entry) && fix.installation && IsInTheWay(*entry, *fix.installation))
        fix.installation->declarations.push_back(*entry);
    }
  }
}

void AddEntriesFor(const Environment& environment, const Finding& finding,
                   const Requirement& wanted, Fix& fix) {
  Installation& installation = *fix.installation;
  const std::vector<const Declaration*> here =
      environment.DeclarationsOf(wanted.ecosystem, wanted.name);
  std::vector<Declaration> entries;
  for (const Declaration* entry : here) {
    if (IsInTheWay(*entry, installation)) entries.push_back(*entry);
  }
  const std::vector<const Declaration*> elsewhere =
      EntriesElsewhere(environment, wanted, installation);
  const Declaration* leading = LeadingEntry(environment, here);
  // A sync names the part of the first entry.
  SortStably(entries, {}, [&environment](const Declaration& entry) {
    return !IsOfInstalledPart(environment, entry);
  });
  // PDM keeps the locked version in spite of a new override.
  const bool needs_addition = installation.project->kind == Project::Kind::kPdm &&
                              std::ranges::none_of(entries, AsksForPackage,
                                                   [](const Declaration& entry) { return &entry; });
  if (entries.empty() || needs_addition)
    entries.push_back(leading != nullptr ? *leading : NewEntry(environment, finding, wanted));
  if (here.empty() && !elsewhere.empty() && entries[0].requirement.marker.empty())
    entries[0].requirement.marker = MarkerOfSubdir(installation.subdir);
  const auto is_for_all = [](const Declaration& entry) { return entry.requirement.marker.empty(); };
  if (installation.project->kind == Project::Kind::kPdm ||
      std::ranges::any_of(entries, is_for_all)) {
    for (const Declaration* entry : elsewhere) {
      entries.push_back(*entry);
      AddOnce(fix.replaces,
              Cat(entry->requirement.WithoutMarker(), "; ", entry->requirement.marker));
    }
  }
  AddEntriesOfOtherEnvironments(environment, wanted, fix, entries);
  installation.declarations.insert(installation.declarations.end(), entries.begin(), entries.end());
}

// uv's --upgrade-package holds for the whole lock, and a local version for one index. So where the
// lock has forks, the requirement itself names the version, without its local part.
void PinForkedPackages(const LockState& state, Fix& fix) {
  for (PinnedBuild& pin : fix.installation->builds) {
    if (!pin.IsExact() || !state.forked.contains(pin.info.name)) continue;
    pin.info.version = std::string(PublicVersion(pin.info.version));
    pin.has_local_rival = false;
    pin.is_left_to_tool = true;
    for (std::string& text : fix.requirements) {
      const std::optional<Requirement> one = Requirement::Parse(pin.info.ecosystem, text);
      if (one && one->name == pin.info.name) text = ExactRequirement(pin, /*with_build=*/false);
    }
  }
}

}  // namespace

void AddDeclaredPlaces(const Environment& environment, Finding& finding) {
  for (Fix& fix : finding.fixes) {
    if (!environment.project || !environment.project->HasTool()) AddListedPlaces(environment, fix);
    if (!fix.installation || !fix.installation->project) continue;
    fix.installation->parts = environment.lock_state.chosen;
    PinForkedPackages(environment.lock_state, fix);
    for (const Requirement& one : ParseRequirements(fix.installation->ecosystem, fix.requirements))
      AddEntriesFor(environment, finding, one, fix);
    const auto* sync = std::get_if<SyncProject>(&fix.remedy);
    if (sync == nullptr) continue;
    for (const PackageRef& package : sync->locked)
      fix.installation->declarations.push_back(
          NewEntry(environment, finding, {.ecosystem = package.ecosystem, .name = package.name}));
  }
}

}  // namespace symdb
