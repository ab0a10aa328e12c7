#include "diagnose/pick/search.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/sort_stably.h"
#include "diagnose/pick/branch.h"
#include "diagnose/pick/index_resolver.h"
#include "diagnose/pick/outcome.h"
#include "diagnose/pick/screening.h"
#include "judge/data/packages.h"

namespace symdb::pick {
namespace {

using Branches = std::vector<Branch>;  // The likeliest first.

bool IsUnindexed(const Member& member) {
  return member.locked != nullptr && member.locked->state == LockedBuild::State::kUnindexed;
}

// No choice of versions brings a library that no package in question has.
bool IsUpToSystem(const Finding& finding) {
  return finding.cause == Cause::kMissingLibrary && !finding.provider.package;
}

class Search {
 public:
  Search(const PickQuestion& question, Index& index)
      : question_(question),
        target_(question.target.environment),
        index_(index),
        candidates_(question, index),
        screening_(question, candidates_, index) {}

  StatusOr<PickResult> Run() {
    constexpr uint64_t kMostProposals = 200;
    RETURN_IF_ERROR(PutConsumersFirst());
    Branches open = {Branch()};
    std::set<std::tuple<decltype(Branch::clauses), std::set<std::string>, std::set<std::string>>>
        seen;
    while (!open.empty() && !result_) {
      const Branch branch = std::move(open.back());
      open.pop_back();
      if (!seen.emplace(branch.clauses, branch.added_hosts, branch.taken_unindexed).second)
        continue;
      if (seen.size() > kMostProposals)
        return OverLimit("none of the first ", kMostProposals,
                         " sets loads: name fewer packages, or narrow their versions");
      ASSIGN_OR_RETURN(const Branches next, Follow(branch));
      open.insert(open.end(), next.rbegin(), next.rend());
    }
    return result_ ? *std::move(result_) : std::move(failure_);
  }

 private:
  // A resolver that settles on the newest torch first may go back to a torchvision of 2018, which
  // pins none.
  Status PutConsumersFirst() {
    std::map<std::string, size_t> dependants;
    for (const Requirement& one : question_.requirements) {
      ASSIGN_OR_RETURN(const std::span<const Build> builds, candidates_.Of(one.name));
      if (IsCommonProvider(one.name)) dependants[one.name] += question_.requirements.size();
      if (builds.empty()) continue;
      for (const Requirement& needed : candidates_.RequirementsOf(builds[0]))
        ++dependants[needed.name];
    }
    requirements_ = question_.requirements;
    SortStably(requirements_, {}, [&](const Requirement& one) { return dependants[one.name]; });
    return OkStatus();
  }

  Requirement RequirementOf(const std::string& name, const std::set<std::string>& clauses) const {
    const std::string text = Cat(name, ' ', Join(clauses, ","));
    return Requirement::Parse(question_.ecosystem, text).value_or(Requirement{.name = name});
  }

  ResolverQuestion QuestionOf(const Branch& branch) const {
    ResolverQuestion asked{requirements_, question_.constraints};
    for (const std::string& host : branch.added_hosts)
      asked.requirements.push_back(RequirementOf(host, {}));
    for (const auto& [name, clauses] : branch.clauses)
      asked.constraints.push_back(RequirementOf(name, clauses));
    for (const InstalledPackage* package : candidates_.kept()) {
      if (package->info.ecosystem == question_.ecosystem || !package->folders.empty())
        asked.kept.push_back(package->info);
    }
    return asked;
  }

  // A resolver of wheels is told only the names and versions of what stays.
  void AddRequirementsOfKept(ResolverQuestion& asked) const {
    for (const InstalledPackage* package : candidates_.kept()) {
      for (Requirement& one : target_.RequirementsOf(*package)) {
        if (question_.ecosystem == Ecosystem::kWheel && one.ecosystem == Ecosystem::kWheel &&
            !one.versions.empty() && candidates_.FindKept(one.name) == nullptr)
          asked.constraints.push_back(std::move(one));
      }
    }
  }

  // Nothing if there is no solution.
  StatusOr<std::optional<Lock>> Resolve(const Branch& branch) {
    const ResolverQuestion asked = QuestionOf(branch);
    Resolved resolved;
    if (question_.resolver) {
      ResolverQuestion with_kept = asked;
      AddRequirementsOfKept(with_kept);
      ASSIGN_OR_RETURN(resolved, question_.resolver(with_kept));
      if (resolved.lock || has_failure_) return resolved.lock;
    }
    // For a resolver's refusal, this finds the two packages to name.
    StatusOr<IndexedSolution> indexed =
        ResolveAmongIndexed(asked, question_.ecosystem, target_, candidates_);
    if (!question_.resolver && (!indexed.ok() || indexed->lock)) {
      RETURN_IF_ERROR(indexed.status());
      return indexed->lock;
    }
    PickResult::Conflict conflict = indexed.ok() ? indexed->conflict : PickResult::Conflict();
    if (branch.clashes.empty()) conflict.refusal = resolved.refusal;
    NoteDeadEnd(branch, std::move(conflict));
    return std::nullopt;
  }

  // The first is the one nearest to the newest releases.
  void NoteDeadEnd(const Branch& branch, PickResult::Conflict declared) {
    if (std::exchange(has_failure_, true)) return;
    failure_ = FailureOf(branch, std::move(declared), question_);
  }

  std::vector<const Build*> AllowedIn(const Branch& branch, std::span<const Build> builds) const {
    std::vector<const Build*> allowed;
    for (const Build& build : builds) {
      const auto clauses = branch.clauses.find(build.info().name);
      if (clauses == branch.clauses.end() ||
          RequirementOf(clauses->first, clauses->second).Allows(build.info()))
        allowed.push_back(&build);
    }
    return allowed;
  }

  int Compare(const std::string& a, const std::string& b) const {
    return CompareVersions(question_.ecosystem, a, b);
  }

  bool IsPinnedByUser(const PackageRef& package) const {
    return std::ranges::any_of(requirements_, [&package](const Requirement& one) {
      return one.name == package.name && ExactVersionOf(one) &&
             (Contains(one.versions, "+") || !Contains(package.version, "+"));
    });
  }

  // Whether the choice hangs on it: it is named, or it is the provider of a pair.
  StatusOr<bool> IsDecisive(const Member& member, const Proposal& proposal, const Branch& branch) {
    const std::string& name = member.package.name;
    if (candidates_.IsNamed(name) || branch.clauses.contains(name) || IsHost(name)) return true;
    // What a conda package requires of a library was derived from its binaries as it was built.
    if (question_.ecosystem == Ecosystem::kConda) return false;
    ASSIGN_OR_RETURN(const std::span<const Build> others, candidates_.Of(name));
    if (others.empty()) return false;
    bool is_linked = false;
    for (const Member& other : proposal.members()) {
      if (!other.build) continue;
      // No package is held back just so that one of its requirements is indexed.
      const auto is_allowed = [&](const Build& build) {
        return !screening_.RequirementAgainst(*other.build, build.info());
      };
      if (std::ranges::none_of(others, is_allowed)) return false;
      is_linked |= Links(*other.build, others[0]);
    }
    return is_linked;
  }

  // For a release that is not indexed: those that are, and only then it itself.
  StatusOr<Branches> StepToIndexed(const Member& member, const Branch& branch) {
    const PackageRef& package = member.package;
    ASSIGN_OR_RETURN(const std::span<const Build> builds, candidates_.Of(package.name));
    const std::vector<const Build*> allowed = AllowedIn(branch, builds);
    Branches next;
    if (!allowed.empty() && !package.version.empty()) {
      const std::string& newest = allowed.front()->info().version;
      const std::string& oldest = allowed.back()->info().version;
      std::string clause = "!=" + package.version;
      if (Compare(newest, package.version) < 0) clause = Cat("<=", PublicVersion(newest));
      if (Compare(oldest, package.version) > 0) clause = Cat(">=", PublicVersion(oldest));
      if (next.emplace_back(branch).clauses[package.name].insert(clause).second) {
        next[0].unindexed.push_back({.kind = Unchecked::Kind::kNewerUnindexed,
                                     .subject = package.name,
                                     .names = {package.version}});
      } else {
        next.clear();
      }
    }
    // Where its indexed releases clash, an older one that nobody has looked at is no answer.
    const auto is_of_it = [&package](const PickResult::Rejected& one) {
      return one.package.name == package.name;
    };
    if (std::ranges::none_of(branch.rejected, is_of_it))
      next.emplace_back(branch).taken_unindexed.insert(package.name);
    return next;
  }

  // Nothing if every member that matters has been looked at, or has to be taken as it is.
  StatusOr<std::optional<Branches>> SeeDecisiveMembers(const Proposal& proposal,
                                                       const Branch& branch) {
    std::vector<const Member*> unseen;
    for (const Member& member : proposal.members()) {
      if (!IsUnindexed(member) || branch.taken_unindexed.contains(member.package.name)) continue;
      ASSIGN_OR_RETURN(const bool is_decisive, IsDecisive(member, proposal, branch));
      if (is_decisive) unseen.push_back(&member);
    }
    if (Want(unseen)) return Branches();
    if (unseen.empty() || question_.takes_unindexed) return std::nullopt;
    return StepToIndexed(*unseen[0], branch);
  }

  // Ends the search, if some of them are to be fetched first.
  bool Want(std::span<const Member* const> members) {
    for (const Member* member : members) {
      if (question_.want && question_.want(*member->locked)) result_.emplace();
    }
    return result_.has_value();
  }

  // Its older releases that clash with the partner too would each cost a question to the resolver.
  Status RuleOutOlder(const Member& member, const Member& partner, Branch& branch) {
    ASSIGN_OR_RETURN(const std::span<const Build> builds, candidates_.Of(member.package.name));
    for (const Build* build : AllowedIn(branch, builds)) {
      const PackageRef older = PackageRef::Of(build->info());
      if (Compare(older.version, member.package.version) >= 0) continue;
      ASSIGN_OR_RETURN(const std::optional<Clash> clash,
                       screening_.ClashBetween(*build, *partner.build));
      const bool is_provider = clash && clash->finding.provider.package == older;
      if (!clash || clash->is_provider_newer != is_provider) break;
      branch.clauses[older.name].insert("!=" + older.version);
      branch.rejected.push_back({older, clash->finding});
    }
    return OkStatus();
  }

  // Otherwise a newer release of it may go with what this one does not.
  StatusOr<bool> IsAtItsNewest(const Member& member, const Branch& branch) {
    if (member.is_kept) return true;
    ASSIGN_OR_RETURN(const std::span<const Build> builds, candidates_.Of(member.package.name));
    const std::vector<const Build*> allowed = AllowedIn(branch, builds);
    return allowed.empty() || Compare(allowed[0]->info().version, member.package.version) <= 0;
  }

  StatusOr<Branches> RuleOutEitherSide(const Clash& clash, const Proposal& proposal,
                                       const Branch& branch) {
    const auto member_of = [&proposal](const std::optional<PackageRef>& package) {
      return package ? proposal.Find(package->name) : nullptr;
    };
    const Member* const consumer = member_of(clash.finding.consumer_package);
    const Member* const provider = member_of(clash.finding.provider.package);
    const Member* const newer = clash.is_provider_newer ? provider : consumer;
    const Member* const older = clash.is_provider_newer ? consumer : provider;
    Branch parent = branch;
    parent.clashes.push_back(clash.finding);
    Branches next;
    for (const Member* member : {newer, older}) {
      if (member == nullptr || member->is_kept || member->package.version.empty() ||
          IsPinnedByUser(member->package))
        continue;
      Branch& child = next.emplace_back(parent);
      const PackageRef& package = member->package;
      child.clauses[package.name].insert("!=" + package.version);
      child.rejected.push_back({package, clash.finding});
      // A conda version has many builds, each for other releases of its providers.
      if (member != newer || older == nullptr || older == newer || !older->build ||
          question_.ecosystem == Ecosystem::kConda)
        continue;
      // A provider is as new as the resolver could make it. A consumer may be an old one that pins
      // nothing.
      ASSIGN_OR_RETURN(const bool is_at_newest, IsAtItsNewest(*older, branch));
      if (older == consumer && !is_at_newest) continue;
      RETURN_IF_ERROR(RuleOutOlder(*member, *older, child));
      if (member == provider && !clash.bound.empty())
        child.clauses[package.name].insert(clash.bound);
    }
    if (next.empty()) NoteDeadEnd(parent, {});
    return next;
  }

  std::optional<Branch> WithMissingHost(const Proposal& proposal, Branch branch) const {
    for (const Member& member : proposal.members()) {
      if (!member.build || member.is_kept || question_.ecosystem != Ecosystem::kWheel) continue;
      const std::string host(HostOf(*member.build));
      if (!host.empty() && proposal.Find(host) == nullptr && branch.added_hosts.insert(host).second)
        return branch;
    }
    return std::nullopt;
  }

  // Gives the branches that it leads to, unless it sets the result.
  StatusOr<Branches> Follow(const Branch& branch) {
    ASSIGN_OR_RETURN(std::optional<Lock> lock, Resolve(branch));
    if (!lock) return Branches();
    ASSIGN_OR_RETURN(const std::unique_ptr<Proposal> proposal,
                     Proposal::Of(*std::move(lock), question_, candidates_, index_));
    ASSIGN_OR_RETURN(const std::optional<Branches> to_indexed,
                     SeeDecisiveMembers(*proposal, branch));
    if (to_indexed && to_indexed->empty() && !result_) NoteDeadEnd(branch, {});
    if (to_indexed) return *to_indexed;
    if (const std::optional<Branch> with_host = WithMissingHost(*proposal, branch))
      return Branches{*with_host};
    ASSIGN_OR_RETURN(const std::optional<Clash> clash, screening_.FirstClash(*proposal));
    if (clash) return RuleOutEitherSide(*clash, *proposal, branch);

    std::vector<const Member*> rest;
    for (const Member& member : proposal->members()) {
      if (IsUnindexed(member) ||
          (member.locked != nullptr && member.locked->state == LockedBuild::State::kOtherBuild))
        rest.push_back(&member);
    }
    if (Want(rest)) return Branches();
    ASSIGN_OR_RETURN(Diagnosis diagnosis, screening_.Load(*proposal));
    const auto curable = std::ranges::find_if_not(diagnosis.findings, IsUpToSystem);
    if (curable != diagnosis.findings.end())
      return RuleOutEitherSide(ClashOfFinding(*curable, *proposal), *proposal, branch);
    ASSIGN_OR_RETURN(result_, SuccessOf(branch, *proposal, std::move(diagnosis), question_,
                                        candidates_, screening_));
    return Branches();
  }

  const PickQuestion& question_;
  const Environment& target_;
  Index& index_;
  Candidates candidates_;
  Screening screening_;
  std::vector<Requirement> requirements_;
  std::optional<PickResult> result_;
  PickResult failure_;
  bool has_failure_ = false;
};

// "What if I upgrade?": the installed packages that would have to change too. Empty if no such
// change helps. Nothing if some build has to be fetched first.
StatusOr<std::optional<std::vector<PackageRef>>> WhatWouldChange(PickQuestion question,
                                                                 Index& index,
                                                                 PickResult::Conflict conflict) {
  const Environment& environment = question.target.environment;
  const size_t named = question.requirements.size();
  const auto is_in_the_way = [&](const std::string& name) {
    return name != "python" && environment.Find(question.ecosystem, name) != nullptr &&
           std::ranges::count(question.requirements, name, &Requirement::name) == 0;
  };
  while (true) {
    const auto next = std::ranges::find_if(conflict.packages, is_in_the_way);
    const std::optional<Requirement> freed = next != conflict.packages.end()
                                                 ? Requirement::Parse(question.ecosystem, *next)
                                                 : std::nullopt;
    if (!freed) return std::vector<PackageRef>();
    question.requirements.push_back(*freed);
    ASSIGN_OR_RETURN(const PickResult result, Search(question, index).Run());
    if (result.conflict) {
      conflict = *result.conflict;
      continue;
    }
    if (result.pins.empty()) return std::nullopt;
    std::vector<PackageRef> changes;
    for (const PickResult::Pin& pin : result.pins) {
      const std::span<const Requirement> added = std::span(question.requirements).subspan(named);
      if (std::ranges::count(added, pin.package.name, &Requirement::name) > 0 &&
          pin.installed != pin.package.version)
        changes.push_back(pin.package);
    }
    return changes;
  }
}

}  // namespace
}  // namespace symdb::pick

namespace symdb {

StatusOr<PickResult> Pick(const PickQuestion& question, Index& index) {
  ASSIGN_OR_RETURN(PickResult result, pick::Search(question, index).Run());
  if (!result.conflict) return result;
  ASSIGN_OR_RETURN(const std::optional<std::vector<PackageRef>> changes,
                   pick::WhatWouldChange(question, index, *result.conflict));
  if (!changes) return PickResult();
  result.conflict->would_change = *changes;
  return result;
}

}  // namespace symdb
