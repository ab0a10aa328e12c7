#include "diagnose/fixes.h"

#include <algorithm>

#include "core/path.h"
#include "diagnose/install_command.h"
#include "diagnose/staging.h"

namespace symdb {
namespace {

constexpr size_t kMostTrials = 12;  // For one package.
constexpr size_t kMostCompanions = 24;

// Each missing thing, under a name that survives a change of version.
std::vector<std::string> ProblemsOf(const Failure& failure) {
  const Loaded* consumer = failure.Consumer();
  const std::string_view who = consumer != nullptr ? LibraryStem(consumer->real_path) : "";
  if (failure.kind != Failure::Kind::kSymbols)
    return {Cat(who, ' ', BaseName(failure.library), ' ', failure.version)};
  std::vector<std::string> problems;
  problems.reserve(failure.symbols.size());
  for (const Symbol& symbol : failure.symbols) problems.push_back(Cat(who, ' ', symbol.name));
  return problems;
}

// A declared requirement that a change would break.
struct Conflict {
  std::string text;
  Ecosystem ecosystem;
  std::string other;  // The package on the unchanged side of it.
};

// Of `environment`, in which `changed` are already staged.
std::vector<Conflict> ConflictsOf(const Environment& environment, std::span<const Build> changed) {
  const auto is_changed = [&](const std::string& name) {
    return std::ranges::any_of(changed,
                               [&](const Build& build) { return build.info().name == name; });
  };
  std::vector<Conflict> conflicts;
  for (const InstalledPackage& package : environment.packages) {
    std::vector<Requirement> requirements = environment.RequirementsOf(package);
    const size_t needed = requirements.size();
    std::ranges::move(ParseRequirements(package.info.ecosystem, package.constraints),
                      std::back_inserter(requirements));
    for (size_t i = 0; i < requirements.size(); ++i) {
      const Requirement& one = requirements[i];
      const bool own = is_changed(package.info.name);
      if (!own && !is_changed(one.name)) continue;
      const InstalledPackage* target = environment.Find(one.ecosystem, one.name);
      if (target != nullptr ? target->info.name != one.name || one.Allows(target->info)
                            : i >= needed)
        continue;
      conflicts.push_back(
          {Cat(package.Label(), " requires ", one.text.substr(0, one.text.find(';')),
               target == nullptr ? ", which is not installed" : ""),
           one.ecosystem, own ? one.name : package.info.name});
    }
  }
  return conflicts;
}

// The installed version first, then outwards from it. Without one, the newest first.
void SortByNearness(std::vector<Build>& builds, const InstalledPackage* installed) {
  std::vector<std::pair<std::tuple<size_t, ptrdiff_t, ptrdiff_t>, Build>> keyed;
  std::vector<std::string> versions;
  for (const Build& build : builds) {
    if (versions.empty() || versions.back() != build.info().version)
      versions.push_back(build.info().version);
  }
  const auto order = [&](const std::string& version) {
    return installed == nullptr
               ? -1
               : CompareVersions(installed->info.ecosystem, version, installed->info.version);
  };
  const auto below =
      std::ranges::count_if(versions, [&](const std::string& one) { return order(one) < 0; });
  for (const Build& build : builds) {
    const ArtifactInfo& info = build.info();
    const auto position = std::ranges::find(versions, info.version) - versions.begin();
    const size_t steps = order(info.version) == 0 ? 0
                         : position < below       ? below - position
                                                  : position - below + 1;
    const ptrdiff_t alike =
        installed == nullptr
            ? 0
            : std::ranges::mismatch(info.build, installed->info.build).in1 - info.build.begin();
    keyed.push_back(
        {{steps, -std::min<ptrdiff_t>(alike, 8), -static_cast<ptrdiff_t>(build.rank)}, build});
  }
  std::ranges::sort(keyed, {}, [](const auto& pair) { return pair.first; });
  for (size_t i = 0; i < builds.size(); ++i) builds[i] = keyed[i].second;
}

class Fixer {
 public:
  Fixer(const Case& at_hand, const Baseline& baseline, Verdict& verdict)
      : case_(at_hand), baseline_(baseline), verdict_(verdict), tolerated_(baseline.problems) {
    for (const Failure* failure : verdict.failures) {
      const std::vector<std::string> problems = ProblemsOf(*failure);
      for (size_t i = 0; i < problems.size(); ++i) {
        if (failure->kind != Failure::Kind::kSymbols ||
            std::ranges::count(verdict.finding.symbols, failure->symbols[i].name) > 0)
          tolerated_.erase(problems[i]);
      }
    }
  }

  Status Run() {
    std::vector<Fix>& fixes = verdict_.finding.fixes;
    const Cause cause = verdict_.finding.cause;
    if (case_.catalog != nullptr && cause != Cause::kClobbered) RETURN_IF_ERROR(TryPackages(fixes));
    const auto at =
        cause == Cause::kShadowed || cause == Cause::kUnderlinked ? fixes.begin() : fixes.end();
    for (const Adjustment& adjustment : verdict_.adjustments) {
      if (std::optional<Fix> fix = Try(adjustment)) {
        fixes.insert(at, *std::move(fix));
        break;
      }
    }
    const bool lasting =
        cause == Cause::kUnderlinked || cause == Cause::kDualAbi || cause == Cause::kLoadOrder;
    if (fixes.empty() || lasting)
      fixes.insert(cause == Cause::kLoadOrder ? fixes.begin() : fixes.end(),
                   verdict_.advice.begin(), verdict_.advice.end());
    return OkStatus();
  }

 private:
  // What would still fail, in words. Empty if nothing would.
  std::string Trouble(Tree& tree, Environment& environment) const {
    Importer importer(tree, environment);
    std::vector<Failure> failures = importer.start_failures();
    std::vector<std::string> roots = importer.Roots();
    roots.insert(roots.end(), baseline_.files.begin(), baseline_.files.end());
    const auto module = [](std::string_view path) {
      return JoinPath(DirName(path), LibraryStem(path));
    };
    for (const std::string& path : verdict_.finding.affected) {
      if (path == environment.python || std::ranges::count(roots, module(path), module) > 0)
        continue;
      // A build that merely lacks the module cures nothing.
      if (tree.Find(path) == nullptr || verdict_.failures.empty())
        return Cat(BaseName(path), " would be missing");
      roots.push_back(path);
    }
    for (const std::string& root : roots) {
      Attempt attempt = importer.Import(root);
      if (attempt.role == Attempt::Role::kRequired)
        std::ranges::move(attempt.failures, std::back_inserter(failures));
    }
    for (Attempt& attempt : importer.FindOrderFailures())
      std::ranges::move(attempt.failures, std::back_inserter(failures));
    for (const Failure& failure : failures) {
      if (!std::ranges::all_of(ProblemsOf(failure), [this](const std::string& one) {
            return tolerated_.contains(one);
          })) {
        const std::string_view who =
            failure.consumer ? BaseName(failure.Consumer()->real_path) : "a module";
        return Cat(who, " would lack ",
                   failure.kind == Failure::Kind::kSymbols ? ShortName(failure.symbols[0].name)
                   : failure.version.empty()               ? failure.library
                                                           : failure.version);
      }
    }
    return "";
  }

  std::optional<Fix> Try(const Adjustment& adjustment) const {
    Tree tree = Tree::Over(case_.tree);
    Environment environment = case_.environment;
    Fix fix{adjustment.summary};
    const auto set = [&fix](std::string_view name, const std::optional<std::string>& value,
                            std::string& variable) {
      if (!value) return;
      variable = *value;
      fix.command = {value->empty() ? "unset" : "export",
                     value->empty() ? std::string(name) : Cat(name, '=', *value)};
    };
    set("LD_LIBRARY_PATH", adjustment.library_path, environment.host.library_path);
    set("LD_PRELOAD", adjustment.preload, environment.host.preload);
    if (!adjustment.patched.empty()) {
      Binary binary = case_.tree.Object(adjustment.patched)->binary();
      binary.needed.push_back(adjustment.added_need);
      tree.Put(adjustment.patched,
               {.type = Tree::Type::kFile,
                .object = std::make_shared<const ObjectFile>(std::move(binary))});
      fix.command = {"patchelf", "--add-needed", adjustment.added_need, adjustment.patched};
    }
    fix.verified = Trouble(tree, environment).empty();
    return fix.verified ? std::optional(fix) : std::nullopt;
  }

  struct Trial {
    std::vector<Conflict> conflicts;
    std::string trouble;
  };

  StatusOr<Trial> Try(std::span<const Build> plan, bool load) const {
    Status status;
    Tree tree = Tree::Over(case_.tree);
    Environment environment = case_.environment;
    for (const Build& build : plan) Stage(*case_.catalog, build, tree, environment, status);
    Trial trial{ConflictsOf(environment, plan), load ? Trouble(tree, environment) : ""};
    RETURN_IF_ERROR(status);
    return trial;
  }

  StatusOr<std::vector<Build>> OtherBuilds(Ecosystem ecosystem, const std::string& name) const {
    ASSIGN_OR_RETURN(std::vector<Build> builds,
                     InstallableBuilds(*case_.catalog, case_.environment, ecosystem, name));
    const InstalledPackage* installed = case_.environment.Find(ecosystem, name);
    if (installed != nullptr && (installed->info.ecosystem != ecosystem || name == "python"))
      builds.clear();
    std::erase_if(builds, [installed](const Build& build) {
      return installed != nullptr && build.info().ecosystem == Ecosystem::kConda &&
             build.info().version == installed->info.version &&
             build.info().build == installed->info.build;
    });
    SortByNearness(builds, installed);
    return builds;
  }

  // Adds the builds of other packages that settle the plan's conflicts, as far as they are indexed.
  Status AddCompanions(std::vector<Build>& plan) const {
    std::set<std::string> tried = {plan[0].info().name};
    while (plan.size() < kMostCompanions) {
      ASSIGN_OR_RETURN(const Trial now, Try(plan, false));
      const auto open = std::ranges::find_if(now.conflicts, [&](const Conflict& one) {
        return one.ecosystem == plan[0].info().ecosystem && !tried.contains(one.other);
      });
      if (open == now.conflicts.end()) break;
      tried.insert(open->other);
      ASSIGN_OR_RETURN(const std::vector<Build> builds, OtherBuilds(open->ecosystem, open->other));
      for (const Build& build : builds) {
        const auto agree = [](const Build& a, const Build& b) {
          return std::ranges::all_of(
              ParseRequirements(a.info().ecosystem, a.contents->dependencies),
              [&](const Requirement& one) {
                return one.name != b.info().name || one.Allows(b.info());
              });
        };
        if (std::ranges::all_of(plan, [&](const Build& other) {
              return agree(build, other) && agree(other, build);
            })) {
          plan.push_back(build);
          break;
        }
      }
    }
    return OkStatus();
  }

  Fix Offer(std::span<const Build> plan, const Trial& trial) const {
    std::vector<ArtifactInfo> infos;
    std::vector<std::string> labels;
    for (const Build& build : plan) {
      infos.push_back(build.info());
      labels.push_back(Cat(build.info().name, ' ', build.info().version));
    }
    const ArtifactInfo& first = infos[0];
    const InstalledPackage* installed = case_.environment.Find(first.ecosystem, first.name);
    if (installed != nullptr && installed->info.version == first.version)
      labels[0] = Cat("another build of ", labels[0], " (", first.file_name, ')');
    Fix fix{Cat("Install ", Join(labels, ", "), '.'), InstallCommand(case_.environment, infos),
            first.name, first.version};
    for (const Conflict& conflict : trial.conflicts) fix.conflicts.push_back(conflict.text);
    fix.verified = true;
    return fix;
  }

  // The nearest build that works and, if that has conflicts, the nearest that has none.
  Status TryBuilds(std::vector<Build> builds, std::vector<Fix>& fixes, bool remark) {
    builds.resize(std::min(builds.size(), kMostTrials));
    bool found = false;
    for (const Build& build : builds) {
      std::vector<Build> plan = {build};
      ASSIGN_OR_RETURN(Trial trial, Try(plan, false));
      if (found && !trial.conflicts.empty()) continue;
      ASSIGN_OR_RETURN(trial, Try(plan, true));
      // A wheel of the installed version may be the very file, and then its companions are the fix.
      const InstalledPackage* installed =
          case_.environment.Find(build.info().ecosystem, build.info().name);
      const bool same = installed != nullptr && installed->info.version == build.info().version &&
                        installed->info.ecosystem == Ecosystem::kWheel;
      if (!trial.trouble.empty() && !trial.conflicts.empty() && !same) {
        RETURN_IF_ERROR(AddCompanions(plan));
        if (plan.size() > 1) {
          ASSIGN_OR_RETURN(trial, Try(plan, true));
        }
      }
      if (trial.trouble.empty()) {
        fixes.push_back(Offer(plan, trial));
        if (std::exchange(found, true) || trial.conflicts.empty()) break;
      } else if (std::exchange(remark, false)) {
        verdict_.finding.evidence.push_back(
            Cat(build.info().name, ' ', build.info().version, " has it, but then ", trial.trouble));
        for (const Conflict& conflict : trial.conflicts)
          verdict_.missing_companions.emplace(conflict.ecosystem, conflict.other);
      }
    }
    return OkStatus();
  }

  Status TryPackages(std::vector<Fix>& fixes) {
    const Ecosystem native =
        case_.environment.kind == "conda" ? Ecosystem::kConda : Ecosystem::kWheel;
    std::set<std::pair<Ecosystem, std::string>> packages;
    for (const InstalledPackage* provider : verdict_.providers)
      packages.emplace(provider->info.ecosystem, provider->info.name);
    for (const ArtifactPtr& offer : verdict_.offers) {
      if (verdict_.providers.empty() && offer->ecosystem == native && packages.size() < 4)
        packages.emplace(native, offer->name);
    }
    const bool any =
        verdict_.finding.cause == Cause::kShadowed || verdict_.finding.cause == Cause::kLoadOrder;
    for (const auto& [ecosystem, name] : packages) {
      ASSIGN_OR_RETURN(std::vector<Build> builds, OtherBuilds(ecosystem, name));
      std::erase_if(builds, [&](const Build& build) {
        return !any &&
               std::ranges::count(verdict_.offers, build.info().sha256, &ArtifactInfo::sha256) == 0;
      });
      if (verdict_.finding.cause == Cause::kRuntimeTooOld)
        std::ranges::sort(builds, {}, &Build::rank);
      RETURN_IF_ERROR(TryBuilds(std::move(builds), fixes, !any));
    }
    const InstalledPackage* consumer = verdict_.consumer;
    if (consumer == nullptr || packages.contains({consumer->info.ecosystem, consumer->info.name}))
      return OkStatus();
    ASSIGN_OR_RETURN(std::vector<Build> builds,
                     OtherBuilds(consumer->info.ecosystem, consumer->info.name));
    std::vector<Fix> own;
    RETURN_IF_ERROR(TryBuilds(std::move(builds), own, false));
    if (own.empty()) return OkStatus();
    const Fix& best = own.back();
    const bool smaller =
        best.conflicts.empty() &&
        (fixes.empty() || best.version == consumer->info.version || !fixes[0].conflicts.empty());
    if (smaller || fixes.size() < 2) fixes.insert(smaller ? fixes.begin() : fixes.end(), best);
    return OkStatus();
  }

  const Case& case_;
  const Baseline& baseline_;
  Verdict& verdict_;
  std::set<std::string> tolerated_;
};

}  // namespace

void Baseline::Add(const Failure& failure) {
  for (std::string& problem : ProblemsOf(failure)) problems.insert(std::move(problem));
}

Status FindFixes(const Case& at_hand, const Baseline& baseline, Verdict& verdict) {
  return Fixer(at_hand, baseline, verdict).Run();
}

}  // namespace symdb
