#include "cure/ideas.h"

#include <re2/re2.h>
#include <algorithm>
#include "core/base/add_once.h"
#include "cure/records.h"
#include "judge/data/packages.h"
#include "judge/environment/unmet.h"
#include "judge/requirements.h"

namespace symdb::cure {
namespace {

using Direction = VersionSteps::Direction;

// Ranks. What the files show comes first, then what the failure names, and then guesses.
constexpr int kShown = 0;
constexpr int kNamed = 2;
constexpr int kNearby = 4;
constexpr int kGuessed = 7;

bool LacksSystemLibrary(const Finding& finding) {
  const auto installs = [](const Fix& fix) { return fix.installation.has_value(); };
  // Python code has asked for it. What a binary links, another package may well bring.
  if (finding.cause == Cause::kMissingLibrary && !Contains(finding.consumer.path, ".so") &&
      std::ranges::none_of(finding.fixes, installs))
    return true;
  return std::ranges::any_of(finding.fixes, [](const Fix& fix) {
    const auto* advice = std::get_if<Advice>(&fix.remedy);
    return (std::holds_alternative<InstallSystemPackages>(fix.remedy) && !fix.installation) ||
           (advice != nullptr && *advice == Advice::kInstallGpuDriver);
  });
}

class IdeaList {
 public:
  IdeaList(const Environment& real, const Environment& environment, const TestRun& run,
           const Diagnosis& diagnosis)
      : real_(real),
        environment_(environment),
        run_(run),
        diagnosis_(diagnosis),
        suspects_(FindSuspects(environment, run, diagnosis)) {}

  std::vector<Idea> Take() && {
    AddSync();
    AddForSharedModules();
    AddForDamage();
    AddFixesOfModel();
    AddForUnmetRequirements();
    AddMissingPackages();
    AddOtherVersions();
    AddJointUpgrade();
    AddFreshCopies();
    return std::move(ideas_);
  }

 private:
  void Add(int rank, Proposal proposal) {
    const auto is_direct = [this](const PinnedBuild& pin) {
      const InstalledPackage* installed = environment_.Find(PackageRef::Of(pin.info));
      return installed != nullptr && installed->is_direct;
    };
    for (const Action& action : proposal) {
      if (action.builds.empty() || std::ranges::any_of(action.builds, is_direct)) return;
    }
    ideas_.push_back({rank, std::move(proposal)});
  }

  bool IsSuspect(const InstalledPackage* package) const {
    return std::ranges::count(suspects_.All(), package) > 0;
  }

  // The environment may only have drifted from its project's lock.
  void AddSync() {
    if (&real_ != &environment_) return;
    Action sync{.is_sync = true};
    for (const ArtifactInfo& locked : real_.lock_state.drift) {
      if (real_.ProjectRequirementAgainst(locked) != nullptr) return;
      const std::string missing = MissingModuleOf(run_);
      const bool matters = real_.Find(locked.ecosystem, locked.name) != nullptr ||
                           IsPackageOfModule(locked.name, missing.substr(0, missing.find('.')));
      if (matters && (sync.builds.empty() || sync.ecosystem() == locked.ecosystem))
        sync.builds.push_back({locked});
    }
    Add(kShown - 1, {sync});
  }

  void AddReplacement(int rank, const InstalledPackage& old, Ecosystem ecosystem,
                      const std::string& name) {
    if (old.info.ecosystem != Ecosystem::kWheel) return;
    Action install = InstallingWithin(ecosystem, name);
    // pip has removed the files of conda's package, whose record is still there.
    if (ecosystem == Ecosystem::kConda) install.kind = Action::Kind::kReinstall;
    Add(rank, {Removing(old.info), install});
  }

  void AddFixOfModel(const Fix& fix, int rank) {
    if (const auto* use = std::get_if<UseLighterPackage>(&fix.remedy)) {
      if (const InstalledPackage* old = environment_.Find(Ecosystem::kWheel, use->installed))
        AddReplacement(rank, *old, Ecosystem::kWheel, use->lighter);
    } else if (const auto* swap = std::get_if<UseCondaPackage>(&fix.remedy)) {
      if (const InstalledPackage* old = environment_.Find(Ecosystem::kWheel, swap->name))
        AddReplacement(rank, *old, Ecosystem::kConda, swap->name);
    } else if (fix.installation && !std::holds_alternative<SyncProject>(fix.remedy)) {
      const Installation& installation = *fix.installation;
      const bool is_again = installation.again && installation.builds.size() == 1;
      Add(rank, {{is_again ? Action::Kind::kReinstall : Action::Kind::kInstall, installation.builds,
                  installation.requirements}});
    }
  }

  void AddFixesOfModel() {
    for (const Finding& finding : diagnosis_.findings) {
      int rank = finding.confidence == Confidence::kUnknown ? kNearby : kShown;
      for (const Fix& fix : finding.fixes) {
        const size_t count = ideas_.size();
        AddFixOfModel(fix, rank + (fix.conflicts.empty() ? 0 : 1));
        rank += static_cast<int>(ideas_.size() - count);
      }
    }
  }

  // Two packages that install one module have overwritten each other's files.
  void AddForSharedModules() {
    std::set<Installed> groups;
    for (const InstalledPackage* suspect : suspects_.All()) {
      Installed owners = OwnersOfModule(environment_, ReplaceAll(MainModuleOf(*suspect), ".", "/"));
      std::ranges::sort(owners, [](const InstalledPackage* a, const InstalledPackage* b) {
        return CompareVersions(Ecosystem::kWheel, a->info.version, b->info.version) > 0;
      });
      if (owners.size() < 2 || !groups.insert(owners).second) continue;
      for (const InstalledPackage* kept : owners) {
        Proposal alone;
        for (const InstalledPackage* other : owners) {
          if (other != kept && other->info.ecosystem == Ecosystem::kWheel)
            alone.push_back(Removing(other->info));
        }
        alone.push_back(Reinstalling(kept->info));
        const int later = kept == owners[0] ? 0 : 1;
        if (alone.size() > 1) Add(kShown + later, alone);
        Add(kShown + later + 1, {alone.back()});
      }
    }
  }

  void AddForDamage() {
    for (const Installed* packages : {&suspects_.running, &suspects_.named}) {
      for (const InstalledPackage* package : *packages) {
        Action again = Reinstalling(package->info);
        again.damaged_file = DamagedFileOf(*package);
        if (!again.damaged_file.empty()) Add(kShown, {again});
      }
    }
  }

  // Whether it misses a library, and all that it requires in vain is absent.
  bool LacksLibraryOfRequirement(const InstalledPackage& package) const {
    const auto is_it = [&package](const Finding& finding) {
      return finding.cause == Cause::kMissingLibrary && finding.consumer_package == package.Ref();
    };
    const auto is_absent = [](const UnmetRequirement& unmet) { return unmet.installed == nullptr; };
    return std::ranges::any_of(diagnosis_.findings, is_it) &&
           std::ranges::all_of(UnmetRequirementsOf(environment_, package), is_absent);
  }

  // Those of one package are met together, and those on one package too.
  void AddForUnmetRequirements() {
    const std::vector<UnmetRequirement> all = UnmetRequirements(environment_);
    std::map<const InstalledPackage*, std::vector<Requirement>> by_package;
    for (const UnmetRequirement& unmet : all) {
      if (!unmet.requirement.by_url) by_package[unmet.package].push_back(unmet.requirement);
    }
    for (const InstalledPackage& package : environment_.packages) {
      if (!by_package.contains(&package)) continue;
      const bool is_running = std::ranges::count(suspects_.running, &package) > 0;
      const bool wants_suspect = std::ranges::any_of(all, [&](const UnmetRequirement& unmet) {
        return unmet.package == &package && IsSuspect(unmet.installed);
      });
      int rank = kGuessed;
      if (IsSuspect(&package) || wants_suspect) rank = kNamed + 1;
      if (is_running || (IsSuspect(&package) && wants_suspect)) rank = kShown;
      // Adding what it requires changes less than another release of it would.
      if (LacksLibraryOfRequirement(package)) rank = kShown - 1;
      Add(rank, {Meeting(by_package[&package])});
      // One of them may be out of reach, and not matter.
      if (by_package[&package].size() == 1 || rank == kGuessed) continue;
      for (const UnmetRequirement& unmet : all) {
        if (unmet.package == &package && (unmet.installed == nullptr || IsSuspect(unmet.installed)))
          Add(rank + kNamed, {Meeting({&unmet.requirement, 1})});
      }
    }
  }

  // What the packages that were running, or the project, require in any case or for some extra.
  std::vector<Requirement> AbsentRequirements() const {
    std::vector<Requirement> absent;
    for (const InstalledPackage* package : suspects_.All())
      std::ranges::move(RequirementsWithAnyExtra(package->info.ecosystem, package->dependencies,
                                                 environment_.ForMarkers()),
                        std::back_inserter(absent));
    for (const Declaration& declared : real_.declarations) absent.push_back(declared.requirement);
    std::erase_if(absent, [this](const Requirement& one) {
      return one.by_url || environment_.Find(one.ecosystem, one.name) != nullptr;
    });
    return absent;
  }

  // As in "please `pip install soundfile`" and "pip install 'dask[dataframe]'".
  void AddWhatMessageAsksFor() {
    static const RE2 kAdvice(
        R"(pip3? install (?:-[\w-]+ )*['"`]?([A-Za-z][\w.-]*\w)(?:\[([\w,-]+)\])?)", RE2::Latin1);
    std::string name;
    std::string extras;
    if (suspects_.running.empty() || !RE2::PartialMatch(run_.messages, kAdvice, &name, &extras))
      return;
    const InstalledPackage* installed = environment_.Find(Ecosystem::kWheel, NormalizeName(name));
    if (installed == nullptr)
      return Add(kNamed, {InstallingWithin(Ecosystem::kWheel, NormalizeName(name))});
    InstalledPackage with_extras = *installed;
    for (const std::string_view extra : Split(extras, ','))
      with_extras.extras.push_back(NormalizeName(extra));
    std::vector<Requirement> wanted;
    for (UnmetRequirement& unmet : UnmetRequirementsOf(environment_, with_extras))
      wanted.push_back(std::move(unmet.requirement));
    Add(kShown + 1, {Meeting(wanted)});
  }

  void AddMissingPackages() {
    const std::string missing = MissingModuleOf(run_);
    const std::string top = missing.substr(0, missing.find('.'));
    const std::vector<std::string> words = WordsOfMessages(run_);
    std::set<std::string> added;
    for (const Requirement& one : AbsentRequirements()) {
      const auto is_its_module = [&one](const std::string& word) {
        return IsPackageOfModule(one.name, word);
      };
      const bool is_missing = is_its_module(top) || is_its_module(ReplaceAll(missing, ".", "-"));
      if ((is_missing || std::ranges::any_of(words, is_its_module)) &&
          added.insert(one.name).second)
        Add(is_missing ? kShown : kNamed, {Meeting({&one, 1})});
    }
    for (const std::string& module : MissingModulesOf(run_)) {
      const std::string known(PackageOfModule(module.substr(0, module.find('.'))));
      if (known.empty() || !added.insert(known).second ||
          environment_.Find(Ecosystem::kWheel, known) != nullptr)
        continue;
      if (environment_.kind == EnvironmentKind::kConda)
        Add(kShown, {InstallingWithin(Ecosystem::kConda, known)});
      Add(kShown + 1, {InstallingWithin(Ecosystem::kWheel, known)});
    }
    AddWhatMessageAsksFor();
  }

  // Another version of a large package costs a long download, and the project has its own wishes.
  int CostOfChanging(const InstalledPackage& package) const {
    constexpr uint64_t kLargeBytes = 300'000'000;
    uint64_t bytes = 0;
    for (const RecordedFile& file : package.libraries) bytes += file.size;
    const auto has_range = [](const Declaration* declared) {
      return Contains(declared->requirement.versions, "=");
    };
    const bool is_chosen = std::ranges::any_of(
        real_.DeclarationsOf(package.info.ecosystem, package.info.name), has_range);
    return (bytes > kLargeBytes ? 3 : 0) + (is_chosen ? 1 : 0);
  }

  // Then it is the other package that would have to change, and this one follows.
  bool IsPinnedByAnother(const InstalledPackage& package) const {
    return std::ranges::any_of(environment_.packages, [&](const InstalledPackage& other) {
      return std::ranges::any_of(environment_.RequirementsOf(other), [&](const Requirement& one) {
        return one.name == package.info.name && one.IsPinnedTo(package.info.version);
      });
    });
  }

  void AddVersions(int rank, const InstalledPackage& package, Direction direction, int most_steps) {
    if (package.is_direct) return;
    if (IsPinnedByAnother(package)) rank += kGuessed;
    Idea idea{.rank = rank + CostOfChanging(package),
              .package = package.Ref(),
              .steps = VersionSteps(package.info.version, direction, most_steps)};
    for (const Finding& finding : diagnosis_.findings) {
      for (const RejectedBuild& rejected : finding.tried) {
        if (rejected.build.name == package.info.name)
          AddOnce(idea.ruled_out, rejected.build.version);
      }
    }
    ideas_.push_back(std::move(idea));
  }

  void AddOtherVersions() {
    constexpr int kLongSearch = 8;
    constexpr int kShortSearch = 3;
    const Installed& running = suspects_.running;
    // Only a release that brings the library along can help then.
    if (!diagnosis_.findings.empty() && LacksSystemLibrary(diagnosis_.findings[0])) {
      if (running.empty()) return;
      AddVersions(kNamed, *running[0], Direction::kUp, 1);
      return AddVersions(kNearby, *running[0], Direction::kDown, 1);
    }
    for (size_t i = 0; i < running.size(); ++i) {
      const int depth = static_cast<int>(std::min<size_t>(i, 2));
      // The outermost is the one that the user asked for, and that should rather not get older.
      const bool is_outermost = i + 1 == running.size();
      AddVersions(kNamed + depth, *running[i], Direction::kUp, kLongSearch);
      AddVersions(is_outermost ? kGuessed : kNamed + 1 + depth, *running[i], Direction::kDown,
                  is_outermost ? kShortSearch : kLongSearch);
    }
    int rank = kNamed;
    for (const InstalledPackage* package : suspects_.named) {
      AddVersions(rank - 1, *package, Direction::kDown, kLongSearch);
      AddVersions(rank++, *package, Direction::kUp, kLongSearch);
    }
    rank = kNearby;
    for (const InstalledPackage* package : suspects_.required) {
      AddVersions(rank, *package, Direction::kDown, kLongSearch);
      AddVersions(++rank + 1, *package, Direction::kUp, kShortSearch);
    }
  }

  // xmlsec and lxml have to be built with the same libxml2, so no new release of one alone helps.
  void AddJointUpgrade() {
    if (suspects_.running.empty() || suspects_.named.empty()) return;
    const ArtifactInfo& first = suspects_.running[0]->info;
    const ArtifactInfo& second = suspects_.named[0]->info;
    if (first.ecosystem != second.ecosystem) return;
    const auto later = [](const ArtifactInfo& info) {
      return Requirement{.ecosystem = info.ecosystem,
                         .name = info.name,
                         .versions = Cat('>', PublicVersion(info.version))};
    };
    Add(kNearby + CostOfChanging(*suspects_.named[0]),
        {Meeting(std::vector{later(first), later(second)})});
  }

  // The same release, from the installer's index or from conda's channel, or the patch before it.
  void AddFreshCopies() {
    if (!diagnosis_.findings.empty() && LacksSystemLibrary(diagnosis_.findings[0])) return;
    Installed near = suspects_.named;
    if (!suspects_.running.empty()) near.insert(near.begin(), suspects_.running[0]);
    int rank = kNearby;
    for (const InstalledPackage* package : near) {
      const ArtifactInfo& info = package->info;
      const bool is_own_build =
          info.ecosystem == Ecosystem::kWheel && !package->published && !package->libraries.empty();
      Add(is_own_build ? kNamed : rank, {Reinstalling(info)});
      if (environment_.kind == EnvironmentKind::kConda)
        AddReplacement(rank, *package, Ecosystem::kConda, info.name);
      Add(++rank + 1,
          {InstallingWithin(info.ecosystem, info.name, Cat('<', PublicVersion(info.version)))});
    }
  }

  const Environment& real_;
  const Environment& environment_;
  const TestRun& run_;
  const Diagnosis& diagnosis_;
  const Suspects suspects_;
  std::vector<Idea> ideas_;
};

}  // namespace

std::vector<Idea> IdeasFor(const Environment& real, const Environment& environment,
                           const TestRun& run, const Diagnosis& diagnosis) {
  return IdeaList(real, environment, run, diagnosis).Take();
}

}  // namespace symdb::cure
