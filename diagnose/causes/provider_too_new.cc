// provider-too-new: earlier releases of the provider have it, and this one does not.
#include "diagnose/causes/provider_age.h"

namespace symdb {

std::optional<Conclusion> ProviderTooNewRule(const Facts& facts) {
  return ConcludeWrongAge(facts, Age::kNewer);
}

}  // namespace symdb
