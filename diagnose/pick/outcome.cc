#include "diagnose/pick/outcome.h"

#include <algorithm>

#include "core/base/add_once.h"

namespace symdb::pick {
namespace {

using UncheckedKind = Unchecked::Kind;

bool IsLinked(const Member& member, const Proposal& proposal) {
  return member.build && std::ranges::any_of(proposal.members(), [&member](const Member& other) {
           return other.build && Links(*other.build, *member.build);
         });
}

// Both sides of such a pair have to stay as they are, whatever is released later.
bool IsPairedWithHost(const Member& member, const Proposal& proposal) {
  if (IsHost(member.package.name)) return IsLinked(member, proposal);
  return member.build && !HostOf(*member.build).empty();
}

// The named packages in their order, and then the others that a resolver would choose wrongly.
std::vector<PickResult::Pin> PinsOf(const Branch& branch, const Proposal& proposal,
                                    const PickQuestion& question) {
  std::vector<std::string> names;
  for (const Requirement& one : question.requirements) AddOnce(names, one.name);
  for (const Member& member : proposal.members()) {
    if (!member.is_kept &&
        (branch.clauses.contains(member.package.name) || IsPairedWithHost(member, proposal)))
      AddOnce(names, member.package.name);
  }
  std::vector<PickResult::Pin> pins;
  for (const std::string& name : names) {
    const Member* member = proposal.Find(name);
    if (member == nullptr || member->package.version.empty()) continue;
    PickResult::Pin& pin = pins.emplace_back(PickResult::Pin{member->package});
    pin.is_tied = branch.clauses.contains(name) || IsPairedWithHost(*member, proposal);
    if (const InstalledPackage* installed = question.target.environment.Find(member->package))
      pin.installed = installed->info.version;
    for (const Requirement& one : question.requirements) {
      for (const std::string& extra : one.extras) {
        if (one.name == name) AddOnce(pin.extras, extra);
      }
    }
  }
  return pins;
}

// Why the resolver itself did not take a newer build. Nothing if that is not known.
StatusOr<std::optional<Clash>> ReasonAgainst(const Build& newer, const Proposal& proposal,
                                             std::span<const PickResult::Pin> pins,
                                             Screening& screening) {
  for (const Member& member : proposal.members()) {
    // A package that is only another's requirement goes wherever that one does.
    const bool is_fixed =
        member.is_kept || std::ranges::count(pins, member.package, &PickResult::Pin::package) > 0;
    if (!member.build || member.package.name == newer.info().name) continue;
    std::optional<Clash> clash = screening.RequirementAgainst(*member.build, newer.info());
    if (!clash && is_fixed) clash = screening.RequirementAgainst(newer, member.build->info());
    if (clash) return clash;
  }
  for (const Member& member : proposal.members()) {
    if (!member.build || member.package.name == newer.info().name) continue;
    ASSIGN_OR_RETURN(std::optional<Clash> clash, screening.ClashBetween(newer, *member.build));
    if (clash && clash->finding.Get<BrokenRequirement>() == nullptr) return clash;
  }
  return std::nullopt;
}

Status AddPassedOver(const PackageRef& picked, const Branch& branch, const Proposal& proposal,
                     Candidates& candidates, Screening& screening, PickResult& result) {
  const auto is_newer = [&picked](const std::string& version) {
    return CompareVersions(picked.ecosystem, version, picked.version) > 0;
  };
  std::vector<PickResult::Rejected> rejected;
  std::ranges::copy_if(branch.rejected, std::back_inserter(rejected),
                       [&](const PickResult::Rejected& one) {
                         return one.package.name == picked.name && is_newer(one.package.version);
                       });
  Unchecked not_offered{UncheckedKind::kNewerNotOffered, picked.name};
  ASSIGN_OR_RETURN(const std::span<const Build> builds, candidates.Of(picked.name));
  for (const Build& build : builds) {
    const PackageRef package = PackageRef::Of(build.info());
    if (!is_newer(package.version) ||
        std::ranges::count(rejected, package, &PickResult::Rejected::package) > 0)
      continue;
    ASSIGN_OR_RETURN(const std::optional<Clash> clash,
                     ReasonAgainst(build, proposal, result.pins, screening));
    if (clash) rejected.push_back({package, clash->finding});
    if (!clash) AddOnce(not_offered.names, package.version);
  }
  std::ranges::sort(rejected, [&picked](const auto& a, const auto& b) {
    return CompareVersions(picked.ecosystem, a.package.version, b.package.version) > 0;
  });
  std::ranges::move(rejected, std::back_inserter(result.rejected));
  std::vector<Unchecked>& unchecked = result.diagnosis.unchecked;
  if (!not_offered.names.empty()) unchecked.push_back(not_offered);
  const auto unindexed = std::ranges::find_if(branch.unindexed, [&](const Unchecked& item) {
    return item.subject == picked.name && is_newer(item.names[0]);
  });
  if (unindexed != branch.unindexed.end()) unchecked.push_back(*unindexed);
  return OkStatus();
}

// Without a resolver, the pins claim nothing about what their packages require besides.
void SettleUnchecked(const PickQuestion& question, std::vector<Unchecked>& unchecked) {
  Unchecked unresolved{UncheckedKind::kUnresolved};
  std::erase_if(unchecked, [&](const Unchecked& item) {
    const bool is_rest = item.kind == UncheckedKind::kUnlockedDependency && !question.resolver;
    if (is_rest) unresolved.names.push_back(item.subject);
    return is_rest || item.kind == UncheckedKind::kNoModules;
  });
  if (!question.resolver) unchecked.push_back(unresolved);
  // A version's builds for each Python are made for the same releases.
  for (Unchecked& item : unchecked)
    item.is_accepted = item.kind == UncheckedKind::kOtherBuildOfLocked;
}

std::string NameOf(const std::optional<PackageRef>& package) {
  return package ? package->name : "";
}

}  // namespace

StatusOr<PickResult> SuccessOf(const Branch& branch, const Proposal& proposal, Diagnosis diagnosis,
                               const PickQuestion& question, Candidates& candidates,
                               Screening& screening) {
  PickResult result{.pins = PinsOf(branch, proposal, question), .diagnosis = std::move(diagnosis)};
  SettleUnchecked(question, result.diagnosis.unchecked);
  for (const PickResult::Pin& pin : result.pins)
    RETURN_IF_ERROR(AddPassedOver(pin.package, branch, proposal, candidates, screening, result));
  return result;
}

PickResult FailureOf(const Branch& branch, PickResult::Conflict declared,
                     const PickQuestion& question) {
  PickResult result{.conflict = declared};
  result.diagnosis.system = question.target.environment.Describe();
  if (branch.clashes.empty()) return result;

  // The last clash, and whatever keeps its provider from giving way: a requirement, or an earlier
  // clash. If the user has pinned the provider, there is no more to say.
  const Finding& last = branch.clashes.back();
  const std::string consumer = NameOf(last.consumer_package);
  const std::string provider = NameOf(last.provider.package);
  std::vector<Finding> others = branch.clashes;
  std::ranges::move(declared.findings, std::back_inserter(others));
  PickResult::Conflict conflict{.packages = {consumer, provider}};
  const auto is_of_same_pair = [&](const Finding& one) {
    return NameOf(one.consumer_package) == consumer && NameOf(one.provider.package) == provider;
  };
  conflict.findings = {*std::ranges::find_if(others, is_of_same_pair)};
  const bool is_pinned = std::ranges::any_of(question.requirements, [&](const Requirement& one) {
    return one.name == provider && ExactVersionOf(one);
  });
  for (auto other = others.rbegin(); other != others.rend() && !is_pinned; ++other) {
    if (provider.empty() || NameOf(other->provider.package) != provider || is_of_same_pair(*other))
      continue;
    conflict.packages[1] = NameOf(other->consumer_package);
    conflict.findings.push_back(*other);
    break;
  }
  std::erase(conflict.packages, "");
  if (conflict.packages.size() == 2 && conflict.packages[0] == conflict.packages[1])
    conflict.packages.pop_back();
  result.conflict = std::move(conflict);
  result.rejected = branch.rejected;
  return result;
}

}  // namespace symdb::pick
