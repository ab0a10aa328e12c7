// load-order: an earlier import has loaded its own copy of the library, which lacks it.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> LoadOrderRule(const Facts& facts) {
  if (!facts.earlier_import || !facts.loaded_copy || facts.other_copies.empty())
    return std::nullopt;
  const OtherCopy& other = facts.other_copies[0];
  Conclusion conclusion = Conclude(facts, Ground::kCertain,
                                   Weaker(facts.earlier_import.basis, facts.loaded_copy.basis));
  conclusion.evidence = {*facts.loaded_copy, other, *facts.earlier_import};
  if (facts.better_order) conclusion.advice = {*facts.better_order};
  conclusion.advice_place = Conclusion::Place::kFirst;
  conclusion.trials.choice = Trials::Builds::kAny;
  conclusion.trials.adjustments = {Preloading(other.path)};
  return conclusion;
}

}  // namespace symdb
