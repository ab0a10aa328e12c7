#include "cure/search.h"

#include <algorithm>
#include "core/base/limits.h"
#include "core/base/path.h"
#include "cure/mirror.h"
#include "report/report.h"

namespace symdb::cure {
namespace {

using TrialOutcome = TriedCure::Outcome;

std::vector<PackageChange> SortedChanges(const Proposal& done) {
  std::vector<PackageChange> changes = ChangesOf(done);
  std::ranges::sort(changes);
  return changes;
}

// Or the installer would be free to take an earlier change back.
void KeepEarlierChanges(const Proposal& done, Action& action) {
  if (action.kind != Action::Kind::kInstall) return;
  for (const PackageChange& change : ChangesOf(done)) {
    const auto asked_for_it = [&change](const Action& earlier) {
      return earlier.Names(change.package);
    };
    if (change.from.empty() || change.to.empty() || change.ecosystem != action.ecosystem() ||
        action.Names(change.package) || std::ranges::none_of(done, asked_for_it))
      continue;
    action.builds.push_back({{.ecosystem = change.ecosystem,
                              .name = change.package,
                              .version = change.to,
                              .build = change.build}});
  }
}

std::string VersionTaken(const Proposal& done, const PackageRef& package) {
  for (const PackageChange& change :
       done.empty() ? std::vector<PackageChange>() : done.back().changes) {
    if (change.package == package.name && change.ecosystem == package.ecosystem) return change.to;
  }
  return "";
}

}  // namespace

void CureSearch::AddLines(int rank, const std::shared_ptr<const State>& state,
                          std::vector<Idea> ideas) {
  for (Idea& idea : ideas) {
    // Another version of what was just changed is a step of the earlier search.
    const auto has_changed_it = [&idea](const PackageChange& change) {
      return change.package == idea.package.name && !change.from.empty() &&
             change.from != change.to;
    };
    if (!state->done.empty() && state->done.back().Names(idea.package.name) &&
        std::ranges::any_of(state->done.back().changes, has_changed_it))
      idea.rank += 3;
    lines_.push_back({rank + idea.rank, state, std::move(idea)});
  }
}

Status CureSearch::Expand(const Line& line) {
  RETURN_IF_ERROR(tools_.copy.Become(line.from->done));
  ASSIGN_OR_RETURN(const Diagnosis diagnosis, tools_.diagnose(line.from->run));
  AddLines(line.rank, line.from,
           IdeasFor(tools_.real, tools_.copy.environment(), line.from->run, diagnosis));
  return OkStatus();
}

std::optional<Proposal> CureSearch::NextProposal(Line& line) {
  Idea& idea = *line.idea;
  if (!idea.steps)
    return idea.proposal.empty() ? std::nullopt : std::optional(std::exchange(idea.proposal, {}));
  std::optional<std::string> range = idea.steps->NextRange();
  if (!range) return std::nullopt;
  for (const std::string& version : idea.ruled_out) Append(*range, ",!=", version);
  return Proposal{InstallingWithin(idea.package.ecosystem, idea.package.name, *range)};
}

Status CureSearch::Judge(const State& from, Trial& trial) {
  TriedCure& tried = trial.tried;
  TestRun& run = trial.state.run;
  const auto [known, is_new] = known_.try_emplace(SortedChanges(trial.state.done));
  auto& [signature, is_harm] = known->second;
  if (is_new) {
    ASSIGN_OR_RETURN(run, tools_.tester.Run(test_, tools_.copy.prefix()));
    const auto is_real = [this](const std::string& file) {
      return IsUnder(file, tools_.real.prefix + "/lib");
    };
    if (!test_.command.empty() && std::ranges::any_of(run.frames, is_real))
      result_.obstacle = FixResult::Obstacle::kBypassesCopy;
    is_harm = run.passed;
    if (const std::optional<BrokenRequirement> broken = tools_.copy.NewlyBroken();
        broken && run.passed) {
      run = {.error = Cat(broken->package.name, ' ', broken->package.version, " requires ",
                          broken->requirement)};
    } else if (run.passed) {
      ASSIGN_OR_RETURN(std::optional<TestRun> harm,
                       tools_.harm.Find(tools_.copy, tried.changes, run));
      if (harm) run = *std::move(harm);
    }
    signature = run.passed ? "" : Cat('!', run.Signature());
    tried.error = ReplaceAll(run.error, tools_.copy.prefix(), tools_.real.prefix);
  }
  tried.outcome = is_harm ? TrialOutcome::kHarmful : TrialOutcome::kOtherFailure;
  if (signature == Cat('!', from.run.Signature())) tried.outcome = TrialOutcome::kSameFailure;
  if (signature.empty()) tried.outcome = TrialOutcome::kCures;
  return OkStatus();
}

StatusOr<CureSearch::Trial> CureSearch::Try(const State& from, Proposal proposal) {
  Trial trial{.state = {from.done}};
  for (const Action& action : proposal)
    std::ranges::move(action.Asked(), std::back_inserter(trial.tried.asked));
  tools_.console.Tell(
      TrialStartText(result_.tried.size() + 1, ChangesOf(from.done), trial.tried.asked));
  RETURN_IF_ERROR(tools_.copy.Become(from.done));
  for (Action& action : proposal) {
    Action widened = action;
    KeepEarlierChanges(from.done, widened);
    ASSIGN_OR_RETURN(trial.tried.error, tools_.copy.Do(widened));
    if (!trial.tried.error.empty()) break;
    action.changes = std::move(widened.changes);
    trial.state.done.push_back(std::move(action));
  }
  if (trial.tried.error.empty()) {
    trial.tried.changes = ChangesOf(trial.state.done);
    tools_.copy.NoteDone(trial.state.done);
    trial.state.bytes =
        BytesOfPaths(tools_.copy.prefix(), Differences(tools_.copy.prefix(), tools_.real.prefix));
    bytes_ += trial.state.bytes - std::min(trial.state.bytes, from.bytes);
    RETURN_IF_ERROR(Judge(from, trial));
  } else {
    trial.state.done.clear();
    if (SaysIndexIsUnreachable(trial.tried.error)) {
      result_.obstacle = FixResult::Obstacle::kUnreachable;
      result_.detail = trial.tried.error;
    } else if (SaysNoBuildFits(trial.tried.error)) {
      trial.tried.outcome = TrialOutcome::kNoSuchBuild;
    }
  }
  tools_.console.Tell(TrialEndText(trial.tried));
  result_.tried.push_back(trial.tried);
  return trial;
}

void CureSearch::FollowUp(const Line& line, Trial trial) {
  constexpr size_t kMostActions = 8;
  constexpr int kSetback = 5;
  const State& state = trial.state;
  // It was met before, or nothing ran that could say more.
  if (state.run.observation.program.empty() || state.done.size() >= kMostActions) return;
  const bool has_added =
      std::ranges::any_of(state.done.back().changes, [&state](const PackageChange& change) {
        return change.from.empty() && state.done.back().Names(change.package);
      });
  // One message may list several modules that are missing.
  const bool lacks_more = has_added && !MissingModulesOf(state.run).empty();
  if (trial.tried.outcome == TrialOutcome::kSameFailure && !lacks_more) return;
  const bool got_further = trial.tried.outcome == TrialOutcome::kHarmful ||
                           state.run.loaded.size() >= line.from->run.loaded.size();
  int rank = line.rank + (got_further ? 1 : kSetback);
  if (got_further && !line.idea->steps) --rank;
  lines_.push_front({rank, std::make_shared<const State>(std::move(trial.state))});
}

bool CureSearch::IsWithinLimits() {
  if (result_.tried.size() >= limits_.trials) {
    result_.obstacle = FixResult::Obstacle::kTrialLimit;
  } else if (bytes_ > limits_.bytes) {
    result_.obstacle = FixResult::Obstacle::kDownloadLimit;
  }
  return result_.obstacle == FixResult::Obstacle::kNone;
}

StatusOr<std::optional<Proposal>> CureSearch::Run() {
  std::optional<Proposal> cure;
  while (!lines_.empty() && IsWithinLimits()) {
    const auto line = std::ranges::min_element(lines_, {}, &Line::rank);
    if (!line->idea) RETURN_IF_ERROR(Expand(*line));
    std::optional<Proposal> proposal = line->idea ? NextProposal(*line) : std::nullopt;
    if (!proposal) {
      lines_.erase(line);
      continue;
    }
    std::vector<std::string> key;
    for (const PackageChange& change : SortedChanges(line->from->done))
      key.push_back(Cat(change.package, ' ', change.to));
    for (const Action& action : *proposal)
      std::ranges::move(action.Asked(), std::back_inserter(key));
    if (!proposed_.insert(key).second && !line->idea->steps) continue;

    ASSIGN_OR_RETURN(Trial trial, Try(*line->from, *std::move(proposal)));
    if (line->idea->steps)
      line->idea->steps->Learn(trial.tried.outcome,
                               VersionTaken(trial.state.done, line->idea->package));
    if (trial.tried.outcome == TrialOutcome::kCures) {
      cure = std::move(trial.state.done);
      // Only a nearer version of the same package is still of interest.
      lines_ = {*line};
      continue;
    }
    const bool was_installed = !trial.state.done.empty();
    if (was_installed && !cure) FollowUp(*line, std::move(trial));
    // A version between two that fail in different ways is a smaller change than any on top.
    if (!was_installed || !line->idea->steps || !line->idea->steps->IsHalving()) ++line->rank;
  }
  if (cure) result_.obstacle = FixResult::Obstacle::kNone;
  lines_.clear();
  known_.clear();
  proposed_.clear();
  return cure;
}

StatusOr<std::optional<Proposal>> CureSearch::Find(const Test& test, const TestRun& run,
                                                   const Diagnosis& diagnosis) {
  test_ = test;
  AddLines(0, std::make_shared<const State>(State{.run = run}),
           IdeasFor(tools_.real, tools_.real, run, diagnosis));
  return Run();
}

StatusOr<std::optional<Proposal>> CureSearch::FindAfter(const Test& test, const Proposal& start) {
  test_ = test;
  RETURN_IF_ERROR(tools_.copy.Become(start));
  ASSIGN_OR_RETURN(TestRun run, tools_.tester.Run(test, tools_.copy.prefix()));
  if (run.passed) return start;
  lines_.push_back({0, std::make_shared<const State>(State{start, std::move(run)})});
  return Run();
}

}  // namespace symdb::cure
