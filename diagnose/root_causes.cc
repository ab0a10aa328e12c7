#include "diagnose/root_causes.h"

#include <algorithm>
#include <numeric>

#include "core/base/add_once.h"
#include "core/base/sort_stably.h"
#include "diagnose/facts/from_environment.h"

namespace symdb {
namespace {

std::string PackageKey(const PackageRef& package) {
  return Cat(package.name, ' ', package.version);
}

// The package, folder or file that has to change.
std::string CulpritOf(const Diagnosed& diagnosed) {
  const Finding& finding = diagnosed.finding;
  const FileRef& provider = finding.provider;
  using enum Conclusion::Culprit;
  const Conclusion::Culprit culprit = diagnosed.conclusion.culprit;
  if (culprit == kSystem) return "";
  if (culprit == kOwnPackage ||
      (provider.path.empty() && !provider.package && finding.library.empty())) {
    const std::optional<PackageRef>& package = diagnosed.conclusion.trials.consumer;
    return package ? PackageKey(*package) : finding.consumer.path;
  }
  if (provider.package && culprit != kProviderFile) return PackageKey(*provider.package);
  if (culprit == kProviderFolder) return std::string(DirName(provider.path));
  return provider.path.empty() ? finding.library : provider.path;
}

void AddSymbols(std::span<const std::string> symbols, Finding& finding) {
  std::set<std::string> known(finding.symbols.begin(), finding.symbols.end());
  for (const std::string& symbol : symbols) {
    if (known.insert(symbol).second) finding.symbols.push_back(symbol);
  }
}

// So that one finding names every library that the system lacks, and one command installs them.
void AddLibraries(const Diagnosed& from, Diagnosed& to) {
  for (Evidence& evidence : to.finding.evidence) {
    auto* libraries = std::get_if<MissingLibraries>(&evidence);
    if (libraries == nullptr || std::ranges::count(libraries->names, from.finding.library) > 0)
      continue;
    libraries->names.push_back(from.finding.library);
    libraries->of_several_packages |= from.finding.consumer_package != to.finding.consumer_package;
  }
  for (const Remedy& remedy : from.conclusion.advice) {
    const auto* more = std::get_if<InstallSystemPackages>(&remedy);
    if (more == nullptr) continue;
    std::vector<Remedy>& advice = to.conclusion.advice;
    auto same = std::ranges::find_if(advice, [more](const Remedy& other) {
      const auto* install = std::get_if<InstallSystemPackages>(&other);
      return install != nullptr && install->installer == more->installer;
    });
    if (same == advice.end()) same = advice.insert(same, remedy);
    auto& install = std::get<InstallSystemPackages>(*same);
    for (const std::string& package : more->packages) AddOnce(install.packages, package);
    install.checked &= more->checked;
  }
}

// The one that the loader names, and others spread over the sorted names, so that the choice does
// not hang on the order of a file's relocations.
std::vector<size_t> PositionsToExamine(const MissingSymbols* missing) {
  constexpr size_t kMostExamined = 6;
  std::vector<size_t> positions = {0};
  if (missing == nullptr) return positions;
  const size_t count = missing->symbols.size();
  std::vector<size_t> sorted(count);
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::sort(sorted, {}, [missing](size_t i) { return missing->symbols[i].name; });
  const size_t examined = std::min(count, kMostExamined);
  for (size_t i = 0; i < examined; ++i) AddOnce(positions, sorted[i * count / examined]);
  std::ranges::sort(positions);
  return positions;
}

// Symbols that go missing together nearly always share a cause, so only a few are examined. Those
// that have no proved cause of their own go to the firmest.
StatusOr<std::vector<Diagnosed>> CausesOf(const Inspection& inspection, const Attempt& attempt,
                                          const LoadFailure& failure) {
  std::vector<Diagnosed> causes;
  for (const size_t position : PositionsToExamine(failure.As<MissingSymbols>())) {
    ASSIGN_OR_RETURN(const Facts facts, FactsOfFailure(inspection, attempt, failure, position));
    Diagnosed one = FindCause(facts);
    one.finding.message = failure.message;
    const auto same = std::ranges::find_if(causes, [&](const Diagnosed& other) {
      return other.finding.cause == one.finding.cause &&
             other.finding.provider.path == one.finding.provider.path;
    });
    if (same == causes.end()) {
      causes.push_back(std::move(one));
    } else {
      AddSymbols(one.finding.symbols, same->finding);
    }
  }
  SortStably(causes, {}, [](const Diagnosed& one) { return one.finding.confidence; });
  while (causes.size() > 1 && causes.back().finding.confidence != Confidence::kProved)
    causes.pop_back();

  std::vector<std::string> rest;
  for (const Symbol& symbol : SymbolsOf(failure.failure)) rest.emplace_back(symbol.name);
  for (const Diagnosed& one : causes) {
    for (const std::string& symbol : one.finding.symbols) std::erase(rest, symbol);
  }
  AddSymbols(rest, causes[0].finding);
  return causes;
}

}  // namespace

std::string FailureKey(const Attempt& attempt, const LoadFailure& failure) {
  const auto* missing = failure.As<MissingSymbols>();
  return Cat(failure.consumer ? failure.Consumer()->real_path : attempt.path, '\n',
             LibraryOf(failure.failure), '\n', VersionOf(failure.failure), '\n',
             missing != nullptr ? missing->symbols[0].name : "");
}

// Modules of one package that link the same libraries and miss the same things have one cause.
std::string RootCauses::SignatureOf(const Attempt& attempt, const LoadFailure& failure) const {
  const Loaded* consumer = failure.Consumer();
  if (consumer == nullptr || failure.As<MissingSymbols>() == nullptr || !attempt.after.empty())
    return FailureKey(attempt, failure);
  const InstalledPackage* owner = inspection_.owners.Owner(consumer->real_path);
  if (owner == nullptr) return FailureKey(attempt, failure);
  std::string signature = PackageKey(owner->Ref());
  for (const uint32_t need : consumer->needs)
    Append(signature, '\n', failure.process->objects[need].real_path);
  for (const Symbol& symbol : failure.As<MissingSymbols>()->symbols)
    Append(signature, '\n', symbol.name);
  return signature;
}

size_t RootCauses::Merge(Diagnosed diagnosed) {
  const auto [known, first] =
      by_culprit_.try_emplace({diagnosed.finding.cause, CulpritOf(diagnosed)}, causes_.size());
  if (first) {
    std::set<std::string> symbols(diagnosed.finding.symbols.begin(),
                                  diagnosed.finding.symbols.end());
    causes_.push_back({.diagnosed = std::move(diagnosed), .known_symbols = std::move(symbols)});
    return known->second;
  }
  RootCause& cause = causes_[known->second];
  for (const std::string& symbol : diagnosed.finding.symbols) {
    if (cause.known_symbols.insert(symbol).second)
      cause.diagnosed.finding.symbols.push_back(symbol);
  }
  if (diagnosed.conclusion.culprit != Conclusion::Culprit::kSystem) return known->second;
  // Python's own tkinter may miss the library too. The headline names what the user has installed.
  if (diagnosed.finding.consumer_package && !cause.diagnosed.finding.consumer_package &&
      diagnosed.finding.library == cause.diagnosed.finding.library) {
    Finding& shown = cause.diagnosed.finding;
    shown.consumer = diagnosed.finding.consumer;
    shown.consumer_package = diagnosed.finding.consumer_package;
    cause.diagnosed.conclusion.trials.consumer = diagnosed.conclusion.trials.consumer;
  }
  AddLibraries(diagnosed, cause.diagnosed);
  return known->second;
}

Status RootCauses::Add(const Attempt& attempt, const LoadFailure& failure) {
  const auto [known, first] = by_failure_.try_emplace(SignatureOf(attempt, failure));
  if (first) {
    ASSIGN_OR_RETURN(std::vector<Diagnosed> causes, CausesOf(inspection_, attempt, failure));
    for (Diagnosed& one : causes) known->second.push_back(Merge(std::move(one)));
  }
  for (const size_t position : known->second) {
    RootCause& cause = causes_[position];
    std::vector<std::string>& affected = cause.diagnosed.finding.affected;
    // An attempt's failures come one after another.
    if (affected.empty() || affected.back() != attempt.path) affected.push_back(attempt.path);
    cause.failures.push_back(&failure);
    cause.is_first |= &failure == attempt.failures.data();
    cause.at_import |= !attempt.after_import;
  }
  return OkStatus();
}

void RootCauses::Add(const Facts& facts) {
  RootCause& cause = causes_[Merge(FindCause(facts))];
  cause.diagnosed.finding.affected.push_back(facts.consumer.path);
  cause.is_first = cause.at_import = true;
}

std::vector<RootCause> RootCauses::Take() {
  SortStably(causes_, {}, [](const RootCause& one) {
    const Finding& finding = one.diagnosed.finding;
    return std::tuple(!one.at_import, !one.is_first, SIZE_MAX - finding.affected.size(),
                      std::string_view(finding.consumer.path), std::string_view(finding.library));
  });
  return std::move(causes_);
}

}  // namespace symdb
