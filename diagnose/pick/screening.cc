#include "diagnose/pick/screening.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/records/home.h"
#include "diagnose/lock/check_lock.h"
#include "judge/system.h"

namespace symdb::pick {
namespace {

// As conda's libstdcxx and python are, which nearly every package links.
bool IsRuntime(const Build& build) {
  return std::ranges::any_of(build.contents->binaries, [](const Binary& binary) {
    const LibraryKind kind = KindOfLibrary(binary.platform.os, binary.soname);
    return !IsVendored(binary.path) &&
           (kind == LibraryKind::kCompilerRuntime || kind == LibraryKind::kLibpython);
  });
}

}  // namespace

Clash ClashOfFinding(const Finding& finding, const Proposal& proposal) {
  Clash clash{finding,
              finding.cause != Cause::kProviderTooOld && finding.cause != Cause::kRuntimeTooOld};
  const Member* consumer =
      finding.consumer_package ? proposal.Find(finding.consumer_package->name) : nullptr;
  if (finding.provider.package || finding.symbols.empty() || consumer == nullptr ||
      !consumer->build)
    return clash;
  // No indexed build has the symbol. If the consumer links just one package, another release of
  // that may.
  std::vector<const Member*> linked;
  for (const Member& member : proposal.members()) {
    if (member.build && !IsRuntime(*member.build) && Links(*consumer->build, *member.build))
      linked.push_back(&member);
  }
  if (linked.size() == 1) clash.finding.provider.package = linked[0]->package;
  return clash;
}

// The model finds the other pairs that fail, only more slowly. Nothing can part a pinned pair.
bool Screening::IsWorthJudging(const Build& consumer, const Build& provider) const {
  const std::string& name = provider.info().name;
  const bool is_of_question =
      candidates_.IsNamed(name) || candidates_.IsNamed(consumer.info().name);
  if ((!IsCommonProvider(name) && !is_of_question) || !Links(consumer, provider)) return false;
  if (!IsCommonProvider(name) && IsHost(consumer.info().name) && !candidates_.IsNamed(name))
    return false;
  return std::ranges::none_of(candidates_.RequirementsOf(consumer), [&](const Requirement& one) {
    return one.name == name && one.IsPinnedTo(PublicVersion(provider.info().version));
  });
}

std::optional<Clash> Screening::RequirementAgainst(const Build& consumer,
                                                   const ArtifactInfo& provider) const {
  for (const Requirement& one : candidates_.RequirementsOf(consumer)) {
    if (one.name == provider.name && !one.Allows(provider)) {
      return ClashOfRequirement(question_.target.environment.Describe(),
                                PackageRef::Of(consumer.info()), one, PackageRef::Of(provider));
    }
  }
  return std::nullopt;
}

StatusOr<std::optional<Clash>> Screening::Judge(const Build& consumer, const Build& provider) {
  if (!IsWorthJudging(consumer, provider)) return std::nullopt;
  return pairs_.Judge(consumer, provider);
}

StatusOr<std::optional<Clash>> Screening::ClashBetween(const Build& a, const Build& b) {
  std::optional<Clash> clash = RequirementAgainst(a, b.info());
  if (!clash) clash = RequirementAgainst(b, a.info());
  if (clash) return clash;
  ASSIGN_OR_RETURN(clash, Judge(a, b));
  if (clash) return clash;
  return Judge(b, a);
}

StatusOr<std::optional<Clash>> Screening::FirstClash(const Proposal& proposal) {
  std::optional<Clash> first;
  for (const Member& consumer : proposal.members()) {
    for (const Member& provider : proposal.members()) {
      if (!consumer.build || !provider.build || (consumer.is_kept && provider.is_kept)) continue;
      ASSIGN_OR_RETURN(std::optional<Clash> clash, Judge(*consumer.build, *provider.build));
      // A provider has to come down first, or its consumers would be matched to a release that
      // goes.
      if (clash && clash->is_provider_newer) return clash;
      if (!first) first = std::move(clash);
    }
  }
  return first;
}

StatusOr<Diagnosis> Screening::LoadBuilds(const Lock& lock, std::span<const LockedBuild> builds) {
  Solver no_solver;
  return CheckLock(lock, builds, question_.target.environment, *question_.local, index_, no_solver,
                   {.tries_fixes = false});
}

StatusOr<Diagnosis> Screening::Load(const Proposal& proposal) {
  ASSIGN_OR_RETURN(Diagnosis result, LoadBuilds(proposal.lock(), proposal.builds()));
  if (result.findings.empty() || candidates_.kept().empty()) return result;
  if (!as_it_is_) {
    ASSIGN_OR_RETURN(as_it_is_, LoadBuilds({}, {}));
  }
  const auto may_change = [&proposal](const std::optional<PackageRef>& package) {
    const Member* member = package ? proposal.Find(package->name) : nullptr;
    return member != nullptr && !member->is_kept;
  };
  Unchecked earlier{Unchecked::Kind::kEarlierProblems};
  std::erase_if(result.findings, [&](const Finding& finding) {
    if (may_change(finding.consumer_package) || may_change(finding.provider.package) ||
        std::ranges::count(as_it_is_->findings, finding.id, &Finding::id) == 0)
      return false;
    AddOnce(earlier.names,
            finding.consumer_package.value_or(PackageRef{.name = "some files"}).name);
    return true;
  });
  if (!earlier.names.empty()) result.unchecked.push_back(earlier);
  return result;
}

}  // namespace symdb::pick
