#include "diagnose/survey.h"

#include <algorithm>
#include <map>

#include "core/base/path.h"
#include "diagnose/facts/altered_files.h"
#include "judge/data/packages.h"
#include "judge/data/system_packages.h"
#include "judge/environment/import_scope.h"

namespace symdb {
namespace {

// It would be only a note, but its package cannot be imported without it.
bool FailsItsPackage(const Inspection& inspection, const Attempt& attempt) {
  if (attempt.failures.empty() ||
      (attempt.role != Attempt::Role::kOptional && !LacksDriver(attempt)))
    return false;
  const InstalledPackage* package = inspection.owners.Owner(attempt.path);
  return package != nullptr && IsModule(inspection.tree, inspection.environment, attempt.path) &&
         IsImportedWithItsPackage(inspection.tree, inspection.environment, *package, attempt.path);
}

// Code that opens a file by its path needs no entry point of the file's name.
bool MayBeOpenedByPath(const Inspection& inspection, const std::string& path) {
  const SourceFacts& source = inspection.environment.SourceOf(inspection.tree, path);
  if (source.is_unread) return !IsTagged(path);
  return source.calls.opens_libraries || source.calls.imports_by_path;
}

void CheckEntryPoints(const Inspection& inspection, Importer& importer, Survey& survey) {
  for (Attempt& attempt : survey.attempts) {
    if (!attempt.failures.empty() ||
        !MissingEntryPoint(inspection.tree, inspection.environment, attempt.path))
      continue;
    attempt = importer.ImportByStatement(attempt.path);
    if (MayBeOpenedByPath(inspection, attempt.path)) attempt.role = Attempt::Role::kSpare;
    for (const LoadFailure& failure : attempt.failures) survey.known.Add(failure);
  }
}

// A module that was renamed, or a text in place of ext.so, is no module by its content. Python
// takes it for one all the same, if its package imports that name.
void RequireFalseModules(const Inspection& inspection, Survey& survey) {
  Tree& tree = inspection.tree;
  Environment& environment = inspection.environment;
  for (Attempt& attempt : survey.attempts) {
    if (attempt.role != Attempt::Role::kSpare || !HasOwnSuffix(environment, attempt.path)) continue;
    const bool is_false_module =
        !tree.Object(attempt.path)->sound() || MissingEntryPoint(tree, environment, attempt.path);
    const InstalledPackage* package = inspection.owners.Owner(attempt.path);
    if (is_false_module && package != nullptr &&
        IsImportedWithItsPackage(tree, environment, *package, attempt.path))
      attempt.role = Attempt::Role::kAskedFor;
  }
}

// Code may open a library by a computed name. One that was damaged after it was installed is taken
// to be in use.
void RequireDamagedLibraries(const Inspection& inspection, Survey& survey) {
  for (Attempt& attempt : survey.attempts) {
    if (attempt.role == Attempt::Role::kSpare && !inspection.tree.Object(attempt.path)->sound() &&
        inspection.environment.SourceOf(inspection.tree, attempt.path).calls.opens_libraries &&
        FindChangedFile(inspection, attempt.path))
      attempt.role = Attempt::Role::kRequired;
  }
}

// A package may pick among builds of one module, as between
// MPI.mpich.cpython-311-x86_64-linux-gnu.so and MPI.openmpi.cpython-311-x86_64-linux-gnu.so. Each
// may fail, but not all.
void RequireOneVariant(const Inspection& inspection, Survey& survey) {
  std::map<std::string, std::vector<Attempt*>> variants;
  const std::string own_tag = '.' + inspection.environment.ModuleTagStart() + '-';
  for (Attempt& attempt : survey.attempts) {
    const ObjectFile* file = inspection.tree.Object(attempt.path);
    if (Contains(BaseName(attempt.path), own_tag) && file != nullptr &&
        HasEntryPoint(*file, attempt.path))
      variants[JoinPath(DirName(attempt.path), ModuleName(attempt.path))].push_back(&attempt);
  }
  const auto fails_unseen = [&inspection](const Attempt* one) {
    if (one->failures.empty() ||
        (one->role != Attempt::Role::kSpare && one->role != Attempt::Role::kOptional))
      return false;
    // To pick one, the package finds and opens the library itself, so that need only be there.
    const std::string_view library = LibraryOf(one->failures[0].failure);
    return std::ranges::count(inspection.environment.libraries, library, BaseName) == 0;
  };
  for (const auto& [module, attempts] : variants) {
    if (attempts.size() > 1 && std::ranges::all_of(attempts, fails_unseen))
      attempts[0]->role = Attempt::Role::kRequired;
  }
}

// torchcodec has a build for each FFmpeg, and tries them in turn. If none loads, the one to report
// has its FFmpeg here, or else is for the one that the system's packages have.
void RequireOneAlternative(const Environment& environment, Survey& survey) {
  const auto distance = [](const Attempt* one) {
    const auto* missing = one->failures[0].As<NotFound>();
    if (missing == nullptr) return 0;
    return HasSystemPackage(missing->library) ? 1 : 2;
  };
  for (const std::string& pattern : Packages().one_must_load) {
    std::vector<Attempt*> attempts;
    for (Attempt& attempt : survey.attempts) {
      const size_t site = environment.SiteOf(attempt.path).size();
      if (site > 0 && StarMatch(pattern, std::string_view(attempt.path).substr(site + 1)))
        attempts.push_back(&attempt);
    }
    if (attempts.empty() ||
        std::ranges::any_of(attempts, [](const Attempt* one) { return one->failures.empty(); }))
      continue;
    Attempt* const nearest = *std::ranges::min_element(attempts, {}, distance);
    // A system that is only imagined may have any FFmpeg.
    if (!environment.has_imagined_system || distance(nearest) == 0)
      nearest->role = Attempt::Role::kRequired;
  }
}

// Leaves in the survey what the imports load. The rest was loaded so that no fix can break it.
Status NarrowToImports(const Inspection& inspection, std::span<const std::string> imports,
                       Survey& survey) {
  const Environment& environment = inspection.environment;
  ImportScope scope;
  for (const std::string& name : imports)
    RETURN_IF_ERROR(FollowImport(inspection.tree, environment, name, scope));
  const auto is_outside = [&](const std::string& path) {
    if (scope.required.contains(path) || scope.possible.contains(path)) return false;
    return IsTagged(path) || IsModule(inspection.tree, environment, path) ||
           !scope.tops.contains(std::string(environment.TopOf(path)));
  };
  for (const Attempt& attempt : survey.attempts) {
    if (MustLoad(attempt) && !attempt.failures.empty() && !attempt.after_import &&
        attempt.after.empty() && attempt.path != environment.python && is_outside(attempt.path))
      survey.failing_outside_imports.push_back(attempt.path);
  }
  std::erase_if(survey.attempts, [&](const Attempt& attempt) {
    if (attempt.path == environment.python) return false;
    return attempt.after_import || is_outside(attempt.path) ||
           (!attempt.after.empty() && is_outside(attempt.after));
  });
  for (Attempt& attempt : survey.attempts) {
    if (scope.required.contains(attempt.path)) attempt.role = Attempt::Role::kAskedFor;
  }
  std::erase_if(survey.foreign_modules, [&](const std::string& path) {
    // One file stands for a whole package of another system.
    if (environment.model().IsLibraryName(path)) return is_outside(path);
    return !scope.tops.contains(std::string(environment.TopOf(path)));
  });
  std::erase_if(survey.gone_files, [&](const GoneFile& gone) { return is_outside(gone.path); });
  survey.checked = survey.attempts.size() - 1;
  survey.imported_tops = scope.tops;
  return OkStatus();
}

}  // namespace

bool LacksDriver(const Attempt& attempt) {
  return std::ranges::any_of(attempt.failures, [](const LoadFailure& failure) {
    return failure.As<NotFound>() != nullptr && IsDriverLibrary(LibraryOf(failure.failure));
  });
}

bool MustLoad(const Attempt& attempt) {
  return attempt.role == Attempt::Role::kAskedFor ||
         (attempt.role == Attempt::Role::kRequired && !LacksDriver(attempt));
}

StatusOr<Survey> LoadEverything(const Inspection& inspection, Importer& importer,
                                const DoctorOptions& options) {
  const bool whole_environment = options.files.empty();
  Survey survey{.known = {.files = options.files}};
  const auto record = [&](Attempt attempt, bool asked) {
    if (FailsItsPackage(inspection, attempt)) attempt.role = Attempt::Role::kAskedFor;
    for (const LoadFailure& failure : attempt.failures) survey.known.Add(failure);
    if (asked) survey.attempts.push_back(std::move(attempt));
  };
  record({.path = inspection.environment.python, .failures = importer.start_failures()}, true);
  for (const std::string& path : options.files) record(importer.Import(path), true);
  survey.checked = options.files.size();
  if (options.list_libraries) survey.libraries = importer.found();
  if (!whole_environment && survey.known.keys.empty()) return survey;

  const std::vector<std::string> roots = importer.Roots();
  for (const std::string& path : roots) {
    RETURN_IF_ERROR(inspection.index.CheckDeadline());
    record(importer.Import(path), whole_environment);
  }
  for (Attempt& attempt : importer.FindOrderFailures())
    record(std::move(attempt), whole_environment || options.concerns);
  if (whole_environment) survey.checked = roots.size();
  for (const std::string& path : importer.UnlinkedLibraries()) {
    RETURN_IF_ERROR(inspection.index.CheckDeadline());
    std::optional<Attempt> attempt = importer.OpenUnlinked(path);
    if (!attempt) continue;
    if (attempt->failures.empty()) survey.known.unlinked.push_back(path);
    record(*std::move(attempt), whole_environment);
    survey.checked += uint64_t{whole_environment};
  }
  if (!whole_environment) return survey;

  CheckEntryPoints(inspection, importer, survey);
  RequireFalseModules(inspection, survey);
  RequireDamagedLibraries(inspection, survey);
  RequireOneVariant(inspection, survey);
  RequireOneAlternative(inspection.environment, survey);
  survey.foreign_modules =
      ForeignModules(inspection.tree, inspection.environment, inspection.owners);
  survey.gone_files = GoneFiles(inspection.tree, inspection.environment);
  if (options.list_libraries) survey.libraries = importer.found();
  if (!options.imports.empty())
    RETURN_IF_ERROR(NarrowToImports(inspection, options.imports, survey));
  return survey;
}

}  // namespace symdb
