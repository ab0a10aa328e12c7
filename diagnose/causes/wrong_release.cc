// wrong-release: the consumer requires, or was made for, another release of the provider.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> WrongReleaseRule(const Facts& facts) {
  if (!facts.mismatch) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.mismatch.basis);
  conclusion.evidence = {*facts.mismatch};
  return conclusion;
}

}  // namespace symdb
