// missing-library: a needed name resolves nowhere.
#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"

#include "diagnose/causes/rule.h"

namespace symdb {
namespace {

// No list of Windows' own DLLs is whole.
bool MayComeWithWindows(const Facts& facts, const NotFound& missing) {
  const auto is_system32 = [](const std::string& folder) {
    return Lower(BaseName(folder)) == "system32";
  };
  return facts.system.os == Os::kWindows && !facts.FromText() &&
         std::ranges::none_of(missing.searched, is_system32) && facts.exporters.builds.empty() &&
         facts.other_copies.empty() && !facts.provider;
}

Ground GroundOfAbsence(const Facts& facts, const NotFound& missing) {
  // The same words may mean a file for another processor, or a module for another Python.
  const bool by_path = facts.habits().calls_foreign_file_absent && Contains(missing.library, "/");
  const bool some_python = facts.library_kind == LibraryKind::kLibpython && !facts.system.python;
  return facts.FromText() && (by_path || some_python) ? Ground::kSecondMeaning : Ground::kCertain;
}

SearchedFolders Distinct(const std::vector<std::string>& folders) {
  SearchedFolders searched;
  for (const std::string& folder : folders) AddOnce(searched.folders, NormalPath(folder));
  return searched;
}

std::vector<Remedy> AdviceOnAbsence(const Facts& facts) {
  if (!facts.remedies_of_flaw.empty()) return facts.remedies_of_flaw;
  if (facts.library_kind == LibraryKind::kInterpreter) return {Advice::kRestoreInterpreter};
  if (facts.library_kind == LibraryKind::kGpuDriver) return {Advice::kInstallGpuDriver};
  if (!facts.other_copies.empty()) return {Advice::kReachLibrary};
  if (!facts.plugin_host.empty()) return {ImportFirst{facts.plugin_host}};
  if (facts.range_breach)
    return {Within(*facts.range_breach->provider.package, facts.range_breach->versions)};
  std::vector<Remedy> advice(facts.system_packages.begin(), facts.system_packages.end());
  if (facts.lighter_package) advice.emplace_back(*facts.lighter_package);
  if (!advice.empty()) return advice;
  const bool of_system = facts.library_kind == LibraryKind::kGlibc ||
                         facts.library_kind == LibraryKind::kCompilerRuntime ||
                         facts.library_kind == LibraryKind::kSystem ||
                         facts.library_kind == LibraryKind::kWindowsSystem;
  return {SuggestNewest(facts).value_or(of_system ? Advice::kSupplySystemLibrary
                                                  : Advice::kSupplyLibrary)};
}

// Windows and Qt say that a library is missing, and not which.
std::optional<Conclusion> UnnamedLibrary(const Facts& facts) {
  if (SaysOnly(facts, Refusal::Reason::kDelayedImportFailed))
    return GuessAtUnnamed(facts, Ground::kUsualMeaning, {Advice::kActivateEnvironment});
  const bool dll = SaysOnly(facts, Refusal::Reason::kSomeDllMissing);
  if (dll && !facts.missing_libraries) {
    Conclusion conclusion = GuessAtUnnamed(facts, Ground::kUsualMeaning, {});
    conclusion.advice.insert(conclusion.advice.end(), facts.system_packages.begin(),
                             facts.system_packages.end());
    return conclusion;
  }
  if (!dll && !FailedBy(facts, FailedStart::Reason::kQtPlugin)) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kUsualMeaning);
  if (facts.missing_libraries) conclusion.evidence.emplace_back(*facts.missing_libraries);
  conclusion.advice.assign(facts.system_packages.begin(), facts.system_packages.end());
  if (!dll || conclusion.advice.empty())
    conclusion.advice.emplace_back(dll ? Advice::kSupplyLibrary : Advice::kRunDoctor);
  return conclusion;
}

// Some wheel may ship a library of that name, and that is no reason to install the wheel.
void LeaveToSystem(const Facts& facts, Conclusion& conclusion) {
  conclusion.evidence.emplace_back(*facts.missing_libraries);
  if (facts.system_packages.empty()) return;
  const Installer installer = facts.system_packages[0].installer;
  conclusion.culprit = Conclusion::Culprit::kSystem;
  conclusion.advice_place = Conclusion::Place::kFirst;
  conclusion.trials = {.consumer = facts.consumer_package};
  if (installer == Installer::kConda) conclusion.trials.builds = facts.exporters.builds;
}

}  // namespace

std::optional<Conclusion> MissingLibraryRule(const Facts& facts) {
  const auto* missing = facts.As<NotFound>();
  if (missing == nullptr) return UnnamedLibrary(facts);
  // Where it is known which builds of a provider hold the library, their versions are the cause.
  if (facts.age || facts.start) return std::nullopt;
  Conclusion conclusion =
      Conclude(facts, GroundOfAbsence(facts, *missing),
               MayComeWithWindows(facts, *missing) ? Basis::kInferred : Basis::kFiles);
  if (!missing->searched.empty()) conclusion.evidence.emplace_back(Distinct(missing->searched));
  if (!missing->passed_over.empty()) {
    const Refused& last = missing->passed_over.back();
    conclusion.evidence.emplace_back(RefusedFile{{last.path}, last.refusal, true});
  }
  conclusion.advice = AdviceOnAbsence(facts);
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
  if (facts.range_breach && facts.range_breach->requirement.installed)
    conclusion.evidence.emplace_back(facts.range_breach->requirement);
  if (!facts.exporters.builds.empty()) conclusion.evidence.emplace_back(facts.exporters);
  conclusion.trials.builds = facts.exporters.builds;
  if (facts.missing_libraries) LeaveToSystem(facts, conclusion);
  return conclusion;
}

}  // namespace symdb
