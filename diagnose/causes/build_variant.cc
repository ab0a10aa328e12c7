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

}  // namespace

std::optional<Conclusion> BuildVariantRule(const Facts& facts) {
  if (!facts.LacksDefinition() && !facts.standing) return std::nullopt;
  if (const auto* missing = facts.As<MissingVersion>();
      missing != nullptr && missing->version.empty()) {
    Conclusion conclusion = Conclude(facts, weight::kWarning);
    conclusion.evidence = {OnlyAWarning()};
    conclusion.advice = {Advice::kIgnoreWarning};
    return conclusion;
  }
  if (facts.FromText()) return std::nullopt;  // Only its file shows that this very build lacks it.
  if (facts.standing.Is(Standing::kSameVersion) || facts.standing.Is(Standing::kBetween)) {
    Conclusion conclusion = Conclude(facts, weight::kCertain, facts.standing.basis);
    AddHistory(facts, conclusion);
    conclusion.advice = {Advice::kGetMatchingBuild};
    return conclusion;
  }
  const bool by_option = facts.nearest && std::ranges::all_of(facts.nearest->comparison.differences,
                                                              ComesFromAnOption);
  if (!by_option && !facts.has_under_other_version) return std::nullopt;
  Conclusion conclusion = Conclude(facts, weight::kOtherBuildOption, Basis::kInferred);
  AddHistory(facts, conclusion);
  if (facts.has_under_other_version) {
    const std::string wanted(SymbolsOf(*facts.failure)[0].attributes.version);
    conclusion.evidence.emplace_back(OtherSymbolVersion{wanted});
  }
  conclusion.advice = {Advice::kRebuildAgainstProvider};
  return conclusion;
}

}  // namespace symdb
