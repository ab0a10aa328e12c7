#include "cure/harm.h"

#include <algorithm>
#include "core/base/add_once.h"
#include "cure/suspects.h"
#include "diagnose/doctor.h"

namespace symdb::cure {
namespace {

// The changed packages and those that require them. One without a module stands for those that
// require it in turn.
Installed PackagesAffected(const Environment& real, const std::vector<PackageChange>& changes) {
  Installed affected;
  for (const PackageChange& change : changes) {
    if (const InstalledPackage* package = real.Find(change.ecosystem, change.package))
      AddOnce(affected, package);
  }
  const size_t changed = affected.size();
  std::multimap<const InstalledPackage*, const InstalledPackage*> dependants;
  for (const InstalledPackage& package : real.packages) {
    for (const Requirement& one : real.RequirementsOf(package))
      dependants.emplace(real.Find(one.ecosystem, one.name), &package);
  }
  for (size_t next = 0; next < affected.size(); ++next) {
    if (affected[next]->info.name == "python" ||
        (next >= changed && !affected[next]->modules.empty()))
      continue;
    for (auto [one, end] = dependants.equal_range(affected[next]); one != end; ++one)
      AddOnce(affected, one->second);
  }
  return affected;
}

}  // namespace

StatusOr<std::vector<std::string>> FilesThatFailInModel(EnvironmentTree& opened) {
  Index no_index;
  Solver no_solver;
  ASSIGN_OR_RETURN(const Diagnosis diagnosis, Examine(opened, no_index, no_solver, {}));
  std::vector<std::string> files;
  for (const Finding& finding : diagnosis.findings)
    files.insert(files.end(), finding.affected.begin(), finding.affected.end());
  return files;
}

StatusOr<bool> HarmCheck::WorkedBefore(const std::string& module) {
  if (kept_.contains(module)) return true;
  if (!worked_.contains(module)) {
    ASSIGN_OR_RETURN(const TestRun run, tester_.Run({{module}}, real_.prefix));
    worked_[module] = run.passed;
  }
  return worked_[module];
}

StatusOr<std::optional<TestRun>> HarmCheck::Find(TrialCopy& copy,
                                                 const std::vector<PackageChange>& changes,
                                                 const TestRun& passing) {
  constexpr size_t kMostOfOnePackage = 8;
  const Environment& environment = copy.environment();
  std::vector<std::string> modules(kept_.begin(), kept_.end());
  const Installed affected = PackagesAffected(real_, changes);
  for (const InstalledPackage* package : affected) {
    const std::string module = MainModuleOf(*package);
    const auto is_its_start = [&](const std::string& file) {
      return file.ends_with(Cat("-packages/", ReplaceAll(module, ".", "/"), "/__init__.py"));
    };
    // A new release may have given its module another name.
    const InstalledPackage* now = environment.Find(package->Ref());
    const bool is_renamed = now != nullptr && MainModuleOf(*now) != module;
    if (!module.empty() && !is_renamed && std::ranges::none_of(passing.loaded, is_its_start))
      AddOnce(modules, module);
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> failing_files,
                   FilesThatFailInModel(copy.opened()));
  std::map<std::string_view, size_t> taken;
  for (const std::string& path : failing_files) {
    for (const FailedOpen& open : passing.observation.trace.failures) {
      const auto owns_it = [&](const InstalledPackage* package) {
        return package->modules.contains(std::string(BaseName(environment.TopOf(path))));
      };
      if (open.opened != path || std::ranges::none_of(affected, owns_it)) continue;
      // The import goes on without it, and so only seems to work.
      TestRun swallowed = passing;
      swallowed.passed = false;
      swallowed.error = swallowed.messages =
          open.message.empty() ? Cat(path, " cannot be loaded") : open.message;
      swallowed.frames = {path};
      return swallowed;
    }
    const std::string module = NameOfModuleFile(copy.opened().tree, environment, path);
    if (!module.empty() && ++taken[environment.TopOf(path)] <= kMostOfOnePackage)
      AddOnce(modules, module);
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> failing, tester_.Failing(modules, copy.prefix()));
  for (const std::string& module : failing) {
    ASSIGN_OR_RETURN(const bool worked, WorkedBefore(module));
    if (worked) {
      ASSIGN_OR_RETURN(TestRun run, tester_.Run({{module}}, copy.prefix()));
      if (!run.passed) return run;
    }
    std::erase(modules, module);
  }
  working_ = std::move(modules);
  return std::nullopt;
}

}  // namespace symdb::cure
