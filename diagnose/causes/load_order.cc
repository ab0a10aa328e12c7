// load-order: an earlier import has loaded its own copy of the library, which lacks it.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> LoadOrderRule(const Facts& facts) {
  if (SaysOnly(facts, Refusal::Reason::kStartUpFailed))
    return GuessAtUnnamed(facts, Ground::kSecondMeaning, {Advice::kImportBeforeOthers});
  if (!facts.earlier_import || !facts.loaded_copy) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain,
                                   Weaker(facts.earlier_import.basis, facts.loaded_copy.basis));
  conclusion.evidence = {*facts.loaded_copy, *facts.earlier_import};
  if (!facts.other_copies.empty()) {
    conclusion.evidence.insert(conclusion.evidence.begin() + 1, facts.other_copies[0]);
    conclusion.trials.adjustments = {Preloading(facts.other_copies[0].path)};
  }
  if (facts.better_order) conclusion.advice = {*facts.better_order};
  conclusion.advice_place = Conclusion::Place::kFirst;
  conclusion.trials.choice = Trials::Builds::kAny;
  return conclusion;
}

}  // namespace symdb
