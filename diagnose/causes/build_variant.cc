// build-variant: the provider is of a version that should have it, and was built another way.
#include <algorithm>

#include "diagnose/causes/rule.h"

namespace symdb {
namespace {

bool ComesFromAnOption(Difference difference) {
  return difference == Difference::kStdlib || difference == Difference::kCLinkage ||
         difference == Difference::kAbiTag || difference == Difference::kInlineNamespace ||
         difference == Difference::kNameVersion;
}

// The provider may be of any version.
std::optional<Conclusion> BuiltForAnother(const Facts& facts) {
  const bool cuda = FailedBy(facts, FailedStart::Reason::kOtherCuda);
  if (!cuda && !FailedBy(facts, FailedStart::Reason::kCythonLayout)) return std::nullopt;
  Conclusion conclusion =
      Conclude(facts, cuda ? Ground::kCertain : Ground::kUsualMeaning, facts.start.basis);
  conclusion.advice = {cuda ? Advice::kGetBuildForSameCuda : Advice::kGetMatchingBuild};
  conclusion.trials.choice = Trials::Builds::kAny;
  return conclusion;
}

}  // namespace

std::optional<Conclusion> BuildVariantRule(const Facts& facts) {
  if (facts.start) return BuiltForAnother(facts);
  if (!facts.LacksDefinition() && !facts.age) return std::nullopt;
  if (const auto* missing = facts.As<MissingVersion>();
      missing != nullptr && missing->version.empty()) {
    Conclusion conclusion = Conclude(facts, Ground::kWarning);
    conclusion.evidence = {OnlyAWarning()};
    conclusion.advice = {Advice::kIgnoreWarning};
    return conclusion;
  }
  // Only its file shows that this very build lacks it.
  if (facts.FromText() && !facts.has_under_other_version) return std::nullopt;
  if (facts.age.Is(Age::kSameVersion) || facts.age.Is(Age::kBetween)) {
    Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.age.basis);
    AddHistory(facts, conclusion);
    conclusion.advice = {Advice::kGetMatchingBuild};
    return conclusion;
  }
  const bool by_option = facts.nearest && std::ranges::all_of(facts.nearest->comparison.differences,
                                                              ComesFromAnOption);
  if (!by_option && !facts.has_under_other_version) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kOtherBuildOption, Basis::kInferred);
  AddHistory(facts, conclusion);
  if (facts.has_under_other_version) {
    if (facts.FromText()) conclusion.evidence.emplace_back(facts.exporters);
    const std::string wanted(SymbolsOf(*facts.failure)[0].attributes.version);
    conclusion.evidence.emplace_back(OtherSymbolVersion{wanted});
  }
  conclusion.advice = {Advice::kRebuildAgainstProvider};
  return conclusion;
}

}  // namespace symdb
