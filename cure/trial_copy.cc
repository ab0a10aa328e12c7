#include "cure/trial_copy.h"

#include <re2/re2.h>
#include <algorithm>
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "core/packaging/secrets.h"
#include "cure/mirror.h"
#include "cure/records.h"
#include "judge/environment/unmet.h"

namespace symdb::cure {
namespace {

std::vector<UnmetRequirement> NewlyUnmet(const Environment& real, const Environment& copy) {
  std::vector<UnmetRequirement> unmet = UnmetRequirements(copy);
  std::erase_if(unmet, [&real](const UnmetRequirement& one) {
    // The project's own requirements are recorded anew.
    if (one.package->is_direct && real.project && real.project->HasTool()) return true;
    const InstalledPackage* before = real.Find(one.package->Ref());
    return before != nullptr &&
           std::ranges::any_of(UnmetRequirementsOf(real, *before),
                               [&one](const UnmetRequirement& old) {
                                 return old.requirement.name == one.requirement.name;
                               });
  });
  return unmet;
}

uint64_t DeviceOf(std::string path) {
  while (!Exists(path) && path.size() > 1) path = DirName(path);
  return FactsOfFile(path).value_or(FileFacts()).identity.first;
}

}  // namespace

std::string ReasonOfInstaller(const Ran& ran) {
  constexpr size_t kLongest = 400;
  if (ran.timed_out)
    return Cat("the installer did not end within ", limits::kInstallerSeconds, " seconds");
  const std::string lower = Lower(ran.printed);
  size_t start = std::min(lower.find("error"), lower.find("no solution"));
  if (start == std::string::npos) start = lower.size() - std::min(lower.size(), kLongest);
  const std::string reason =
      WithoutSecrets(Join(Words(std::string_view(ran.printed).substr(start)), " "));
  return reason.empty() ? "the installer failed" : reason.substr(0, kLongest);
}

bool SaysIndexIsUnreachable(std::string_view reason) {
  static const RE2 kWords(
      "ConnectionError|ConnectTimeout|ProxyError|SSLError|CondaHTTPError|"
      "error sending request|Subdir \\S+ not loaded|Could not connect|Could not resolve",
      RE2::Latin1);
  return RE2::PartialMatch({reason.data(), reason.size()}, kWords);
}

bool SaysNoBuildFits(std::string_view reason) {
  static const RE2 kWords(
      "No solution found|Could not find a version|conflicting dependencies|"
      "Could not solve|PackagesNotFound|Unsatisfiable|Ignored the following",
      RE2::Latin1);
  return RE2::PartialMatch({reason.data(), reason.size()}, kWords);
}

// Where uv cannot link a file from its cache it copies it, into any file that is there already.
// That may be a link to one of the real environment.
StatusOr<ChildVariables> TrialCopy::InstallerVariables(const Step& step) {
  ChildVariables variables = installer_.VariablesFor(prefix_);
  if (step[0] != "uv") return variables;
  if (!needs_own_cache_) {
    ASSIGN_OR_RETURN(const Ran ran, runner_.Run({"uv", "cache", "dir"}, variables,
                                                std::chrono::seconds(limits::kTestSeconds)));
    const std::string cache = PortablePath(Split(Trim(ran.printed), '\n')[0]);
    needs_own_cache_ = !ran.worked() || DeviceOf(cache) != DeviceOf(prefix_);
  }
  variables.Set("UV_LINK_MODE", "hardlink");
  variables.Set("UV_NO_CACHE", "false");
  if (*needs_own_cache_) variables.Set("UV_CACHE_DIR", workspace_.TrialCache());
  return variables;
}

StatusOr<std::string> TrialCopy::RunSteps(const std::vector<Step>& steps) {
  if (steps.empty())
    return "it lies outside the environment, or has a source that no command can name. An index "
           "whose address has a token must be in the installer's own settings";
  state_.reset();
  for (const Step& step : steps) {
    ASSIGN_OR_RETURN(const ChildVariables variables, InstallerVariables(step));
    ASSIGN_OR_RETURN(const Ran ran,
                     runner_.Run(step, variables, std::chrono::seconds(limits::kInstallerSeconds),
                                 workspace_.lock_descriptor()));
    if (!ran.worked()) return ReasonOfInstaller(ran);
  }
  return "";
}

Status TrialCopy::Read() {
  Variables variables = Variables::Current();
  for (auto& [name, value] : variables.values)
    value = ReplaceAll(value, real_.prefix + '/', prefix_ + '/');
  ASSIGN_OR_RETURN(opened_, OpenEnvironment(PythonIn(real_, prefix_), "", variables));
  return OkStatus();
}

Status TrialCopy::Become(const Proposal& done) {
  if (state_ == ChangesOf(done)) return OkStatus();
  RETURN_IF_ERROR(runner_.CheckLimits());
  RETURN_IF_ERROR(Mirror(real_.prefix, prefix_, Copying::kForTrial));
  for (const Action& action : done) {
    ASSIGN_OR_RETURN(const std::string reason, RunSteps(installer_.ExactSteps(action, prefix_)));
    if (!reason.empty())
      return absl::UnknownError("the installer failed at what it did before: " + reason);
  }
  state_ = ChangesOf(done);
  return Read();
}

StatusOr<std::vector<Step>> TrialCopy::BecomeVenvOf(const std::string& python,
                                                    const Action& action) {
  const auto steps_at = [&](const std::string& prefix) {
    std::vector<Step> steps = installer_.SolvingSteps(action, prefix);
    if (steps.empty()) return steps;
    Step make = {python, "-m", "venv", prefix};
    if (steps[0][0] == "uv") make = {"uv", "venv", "--python", python, prefix};
    steps.insert(steps.begin(), make);
    return steps;
  };
  state_.reset();
  RemoveTree(prefix_);
  ASSIGN_OR_RETURN(const std::string reason, RunSteps(steps_at(prefix_)));
  if (!reason.empty() || !Read().ok() || !StrangerInCopy().empty()) return std::vector<Step>();
  return steps_at(real_.prefix);
}

// Empty if there is none.
std::string TrialCopy::StrangerInCopy() const {
  for (const InstalledPackage& package : environment().packages) {
    const InstalledPackage* old = real_.Find(Ecosystem::kWheel, package.info.name);
    if (old != nullptr && IsAnotherProject(*old, package)) return package.info.name;
  }
  return "";
}

// Returns whether there was any.
bool TrialCopy::AddDependants(Action& action) const {
  const size_t count = action.requirements.size();
  for (const UnmetRequirement& unmet : NewlyUnmet(real_, environment())) {
    const ArtifactInfo& info = unmet.package->info;
    if (info.ecosystem != action.ecosystem() || unmet.package->is_direct || action.Names(info.name))
      continue;
    action.builds.push_back({{.ecosystem = info.ecosystem, .name = info.name}});
    action.requirements.push_back(info.name);
  }
  return action.requirements.size() > count;
}

StatusOr<std::string> TrialCopy::Do(Action& action) {
  constexpr int kMostRounds = 3;
  const Environment before = environment();
  Action widened = action;
  for (int round = 0; round < kMostRounds; ++round) {
    ASSIGN_OR_RETURN(const std::string reason, RunSteps(installer_.SolvingSteps(widened, prefix_)));
    // No release of a dependant takes the change. It stands, and breaks that one's requirement.
    if (round > 0 && SaysNoBuildFits(reason)) break;
    if (!reason.empty()) return reason;
    RETURN_IF_ERROR(Read());
    action.changes = ChangesBetween(before, environment());
    if (action.ecosystem() == Ecosystem::kWheel && action.kind != Action::Kind::kRemove)
      action.changes = AsChangesOfWheels(std::move(action.changes));
    // Nothing has run its code yet.
    for (const PackageChange& change : action.changes) {
      if (change.ecosystem == Ecosystem::kWheel && !change.to.empty() &&
          !widened.Names(change.package) && installer_.HasOwnSource(change.package))
        return Cat("it would replace ", change.package, ", which comes from a source of its own");
    }
    if (std::string stranger = StrangerInCopy(); !stranger.empty())
      return Cat("the index's ", stranger, " seems to be another project than the installed one");
    if (action.kind != Action::Kind::kInstall || !AddDependants(widened)) break;
  }
  for (const PinnedBuild& pin : action.builds) {
    const ArtifactInfo& info = pin.info;
    if (action.kind == Action::Kind::kReinstall &&
        std::ranges::count(action.changes, info.name, &PackageChange::package) == 0)
      action.changes.push_back({.ecosystem = info.ecosystem,
                                .package = info.name,
                                .from = info.version,
                                .to = info.version});
  }
  return action.changes.empty() ? "the installer changed nothing" : "";
}

std::optional<BrokenRequirement> TrialCopy::NewlyBroken() const {
  const std::vector<UnmetRequirement> unmet = NewlyUnmet(real_, environment());
  if (unmet.empty()) return std::nullopt;
  return BrokenRequirement{unmet[0].package->Ref(), unmet[0].requirement.WithoutMarker(),
                           unmet[0].installed != nullptr};
}

}  // namespace symdb::cure
