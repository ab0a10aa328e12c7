// missing-library: a needed name resolves nowhere.
#include "core/base/add_once.h"
#include "core/base/path.h"

#include "diagnose/causes/rule.h"

namespace symdb {
namespace {

int WeightOfAbsence(const Facts& facts, const NotFound& missing) {
  // The same words may mean a file for another processor, or a module for another Python.
  const bool by_path = facts.system.os == Os::kLinux && Contains(missing.library, "/");
  const bool some_python = facts.library_kind == LibraryKind::kLibpython && !facts.system.python;
  return facts.FromText() && (by_path || some_python) ? weight::kSecondMeaning : weight::kCertain;
}

SearchedFolders Distinct(const std::vector<std::string>& folders) {
  SearchedFolders searched;
  for (const std::string& folder : folders) AddOnce(searched.folders, NormalPath(folder));
  return searched;
}

Remedy AdviceOnAbsence(const Facts& facts) {
  if (facts.library_kind == LibraryKind::kInterpreter) return Advice::kRestoreInterpreter;
  if (facts.library_kind == LibraryKind::kGpuDriver) return Advice::kInstallGpuDriver;
  if (!facts.other_copies.empty()) return Advice::kReachLibrary;
  if (!facts.plugin_host.empty()) return ImportFirst{facts.plugin_host};
  const bool of_system = facts.library_kind == LibraryKind::kGlibc ||
                         facts.library_kind == LibraryKind::kCompilerRuntime ||
                         facts.library_kind == LibraryKind::kSystem;
  return SuggestNewest(facts).value_or(of_system ? Advice::kSupplySystemLibrary
                                                 : Advice::kSupplyLibrary);
}

}  // namespace

std::optional<Conclusion> MissingLibraryRule(const Facts& facts) {
  const auto* missing = facts.As<NotFound>();
  // Where it is known which builds of a provider hold the library, their versions are the cause.
  if (missing == nullptr || facts.standing) return std::nullopt;
  Conclusion conclusion = Conclude(facts, WeightOfAbsence(facts, *missing));
  if (!missing->searched.empty()) conclusion.evidence.emplace_back(Distinct(missing->searched));
  if (!missing->passed_over.empty()) {
    const Refused& last = missing->passed_over.back();
    conclusion.evidence.emplace_back(RefusedFile{{last.path}, last.refusal, true});
  }
  conclusion.advice = {AdviceOnAbsence(facts)};
  if (facts.library_kind == LibraryKind::kGpuDriver) return conclusion;  // No package holds it.

  for (const OtherCopy& copy : facts.other_copies) {
    conclusion.evidence.emplace_back(copy);
    conclusion.trials.adjustments.emplace_back(EditVariable{EditVariable::Variable::kLibraryPath,
                                                            EditVariable::Edit::kAppend,
                                                            std::string(DirName(copy.path))});
  }
  if (!facts.other_releases.empty())
    conclusion.evidence.emplace_back(OtherReleases{facts.other_releases});
  for (const FileRef& release : facts.other_releases) {
    if (release.package) conclusion.trials.providers.push_back(*release.package);
  }
  conclusion.evidence.insert(conclusion.evidence.end(), facts.absent_requirements.begin(),
                             facts.absent_requirements.end());
  if (!facts.exporters.builds.empty()) conclusion.evidence.emplace_back(facts.exporters);
  conclusion.trials.builds = facts.exporters.builds;
  return conclusion;
}

}  // namespace symdb
