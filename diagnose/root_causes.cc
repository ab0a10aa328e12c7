#include "diagnose/root_causes.h"

#include <algorithm>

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
  if (culprit == kOwnPackage || (provider.path.empty() && finding.library.empty())) {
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

// Symbols that go missing together nearly always share a cause, so only a few are examined. Those
// that have no proved cause of their own go to the firmest.
StatusOr<std::vector<Diagnosed>> CausesOf(const Inspection& inspection, const Attempt& attempt,
                                          const LoadFailure& failure) {
  constexpr size_t kMostExamined = 6;
  const auto* missing = failure.As<MissingSymbols>();
  const size_t count = missing != nullptr ? missing->symbols.size() : 1;
  const size_t examined = std::min(count, kMostExamined);
  std::vector<Diagnosed> causes;
  for (size_t i = 0; i < examined; ++i) {
    ASSIGN_OR_RETURN(const Facts facts,
                     FactsOfFailure(inspection, attempt, failure, i * count / examined));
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

size_t RootCauses::Merge(Diagnosed diagnosed) {
  const auto [known, first] =
      by_culprit_.try_emplace({diagnosed.finding.cause, CulpritOf(diagnosed)}, causes_.size());
  if (first) {
    causes_.push_back({std::move(diagnosed)});
  } else {
    AddSymbols(diagnosed.finding.symbols, causes_[known->second].diagnosed.finding);
  }
  return known->second;
}

Status RootCauses::Add(const Attempt& attempt, const LoadFailure& failure) {
  const auto [known, first] = by_failure_.try_emplace(FailureKey(attempt, failure));
  if (first) {
    ASSIGN_OR_RETURN(std::vector<Diagnosed> causes, CausesOf(inspection_, attempt, failure));
    for (Diagnosed& one : causes) known->second.push_back(Merge(std::move(one)));
  }
  for (const size_t position : known->second) {
    AddOnce(causes_[position].diagnosed.finding.affected, attempt.path);
    causes_[position].failures.push_back(&failure);
  }
  return OkStatus();
}

void RootCauses::Add(const Facts& facts) {
  causes_[Merge(FindCause(facts))].diagnosed.finding.affected.push_back(facts.consumer.path);
}

std::vector<RootCause> RootCauses::Take() {
  SortStably(causes_, {}, [](const RootCause& one) {
    const Finding& finding = one.diagnosed.finding;
    return std::tuple(SIZE_MAX - finding.affected.size(), std::string_view(finding.consumer.path),
                      std::string_view(finding.library));
  });
  return std::move(causes_);
}

}  // namespace symdb
