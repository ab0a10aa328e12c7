#include "diagnose/survey.h"

#include <algorithm>

namespace symdb {
namespace {

// No module links this library. It counts if its package's code names it, and opens libraries.
std::optional<Attempt> TryUnlinkedLibrary(const Inspection& inspection, Importer& importer,
                                          const std::string& path) {
  const ObjectFile* file = inspection.tree.Object(path);
  if (file == nullptr || (file->sound() && file->binary().kind == BinaryKind::kExecutable))
    return std::nullopt;
  Attempt attempt = importer.Import(path);
  attempt.assumed.clear();
  if (attempt.role != Attempt::Role::kRequired || attempt.failures.empty()) return attempt;
  const SourceFacts& source = inspection.environment.SourceOf(inspection.tree, path);
  const bool native =
      file->sound() && file->binary().platform == inspection.environment.host.platform;
  if (!native || !source.opens_libraries ||
      !source.named_libraries.contains(std::string(BaseName(path))))
    attempt.role = Attempt::Role::kSpare;
  return attempt;
}

}  // namespace

bool LacksDriver(const Attempt& attempt) {
  return std::ranges::any_of(attempt.failures, [](const LoadFailure& failure) {
    return failure.As<NotFound>() != nullptr && IsDriverLibrary(LibraryOf(failure.failure));
  });
}

Survey LoadEverything(const Inspection& inspection, Importer& importer,
                      const DoctorOptions& options) {
  const bool whole_environment = options.files.empty();
  Survey survey{.known = {.files = options.files}};
  const auto record = [&survey](Attempt attempt, bool asked) {
    for (const LoadFailure& failure : attempt.failures) survey.known.Add(failure);
    if (asked) survey.attempts.push_back(std::move(attempt));
  };
  record({.path = inspection.environment.python, .failures = importer.start_failures()}, true);
  for (const std::string& path : options.files) record(importer.Import(path), true);
  survey.checked = options.files.size();
  if (options.list_libraries) survey.libraries = importer.found();
  if (!whole_environment && survey.known.keys.empty()) return survey;

  const std::vector<std::string> roots = importer.Roots();
  for (const std::string& path : roots) record(importer.Import(path), whole_environment);
  for (Attempt& attempt : importer.FindOrderFailures())
    record(std::move(attempt), whole_environment || options.concerns);
  if (!whole_environment) return survey;

  survey.checked = roots.size();
  for (const std::string& path : importer.UnlinkedLibraries()) {
    if (std::optional<Attempt> attempt = TryUnlinkedLibrary(inspection, importer, path)) {
      record(*std::move(attempt), true);
      ++survey.checked;
    }
  }
  if (options.list_libraries) survey.libraries = importer.found();
  return survey;
}

}  // namespace symdb
