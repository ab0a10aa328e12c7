#include "diagnose/explain.h"

#include <algorithm>

#include "core/abi/demangle.h"
#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/base/limits.h"
#include "diagnose/causes/table.h"
#include "diagnose/facts/from_text.h"
#include "diagnose/facts/text_clues.h"
#include "diagnose/fixes/declared_places.h"
#include "diagnose/fixes/installation.h"
#include "diagnose/reproduce.h"
#include "diagnose/text/errors.h"
#include "diagnose/text/indirect_errors.h"
#include "diagnose/text/unwrap.h"
#include "judge/data/system_packages.h"
#include "judge/system.h"

namespace symdb {
namespace {

// The loader looks for symbols only once it has found every library. So beside such an error, a
// library that ldd misses is one that Python had loaded before.
void SetAsideWhatLddMisses(Diagnosis& result) {
  const auto real = [](const ReportedError& one) {
    return one.kind == ReportedError::Kind::kSymbol && !one.only_by_ldd;
  };
  if (std::ranges::none_of(result.errors, real)) return;
  std::vector<std::string> names;
  std::erase_if(result.errors, [&names](const ReportedError& one) {
    const bool harmless = one.kind == ReportedError::Kind::kLibrary && one.only_by_ldd;
    if (harmless) names.push_back(one.library);
    return harmless;
  });
  if (!names.empty()) result.notes.emplace_back(MissedByLdd{std::move(names)});
}

// If the index has just one name that the symbol is a damaged copy of, takes that.
Status MendByIndex(Index& index, ReportedError& error) {
  if (error.symbol.empty()) return OkStatus();
  ASSIGN_OR_RETURN(const bool known, index.HasName(error.symbol));
  const StatusOr<Subject> subject = index.Understand(error.symbol);
  if (known || !subject.ok() || subject->reading.spelling != Spelling::kRaw ||
      Demangle(error.symbol).ends_with(')'))
    return OkStatus();
  ASSIGN_OR_RETURN(std::vector<Relative> relatives, index.Relatives(*subject, /*damaged=*/true));
  // A C name is as likely to be whole and unknown.
  const bool cut =
      Lower(error.symbol).starts_with("_z") ||
      std::ranges::count(error.repairs, TextRepair::Kind::kCutShort, &TextRepair::kind) > 0;
  std::erase_if(relatives, [cut](const Relative& one) {
    return one.comparison.differences.back() > Difference::kLetterCase ||
           (!cut && one.comparison.Has(Difference::kTruncated));
  });
  if (relatives.size() != 1) return OkStatus();
  error.repairs.push_back({TextRepair::Kind::kIndexedName, error.symbol, relatives[0].comparison});
  error.symbol = relatives[0].name;
  return OkStatus();
}

// For a message that is the same on every system.
Os SystemOfPaths(std::string_view text) {
  if (Contains(text, "\\site-packages\\")) return Os::kWindows;
  if (Contains(text, "File \"/Users/") || Contains(text, "-darwin.so")) return Os::kMacos;
  return Contains(text, "File \"/") || Contains(text, ".so") ? Os::kLinux : kOwnOs;
}

// A package may try each system's name for a library in turn.
void DropNamesForOtherSystems(std::vector<ReportedError>& errors) {
  const auto is_dylib = [](const ReportedError& one) {
    return one.kind == ReportedError::Kind::kLibrary && one.library.ends_with(".dylib");
  };
  if (std::ranges::none_of(errors, is_dylib)) return;
  std::erase_if(errors, [](const ReportedError& one) {
    return one.kind == ReportedError::Kind::kLibrary && one.os == Os::kMacos &&
           (Contains(one.library, ".so.") || one.library.ends_with(".dll"));
  });
}

// One that only hides a loader's error is of no use beside that error.
void AddStandIns(std::string_view text, std::vector<ReportedError>& errors) {
  const bool has_real_error = !errors.empty();
  const Os os = has_real_error ? errors[0].os : SystemOfPaths(text);
  for (ReportedError& error : ExtractIndirectErrors(text)) {
    error.os = os;
    const FailedStart::Reason reason = error.start->reason;
    const bool hides =
        reason == FailedStart::Reason::kHiddenLoadError || reason == FailedStart::Reason::kQtPlugin;
    if (!hides || !has_real_error) errors.push_back(std::move(error));
  }
}

// Adds the findings of an error that happens in the environment, and returns whether it does.
StatusOr<bool> AddProvedCauses(EnvironmentTree& opened, Index& index, Solver& solver,
                               uint32_t position, Diagnosis& result) {
  const ReportedError& error = result.errors[position];
  if (error.os != opened.environment.host.platform.os || error.kind == ReportedError::Kind::kLink)
    return false;
  ASSIGN_OR_RETURN(Diagnosis examined, Reproduce(opened, index, solver, error));
  result.environment = examined.environment;
  result.system = examined.system;
  result.wanted.insert(result.wanted.end(), examined.wanted.begin(), examined.wanted.end());
  const auto identity = [](const Finding& one) {
    return std::tie(one.cause, one.consumer.path, one.provider.path, one.library, one.symbols);
  };
  for (Finding& finding : examined.findings) {
    finding.error = position;
    if (std::ranges::count(result.findings, identity(finding), identity) == 0)
      result.findings.push_back(std::move(finding));
  }
  return !examined.findings.empty();
}

// No model can try it, since the environment is not there.
Fix FixFromText(const Remedy& remedy, const Clues& clues, const Environment& environment) {
  Fix fix = UntestedFix(environment, remedy);
  if (const auto* edit = std::get_if<EditVariable>(&remedy);
      edit != nullptr && edit->entry.starts_with('/'))
    fix.variable_value = edit->entry;
  auto* version = std::get_if<TryVersion>(&fix.remedy);
  if (version == nullptr) return fix;

  ArtifactInfo build = *version->build;
  build.build.clear();
  const Clues::Package* listed = FindListed(clues, build.name);
  const std::optional<Ecosystem> used =
      listed != nullptr ? clues.EcosystemOf(*listed) : clues.ecosystem;
  if (used == Ecosystem::kWheel && build.ecosystem == Ecosystem::kConda) {
    // conda cannot install into a venv, and pip may know the project by another name.
    if (listed != nullptr) build = {.name = listed->name, .version = build.version};
    if (listed == nullptr && clues.surely_venv) return fix;
  }
  version->package = PackageRef::Of(build);
  fix.requirements = {ExactRequirement({build}, /*with_build=*/false)};
  fix.project = environment.project;
  fix.installation = PlanInstallation(environment, {.builds = {{build}}, .solves = true});
  return fix;
}

// With nothing to try, a build counts as a cure if it has the symbol.
StatusOr<WantedPackage> WithProbes(WantedPackage wanted, const ReportedError& error, Index& index) {
  const Filter of_package{.packages = {{.ecosystem = wanted.ecosystem, .name = wanted.name}},
                          .os = error.os};
  Occurrences found;
  if (const StatusOr<Subject> subject = index.Understand(error.symbol); subject.ok()) {
    ASSIGN_OR_RETURN(found, index.Lookup(subject->spec, Side::kExport, of_package));
  }
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                   index.Builds(wanted.ecosystem, wanted.name, {.os = error.os}));
  for (const ArtifactPtr& build : builds) {
    const bool has_it = std::ranges::any_of(found.matches, [&build](const Match& match) {
      return match.artifact->sha256 == build->sha256;
    });
    wanted.probes.push_back(
        {build->version, has_it ? Probe::Verdict::kCures : Probe::Verdict::kShort});
  }
  wanted.near_is_unread = true;
  return wanted;
}

Status AddRankedCauses(const Clues& clues, const Environment& environment, Index& index,
                       uint32_t position, Diagnosis& result) {
  constexpr size_t kMostCauses = 4;
  const ReportedError& error = result.errors[position];
  ASSIGN_OR_RETURN(const TextFacts facts, FactsOfError(error, clues, index));
  if (facts.wanted) {
    ASSIGN_OR_RETURN(const WantedPackage wanted, WithProbes(*facts.wanted, error, index));
    AddOnce(result.wanted, wanted);
  }
  std::vector<Diagnosed> causes = RankCauses(facts.readings);
  causes.resize(std::min(causes.size(), kMostCauses));
  for (auto& [finding, conclusion] : causes) {
    finding.error = position;
    if (!error.symbol.empty()) finding.symbols = {error.symbol};  // As the text spells it.
    for (const Remedy& remedy : conclusion.advice)
      finding.fixes.push_back(FixFromText(remedy, clues, environment));
    AddDeclaredPlaces(environment, finding);
    result.findings.push_back(std::move(finding));
  }
  return OkStatus();
}

}  // namespace

void KeepOneOfAlternatives(Diagnosis& result) {
  const auto is_library = [](const ReportedError& one) {
    return one.kind == ReportedError::Kind::kLibrary && !one.only_by_ldd;
  };
  std::map<std::string, std::set<std::string>> releases;
  for (const ReportedError& error : result.errors) {
    if (is_library(error)) releases[LibraryKey(error.library)].insert(error.library);
  }
  const bool has_other = !std::ranges::all_of(result.errors, is_library);
  for (const auto& [key, names] : releases) {
    constexpr size_t kFewestAlternatives = 3;
    if (names.size() < kFewestAlternatives) continue;
    const auto shipped = std::ranges::find_if(names, HasSystemPackage);
    const std::string kept = shipped != names.end() ? *shipped : *names.rbegin();
    std::erase_if(result.errors, [&](const ReportedError& one) {
      return names.contains(one.library) && is_library(one) && (has_other || one.library != kept);
    });
  }
}

void KeepFirstErrors(Diagnosis& result) {
  if (result.errors.size() <= limits::kPastedErrors) return;
  const auto is_the_note = [](const Note& note) {
    return std::holds_alternative<TooManyErrors>(note);
  };
  if (std::ranges::none_of(result.notes, is_the_note))
    result.notes.emplace_back(TooManyErrors{result.errors.size()});
  result.errors.resize(limits::kPastedErrors);
}

Status ReadErrors(std::string_view text, Index& index, Diagnosis& result) {
  Status status;
  result.errors = ExtractErrors(text, [&](std::string_view name) {
    const StatusOr<bool> known = index.HasName(name);
    status.Update(known.status());
    return known.value_or(false);
  });
  RETURN_IF_ERROR(status);
  AddStandIns(text, result.errors);
  DropNamesForOtherSystems(result.errors);
  SetAsideWhatLddMisses(result);
  KeepOneOfAlternatives(result);
  KeepFirstErrors(result);
  for (ReportedError& error : result.errors) RETURN_IF_ERROR(MendByIndex(index, error));
  return OkStatus();
}

Status ExplainErrors(Clues clues, EnvironmentTree* opened, Index& index, Solver& solver,
                     Diagnosis& result) {
  for (ReportedError& error : result.errors) {
    if (opened != nullptr && error.kind == ReportedError::Kind::kIndirect)
      error.os = opened->environment.host.platform.os;
  }
  result.system = {.os = result.errors[0].os, .arch = clues.arch, .python = clues.python};
  for (const ReportedError& error : result.errors) {
    if (error.kind == ReportedError::Kind::kLibrary)
      AddOnce(clues.missing_libraries, error.library);
  }
  const Environment elsewhere{.python = "python", .host = {{result.system.os}}};
  bool all_happen = true;
  for (uint32_t position = 0; position < result.errors.size(); ++position) {
    if (opened != nullptr) {
      ASSIGN_OR_RETURN(const bool happens,
                       AddProvedCauses(*opened, index, solver, position, result));
      if (happens) continue;
    }
    // The model cannot show what only running shows, but the environment still has the versions.
    const bool here = opened != nullptr && (result.errors[position].start || result.ending);
    Clues known = clues;
    if (here) AddInstalledPackages(opened->environment, known);
    all_happen = all_happen && here;
    RETURN_IF_ERROR(
        AddRankedCauses(known, here ? opened->environment : elsewhere, index, position, result));
  }
  if (opened != nullptr && !all_happen)
    result.notes.emplace_back(NotReproduced{opened->environment.prefix});
  if (opened == nullptr) result.unchecked.push_back({Unchecked::Kind::kEnvironment});
  return OkStatus();
}

StatusOr<Diagnosis> Explain(std::string_view pasted, Index& index, Solver& solver,
                            const ExplainOptions& options) {
  if (pasted.size() > limits::kPastedBytes)
    return OverLimit("the text is longer than the limit of ", Grouped(limits::kPastedBytes),
                     " bytes");
  const std::string text = Unwrap(pasted);
  Diagnosis result{.command = Diagnosis::Command::kExplain, .indexed = index.exists()};
  RETURN_IF_ERROR(ReadErrors(text, index, result));
  // A package may have put words of its own in place of the loader's.
  const std::optional<ReportedError> exception =
      result.errors.empty() ? ExtractImportException(text) : std::nullopt;
  if (exception) {
    result.errors = {*exception};
    result.errors[0].os = SystemOfPaths(text);
  }
  if (result.errors.empty()) {
    result.notes.emplace_back(NoErrorFound());
    if (options.environment != nullptr)
      RETURN_IF_ERROR(FallBackOnDoctor(text, *options.environment, index, solver, result));
    return result;
  }
  const Clues clues = FindClues(text);
  std::optional<EnvironmentTree> local;
  if (options.environment == nullptr && options.local != nullptr)
    local = FindLocalEnvironment(result.errors, clues, *options.local);
  EnvironmentTree* opened = local ? &*local : options.environment;
  RETURN_IF_ERROR(ExplainErrors(clues, opened, index, solver, result));
  if (opened != nullptr) RETURN_IF_ERROR(FallBackOnDoctor(text, *opened, index, solver, result));
  if (exception && result.findings[0].cause == Cause::kUnknown)
    return Diagnosis{
        .command = result.command, .indexed = result.indexed, .notes = {NoErrorFound()}};
  if (opened == nullptr && result.errors[0].os != Os::kMacos)
    result.notes.emplace_back(OnlyTextWasRead());
  return result;
}

}  // namespace symdb
