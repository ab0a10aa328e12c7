// undeclared-provider: a checked package needs something of a package that it does not require.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> UndeclaredProviderRule(const Facts& facts) {
  if (!facts.undeclared.Is(true) || facts.exporters.builds.empty()) return std::nullopt;
  const ArtifactInfo& build = *facts.exporters.builds.back();
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.undeclared.basis);
  conclusion.provider.package = {build.ecosystem, build.name};
  conclusion.evidence = {facts.exporters};
  conclusion.advice = {Require{Require::Kind::kAnyVersion, build.name}};
  return conclusion;
}

}  // namespace symdb
