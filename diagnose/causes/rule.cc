#include "diagnose/causes/rule.h"

namespace symdb {

Conclusion Conclude(const Facts& facts, Ground ground, Basis used) {
  Conclusion conclusion{
      .ground = ground, .basis = Weaker(facts.basis, used), .provider = *facts.provider};
  if (facts.nearest.basis == Basis::kFiles) conclusion.evidence.emplace_back(*facts.nearest);
  if (facts.provider->package) conclusion.trials.providers = {*facts.provider->package};
  conclusion.trials.builds = facts.history->exporters.builds;
  conclusion.trials.consumer = facts.consumer_package;
  return conclusion;
}

Conclusion ConcludeForeignBuild(const Facts& facts, Advice advice) {
  const ForeignBuild& build = *facts.foreign_build;
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.foreign_build.basis);
  if (facts.setting == Setting::kEnvironment) {
    conclusion.provider = build.file;
    // Python looks in the folder, and finds no file of its own kind there.
    if (build.by_its_name) conclusion.provider.path = DirName(build.file.path);
  }
  conclusion.evidence = {build};
  conclusion.culprit = Conclusion::Culprit::kOwnPackage;
  conclusion.advice = {advice};
  conclusion.trials = {.consumer = facts.consumer_package};
  return conclusion;
}

Conclusion GuessAtUnnamed(const Facts& facts, Ground ground, std::vector<Remedy> advice) {
  Conclusion conclusion = Conclude(facts, ground);
  conclusion.evidence = {RefusedFile{*facts.provider, facts.As<Refused>()->refusal}};
  conclusion.advice = std::move(advice);
  conclusion.advice.emplace_back(Advice::kRunDoctor);
  return conclusion;
}

void AddHistory(const Facts& facts, Conclusion& conclusion) {
  if (facts.history) conclusion.evidence.emplace_back(facts.history->exporters);
  if (facts.identified) conclusion.evidence.emplace_back(*facts.identified);
  if (facts.other_python) conclusion.evidence.emplace_back(*facts.other_python);
  if (facts.range_breach) conclusion.evidence.emplace_back(facts.range_breach->requirement);
}

std::optional<Remedy> SuggestOldest(const Facts& facts) {
  if (facts.history->suggestions.empty()) return std::nullopt;
  const ArtifactPtr& oldest = facts.history->suggestions.front();
  const std::optional<PackageRef>& listed = facts.provider->package;
  if (listed && !listed->version.empty() &&
      CompareVersions(oldest->ecosystem, listed->version, oldest->version) >= 0)
    return LoadListedCopy{*listed};
  return TryVersion{oldest};
}

std::optional<Remedy> SuggestNewest(const Facts& facts) {
  if (facts.history->suggestions.empty()) return std::nullopt;
  return TryVersion{facts.history->suggestions.back()};
}

std::optional<Conclusion> Strongest(std::initializer_list<std::optional<Conclusion>> conclusions) {
  std::optional<Conclusion> best;
  for (const std::optional<Conclusion>& one : conclusions) {
    if (one && (!best || one->ground < best->ground)) best = one;
  }
  return best;
}

}  // namespace symdb
