#include "diagnose/reproduce.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/abi/demangle.h"
#include "core/abi/spelling.h"
#include "core/base/path.h"
#include "core/os/paths.h"

namespace symdb {
namespace {

// Whether the text's symbol may be this one, after the damage that it may have suffered.
bool SameSymbol(const ReportedError& error, std::string_view actual) {
  const auto bare = [](std::string_view name) {
    return Lower(name.substr(std::min(name.size(), name.find_first_not_of('_'))));
  };
  const std::string given = bare(error.symbol);
  constexpr size_t kTelling = 16;
  return given == bare(actual) ||
         (given.size() >= kTelling && actual.starts_with("_Z") &&
          !Demangle(error.symbol).ends_with(')') && bare(actual).starts_with(given)) ||
         CanonicalText(Demangle(actual)) == CanonicalText(error.symbol);
}

bool StandsInFor(const ReportedError& error, const Attempt& attempt, const LoadFailure& failure) {
  using enum FailedStart::Reason;
  const FailedStart& said = *error.start;
  const auto* start = failure.As<FailedStart>();
  if (said.IsOfNumpy()) return start != nullptr && start->IsOfNumpy();
  if (said.reason == kSecondCopy) return start != nullptr && start->reason == kSecondCopy;
  if (said.reason == kNoEntryPoint) return start != nullptr && start->wanted == said.wanted;
  if (said.reason == kQtPlugin) return attempt.after_import;
  if (said.reason != kHiddenLoadError && said.reason != kOtherCuda && said.reason != kException)
    return false;
  const std::string package = PackageOfPath(error.consumer);
  return !package.empty() && PackageOfPath(attempt.path) == package && !attempt.after_import &&
         attempt.role == Attempt::Role::kRequired;
}

bool IsSameError(const ReportedError& error, const Attempt& attempt, const LoadFailure& failure) {
  if (error.start) return StandsInFor(error, attempt, failure);
  // Windows, and for some failures the loader's trace, name only what was opened.
  if (error.kind == ReportedError::Kind::kUnnamed ||
      (error.refusal && error.refusal->IsUnexplained())) {
    const std::string_view named =
        std::string_view(error.library).substr(error.library.find_last_of("/\\") + 1);
    const std::vector<Loaded>& loaded = failure.process->objects;
    const auto is_named = [named](const Loaded& one) { return BaseName(one.real_path) == named; };
    return BaseName(attempt.path) == named || ModuleName(attempt.path) == named ||
           (error.os == Os::kWindows && std::ranges::any_of(loaded, is_named));
  }
  const std::string_view library = BaseName(error.library);
  if (error.kind == ReportedError::Kind::kSymbol) {
    return std::ranges::any_of(SymbolsOf(failure.failure), [&](const Symbol& symbol) {
      return SameSymbol(error, symbol.name);
    });
  }
  if (error.kind == ReportedError::Kind::kVersion)
    return failure.As<MissingVersion>() != nullptr &&
           VersionOf(failure.failure) == error.symbol_version;
  // The loader may word a file that it does not take as missing, and name it by its path.
  if (const auto* refused = failure.As<Refused>())
    return BaseName(refused->library) == library || BaseName(refused->path) == library;
  const auto* missing = failure.As<NotFound>();
  return missing != nullptr && BaseName(missing->library) == library &&
         (error.kind == ReportedError::Kind::kLibrary || !missing->passed_over.empty());
}

bool NamesModule(std::string_view text, std::string_view module) {
  return !module.empty() &&
         (Contains(text, Cat('/', module, '/')) || Contains(text, Cat('/', module, ".py")) ||
          Contains(text, Cat('\'', module, '\'')) || Contains(text, Cat('\'', module, '.')));
}

bool IsAboutText(const Environment& environment, const Finding& finding, std::string_view text) {
  const std::string_view top = BaseName(environment.TopOf(finding.consumer.path));
  if (finding.Get<Flaw>() != nullptr && (top.empty() || top.ends_with("-info")))
    return Contains(text, "Error");
  return finding.library_kind == LibraryKind::kInterpreter ||
         NamesModule(text, top.substr(0, top.find('.')));
}

// Empty for one on a share: to look for it, Windows would log in to whatever host the text names.
std::string LocalPathOf(std::string_view pasted) {
  const std::string path = PortablePath(pasted);
  return kIsWindows && path.starts_with("//") ? "" : path;
}

// Into a file or a pipe, Python on Windows writes the letters of a path that are not ASCII in
// another encoding, or as escapes. The active environment is meant if the rest of its path is the
// same.
std::optional<EnvironmentTree> ActiveEnvironmentOfFrame(const std::string& frame,
                                                        const Variables& variables) {
  if (!kIsWindows || frame.empty()) return std::nullopt;
  StatusOr<EnvironmentTree> active = OpenEnvironment("", "", variables);
  if (!active.ok()) return std::nullopt;
  for (const std::string& site : active->environment.sites) {
    std::string pattern;
    for (const char c : site) pattern += absl::ascii_isascii(c) ? c : '*';
    if (pattern != site && MatchesGlob(Lower(pattern) + "/*", Lower(frame)))
      return *std::move(active);
  }
  return std::nullopt;
}

}  // namespace

Status FallBackOnDoctor(std::string_view text, EnvironmentTree& opened, Index& index,
                        Solver& solver, Diagnosis& result) {
  const auto is_unexplained = [](const Finding& one) { return one.cause == Cause::kUnknown; };
  // The model was asked about such an error, so any finding of doctor's is about another.
  const auto names_symbol = [](const ReportedError& error) { return !error.symbol.empty(); };
  if (!std::ranges::all_of(result.findings, is_unexplained) ||
      std::ranges::any_of(result.errors, names_symbol))
    return OkStatus();
  ASSIGN_OR_RETURN(Diagnosis examined, Examine(opened, index, solver, {}));
  std::erase_if(examined.findings, [&](const Finding& one) {
    return is_unexplained(one) || !IsAboutText(opened.environment, one, text);
  });
  if (examined.findings.empty()) return OkStatus();
  result.findings = std::move(examined.findings);
  for (Finding& finding : result.findings) {
    if (!result.errors.empty()) finding.error = 0;
  }
  result.environment = examined.environment;
  result.system = examined.system;
  result.wanted = examined.wanted;
  std::erase_if(result.notes, [](const Note& note) {
    return std::holds_alternative<NotReproduced>(note) ||
           std::holds_alternative<NoErrorFound>(note);
  });
  return OkStatus();
}

std::optional<EnvironmentTree> FindLocalEnvironment(const std::vector<ReportedError>& errors,
                                                    const Clues& clues,
                                                    const Variables& variables) {
  Tree disk = Tree::OnDisk("");
  std::vector<std::string> paths;
  for (const ReportedError& error : errors) {
    // The same prefix on another machine is another environment.
    const std::string consumer = LocalPathOf(error.consumer);
    if (error.os != kOwnOs && kIsWindows) return std::nullopt;
    if (IsAbsolute(consumer) && disk.Find(consumer) == nullptr)
      return ActiveEnvironmentOfFrame(consumer, variables);
    paths.insert(paths.end(), {consumer, LocalPathOf(error.provider)});
  }
  for (const std::string& prefix : clues.prefixes)
    paths.push_back(Cat(LocalPathOf(prefix), "/lib/python",
                        clues.python ? Cat("3.", clues.python->minor) : "", "/x"));
  // Windows' errors name no file.
  if (const std::string frame = LocalPathOf(clues.last_frame); disk.Find(frame) != nullptr)
    paths.push_back(frame);
  for (const std::string& path : paths) {
    const std::string prefix = IsAbsolute(path) ? PrefixAround(disk, path) : "";
    if (prefix.empty()) continue;
    if (StatusOr<EnvironmentTree> opened = OpenEnvironment(prefix, "", variables); opened.ok())
      return *std::move(opened);
  }
  if (kIsWindows) return ActiveEnvironmentOfFrame(LocalPathOf(clues.last_frame), variables);
  // A library of the user's own, loaded by the active Python.
  if (!clues.prefixes.empty() || std::ranges::none_of(errors, [](const ReportedError& error) {
        return error.consumer.starts_with('/');
      }))
    return std::nullopt;
  StatusOr<EnvironmentTree> active = OpenEnvironment("", "", variables);
  return active.ok() ? std::optional(*std::move(active)) : std::nullopt;
}

void AddInstalledPackages(const Environment& environment, Clues& clues) {
  clues.packages.clear();
  for (const InstalledPackage& installed : environment.packages) {
    Clues::Package& package = clues.packages.emplace_back();
    package = {.name = installed.info.name,
               .version = installed.info.version,
               .ecosystem = installed.info.ecosystem,
               .requirements = environment.RequirementsOf(installed)};
    for (const std::string& folder : installed.folders)
      package.folders.push_back(PackageOfPath(folder));
  }
  const bool conda = environment.kind == EnvironmentKind::kConda;
  clues.ecosystem = conda ? Ecosystem::kConda : Ecosystem::kWheel;
  clues.surely_venv = !conda;
  clues.arch = environment.host.platform.arch;
  clues.python = environment.Describe().python;
  clues.installer = environment.system_installer;
}

StatusOr<Diagnosis> Reproduce(EnvironmentTree& opened, Index& index, Solver& solver,
                              const ReportedError& error) {
  DoctorOptions options{.concerns = [&error](const Attempt& attempt, const LoadFailure& failure) {
    return IsSameError(error, attempt, failure);
  }};
  options.leads = [package = PackageOfPath(error.consumer)](const Attempt& attempt) {
    return !package.empty() && PackageOfPath(attempt.path) == package;
  };
  if (error.start && error.start->reason == FailedStart::Reason::kQtPlugin)
    opened.environment.qt_platform = error.start->wanted;
  ASSIGN_OR_RETURN(Diagnosis examined, Examine(opened, index, solver, options));
  // A library alone may fail where it would not as a part of its package, so it is the second try.
  const std::string& named = error.consumer.empty() ? error.provider : error.consumer;
  const std::string path = Absolute(opened.environment.host, named.empty() ? error.library : named);
  if (!examined.findings.empty() || error.start || opened.tree.Object(path) == nullptr)
    return examined;
  options.files = {path};
  return Examine(opened, index, solver, options);
}

}  // namespace symdb
