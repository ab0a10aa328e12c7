// search-path: a checked package's RPATH or RUNPATH leaves the installation.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> SearchPathRule(const Facts& facts) {
  if (!facts.escaping_path) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.escaping_path.basis);
  conclusion.evidence = {*facts.escaping_path};
  conclusion.advice = {Advice::kFixSearchPath};
  return conclusion;
}

}  // namespace symdb
