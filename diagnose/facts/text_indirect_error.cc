#include "diagnose/facts/text_indirect_error.h"

#include <algorithm>

#include "diagnose/facts/declared_range.h"
#include "diagnose/facts/missing_library.h"
#include "diagnose/facts/text_clues.h"
#include "diagnose/facts/unshipped.h"
#include "judge/data/packages.h"

namespace symdb {
namespace {

StatusOr<std::vector<Requirement>> ListedRequirements(const Clues& clues, Index& index,
                                                      const PackageRef& package) {
  const Clues::Package* listed = FindListed(clues, package.name);
  if (listed == nullptr) return std::vector<Requirement>();
  if (!listed->requirements.empty()) return listed->requirements;
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                   index.Builds(package.ecosystem, package.name, {.python = clues.python}));
  for (const ArtifactPtr& build : builds) {
    if (PublicVersion(build->version) != PublicVersion(package.version)) continue;
    ASSIGN_OR_RETURN(const ArtifactContents contents, index.Contents(*build));
    std::vector<Requirement> requirements =
        ParseRequirements(package.ecosystem, contents.dependencies);
    std::erase_if(requirements, [](const Requirement& one) { return one.IsConditional(); });
    return requirements;
  }
  return std::vector<Requirement>();
}

// An exception names no provider. A requirement that a package of its traceback breaks does.
void AddBreachInTraceback(const Clues& clues, Facts& facts) {
  for (auto folder = clues.folders.rbegin(); folder != clues.folders.rend(); ++folder) {
    const Clues::Package* consumer = FindListed(clues, *folder);
    if (consumer == nullptr) continue;
    const PackageRef package = AsListed(clues, {Ecosystem::kWheel, consumer->name});
    for (const Requirement& one : consumer->requirements) {
      const PackageRef provider = AsListed(clues, {one.ecosystem, one.name});
      // The provider has to have a part in the failure too.
      const bool involved =
          Contains(Lower(facts.start->quoted) + clues.exceptions, Lower(one.name)) ||
          std::ranges::any_of(clues.folders, [&](const std::string& other) {
            return FindListed(clues, other) == FindListed(clues, one.name);
          });
      if (provider.version.empty() || !involved) continue;
      AddDeclaredRange(package, {&one, 1}, {.package = provider}, facts);
      facts.range_floor = {};
      if (!facts.range_breach) continue;
      facts.consumer_package = package;
      return;
    }
  }
}

// The oldest build of the consumer whose modules all take NumPy 2.
Status SuggestNumpy2Build(const Clues& clues, Index& index, Facts& facts) {
  const Filter filter{.os = facts.system.os, .arch = facts.system.arch, .python = clues.python};
  ASSIGN_OR_RETURN(
      const std::vector<ArtifactPtr> builds,
      index.Builds(facts.consumer_package->ecosystem, facts.consumer_package->name, filter));
  for (const ArtifactPtr& build : builds) {
    ASSIGN_OR_RETURN(const ArtifactContents contents, index.Contents(*build));
    const auto has = [&contents](NumpyBuild::Headers headers) {
      return std::ranges::any_of(contents.binaries, [headers](const Binary& binary) {
        return binary.numpy.headers == headers;
      });
    };
    if (build->yanked || !has(NumpyBuild::Headers::kNumpy2) || has(NumpyBuild::Headers::kNumpy1))
      continue;
    facts.history.value.suggestions = {build};
    break;
  }
  return OkStatus();
}

}  // namespace

Status AddListedRange(const Clues& clues, Index& index, Facts& facts) {
  if (!facts.consumer_package || !facts.provider->package ||
      facts.provider->package->version.empty())
    return OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Requirement> requirements,
                   ListedRequirements(clues, index, *facts.consumer_package));
  AddDeclaredRange(*facts.consumer_package, requirements, *facts.provider, facts);
  return OkStatus();
}

Status AddIndirectErrorFacts(const FailedStart& start, const Clues& clues, Index& index,
                             Facts& facts) {
  facts.failure = start;
  facts.start = {start, Basis::kText};
  if (!start.provider.empty()) {
    const Ecosystem usual = facts.in_conda ? Ecosystem::kConda : Ecosystem::kWheel;
    facts.provider = {{.package = AsListed(clues, {usual, start.provider})}, Basis::kText};
    RETURN_IF_ERROR(AddListedRange(clues, index, facts));
  }
  if (!LighterPackage(start.provider).empty())
    facts.lighter_package = {start.provider, std::string(LighterPackage(start.provider))};
  if (start.reason == FailedStart::Reason::kException) AddBreachInTraceback(clues, facts);
  if (start.reason == FailedStart::Reason::kNumpyTooNew && facts.consumer_package)
    return SuggestNumpy2Build(clues, index, facts);
  if (start.reason == FailedStart::Reason::kQtPlugin) {
    ASSIGN_OR_RETURN(
        const std::optional<MissingLibraries> needs,
        FindUnshippedNeeds(index, clues, facts.system.os, Cat("libq", start.wanted, ".so")));
    if (needs) AddSystemPackages(*needs, facts);
  }
  return OkStatus();
}

}  // namespace symdb
