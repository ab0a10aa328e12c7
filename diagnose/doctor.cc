#include "diagnose/doctor.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "diagnose/facts/flaws.h"
#include "diagnose/facts/from_environment.h"
#include "diagnose/facts/wrapped_libraries.h"
#include "diagnose/fixes/declared_places.h"
#include "diagnose/fixes/fixes.h"
#include "diagnose/root_causes.h"
#include "diagnose/survey.h"
#include "judge/environment/import_scope.h"
#include "judge/environment/unmet.h"

namespace symdb {
namespace {

// Whether the user cares if it fails. The others' failures are only notes.
bool Matters(const Attempt& attempt, const DoctorOptions& options) {
  return options.concerns || !options.files.empty() || MustLoad(attempt);
}

void AddFlaws(const Inspection& inspection, const Survey& survey, RootCauses& causes) {
  for (const std::vector<Facts>& all :
       {FactsOfFlaws(inspection), FactsOfWrappedLibraries(inspection)}) {
    for (const Facts& facts : all) {
      const std::string top(inspection.environment.TopOf(facts.consumer.path));
      const bool is_of_all = top.empty() || top.ends_with("-info");
      if (!survey.imported_tops || is_of_all || survey.imported_tops->contains(top))
        causes.Add(facts);
    }
  }
}

bool BreaksOnlyAPart(const Inspection& inspection, const Finding& finding) {
  const InstalledPackage* package =
      finding.consumer_package ? inspection.environment.Find(*finding.consumer_package) : nullptr;
  if (package == nullptr || package->modules.empty() || inspection.environment.IsImagined() ||
      finding.Get<Flaw>() != nullptr)
    return false;
  return std::ranges::none_of(finding.affected, [&](const std::string& path) {
    return IsImportedWithItsPackage(inspection.tree, inspection.environment, *package, path);
  });
}

std::vector<const Attempt*> LeadersFirst(const Survey& survey, const DoctorOptions& options) {
  std::vector<const Attempt*> leaders;
  std::vector<const Attempt*> others;
  for (const Attempt& attempt : survey.attempts)
    (options.leads && options.leads(attempt) ? leaders : others).push_back(&attempt);
  leaders.insert(leaders.end(), others.begin(), others.end());
  return leaders;
}

StatusOr<std::vector<RootCause>> FindRootCauses(const Inspection& inspection,
                                                const Importer& importer, const Survey& survey,
                                                const DoctorOptions& options) {
  RootCauses causes(inspection);
  const std::optional<Facts> broken_python =
      FactsOfBrokenPython(inspection, importer.started().has_program());
  if (broken_python && !options.concerns) {
    causes.Add(*broken_python);
    if (options.files.empty()) return causes.Take();
  }
  for (const Attempt* attempt : LeadersFirst(survey, options)) {
    if (!Matters(*attempt, options) || IsOutOfSight(inspection, attempt->path)) continue;
    for (const LoadFailure& failure : attempt->failures) {
      if (!options.concerns || options.concerns(*attempt, failure))
        RETURN_IF_ERROR(causes.Add(*attempt, failure));
    }
  }
  if (!options.concerns) {
    for (const std::string& path : survey.foreign_modules)
      if (!IsOutOfSight(inspection, path)) causes.Add(FactsOfForeignModule(inspection, path));
    for (const GoneFile& gone : survey.gone_files) {
      if (gone.imported && !IsOutOfSight(inspection, gone.path))
        causes.Add(FactsOfGoneFile(inspection, gone));
    }
    if (options.files.empty()) AddFlaws(inspection, survey, causes);
  }
  return causes.Take();
}

Status AddFindings(const Inspection& inspection, const Survey& survey, const DoctorOptions& options,
                   std::vector<RootCause> causes, Diagnosis& result) {
  constexpr size_t kMostFixed = 20;  // Findings for which changes are tried.
  Environment& environment = inspection.environment;
  if (!causes.empty() && environment.project && environment.project->HasTool())
    environment.lock_state = inspection.solver.LockStateOf(environment);
  for (RootCause& cause : causes) {
    Diagnosed& diagnosed = cause.diagnosed;
    if (options.tries_fixes && result.findings.size() < kMostFixed) {
      const Trial trial(inspection, survey.known, diagnosed.finding, cause.failures);
      ASSIGN_OR_RETURN(const std::vector<WantedPackage> wanted,
                       FindFixes(inspection, trial, diagnosed));
      for (const WantedPackage& one : wanted) AddOnce(result.wanted, one);
    } else {
      diagnosed.finding.fixes = AdviceAsFixes(environment, diagnosed.conclusion);
    }
    AddDeclaredPlaces(environment, diagnosed.finding);
    diagnosed.finding.breaks_only_a_part = BreaksOnlyAPart(inspection, diagnosed.finding);
    for (const std::string& path : diagnosed.finding.affected) {
      if (const InstalledPackage* owner = inspection.owners.Owner(path))
        AddOnce(diagnosed.finding.affected_packages, owner->Ref());
    }
    result.findings.push_back(std::move(diagnosed.finding));
  }
  return OkStatus();
}

std::vector<Note> NotesOn(const Survey& survey, const DoctorOptions& options) {
  std::set<std::string> explained;
  for (const Attempt& attempt : survey.attempts) {
    if (!Matters(attempt, options)) continue;
    for (const LoadFailure& failure : attempt.failures)
      explained.insert(FailureKey(attempt, failure));
  }
  UnloadableFiles without_driver{.for_want_of_driver = true};
  UnloadableFiles optional;
  AssumedPreloads assumed;
  for (const Attempt& attempt : survey.attempts) {
    if (attempt.failures.empty()) {
      if (!attempt.assumed.empty()) assumed.files.push_back({attempt.path, attempt.assumed.back()});
    } else if (!explained.contains(FailureKey(attempt, attempt.failures[0]))) {
      UnloadableFiles& note = LacksDriver(attempt) ? without_driver : optional;
      note.files.push_back({attempt.path, attempt.failures[0].message});
    }
  }
  std::vector<Note> notes;
  if (!without_driver.files.empty()) notes.emplace_back(std::move(without_driver));
  if (!optional.files.empty()) notes.emplace_back(std::move(optional));
  if (!assumed.files.empty()) notes.emplace_back(std::move(assumed));
  return notes;
}

void ListUnchecked(const Survey& survey, const DoctorOptions& options, Diagnosis& result) {
  using enum Unchecked::Kind;
  if (survey.checked == 0) result.unchecked.push_back({kNoModules});
  result.unchecked.push_back({kRunTime});
  for (const std::string& name : options.imports) result.unchecked.push_back({kLaterImports, name});
  if (!survey.failing_outside_imports.empty())
    result.unchecked.push_back(
        {.kind = kFailingOutsideImports, .names = survey.failing_outside_imports});
  for (const GoneFile& gone : survey.gone_files) {
    const auto blames = [&gone](const Finding& finding) {
      return finding.cause == Cause::kClobbered && finding.provider.package == gone.package->Ref();
    };
    if (std::ranges::none_of(result.findings, blames))
      result.unchecked.push_back({kGoneFile, gone.path});
  }
  for (const Note& note : result.notes) {
    if (const auto* unloadable = std::get_if<UnloadableFiles>(&note)) {
      for (const UnloadableFiles::File& file : unloadable->files)
        result.unchecked.push_back({kUnloadableFile, file.path});
    }
  }
}

void ListWhatIsLeftToSystem(const Importer& importer, Os os, Diagnosis& result) {
  Unchecked of_system{Unchecked::Kind::kHostLibraries};
  for (const std::string& name : importer.left_to_system()) {
    if (KindOfLibrary(os, name) != LibraryKind::kWindowsSystem)
      AddOnce(of_system.names, std::string(BaseName(name)));
  }
  if (!of_system.names.empty()) result.unchecked.push_back(std::move(of_system));
  if (const std::set<std::string>& delayed = importer.absent_delayed(); !delayed.empty()) {
    result.unchecked.push_back(
        {.kind = Unchecked::Kind::kDelayedLibraries, .names = {delayed.begin(), delayed.end()}});
  }
}

// With no finding, these are the likeliest reason for an import that fails all the same.
void ListBrokenRequirements(const Environment& environment, Diagnosis& result) {
  const auto label = [](const ArtifactInfo& info) { return Cat(info.name, ' ', info.version); };
  for (const UnmetRequirement& unmet : UnmetRequirements(environment)) {
    // What a lock leaves out has its own note.
    if (unmet.installed == nullptr && environment.IsImagined()) continue;
    const std::string installed = unmet.installed != nullptr ? label(unmet.installed->info) : "";
    result.unchecked.push_back({.kind = Unchecked::Kind::kBrokenRequirement,
                                .subject = label(unmet.package->info),
                                .names = {unmet.requirement.WithoutMarker(), installed}});
  }
}

std::vector<std::string> SystemLibraries(const Host& host) {
  std::vector<std::string> paths;
  for (const auto& [name, path] : host.cache) {
    if (!name.ends_with(".so")) paths.push_back(path);
  }
  return paths;
}

}  // namespace

StatusOr<Diagnosis> Examine(EnvironmentTree& opened, Index& index, Solver& solver,
                            const DoctorOptions& given) {
  DoctorOptions options = given;
  for (std::string& path : options.files) {
    path = opened.Resolve(path);
    if (opened.tree.Object(path) == nullptr) return Invalid("there is no file at ", path);
  }
  Environment& environment = opened.environment;
  Importer importer(opened.tree, environment);
  ExportSearch system_libraries(opened.tree, environment.host, SystemLibraries(environment.host),
                                /*remember=*/false);
  const Inspection inspection{.tree = opened.tree,
                              .environment = environment,
                              .owners = importer.ownership(),
                              .index = index,
                              .solver = solver,
                              .own_libraries = importer.exports(),
                              .system_libraries = system_libraries};

  ASSIGN_OR_RETURN(const Survey survey, LoadEverything(inspection, importer, options));
  ASSIGN_OR_RETURN(std::vector<RootCause> causes,
                   FindRootCauses(inspection, importer, survey, options));
  Diagnosis result{.subject = options.files.empty() ? "" : options.files[0],
                   .environment = SummaryOfEnvironment(environment),
                   .system = environment.Describe(),
                   .indexed = index.exists(),
                   .notes = NotesOn(survey, options),
                   .libraries = survey.libraries};
  result.environment->checked = survey.checked;
  RETURN_IF_ERROR(AddFindings(inspection, survey, options, std::move(causes), result));
  if (result.findings.empty()) ListBrokenRequirements(environment, result);
  ListUnchecked(survey, options, result);
  ListWhatIsLeftToSystem(importer, environment.host.platform.os, result);
  return result;
}

}  // namespace symdb
