// unknown: no other cause has evidence. The finding says what was examined, and what to do next.
#include <algorithm>

#include "diagnose/causes/rule.h"

namespace symdb {

namespace {

std::vector<Remedy> NextStep(const FailedStart& start) {
  switch (start.reason) {
    case FailedStart::Reason::kHiddenLoadError:
      return {Advice::kRunDoctor, Advice::kGetMatchingBuild};
    case FailedStart::Reason::kNoDisplay:
      return {Advice::kUseOffscreen};
    case FailedStart::Reason::kCrash:
      return {Advice::kNarrowDownCrash};
    default:
      return {};
  }
}

}  // namespace

std::optional<Conclusion> UnknownRule(const Facts& facts) {
  Conclusion conclusion = Conclude(facts, Ground::kNothingKnown, Basis::kUnknown);
  if (const auto* refused = facts.As<Refused>()) {
    conclusion.evidence = {RefusedFile{*facts.provider, refused->refusal}};
    if (facts.missing_libraries) conclusion.evidence.emplace_back(*facts.missing_libraries);
    conclusion.advice = {facts.system.os == Os::kWindows ? Advice::kRunDoctor
                                                         : Advice::kInspectFile};
    return conclusion;
  }
  if (facts.start) {
    conclusion.advice = NextStep(*facts.start);
    return conclusion;
  }
  if (!facts.LacksDefinition()) return std::nullopt;
  conclusion.advice = {Advice::kIndexMore};

  if (facts.FromText()) {
    if (facts.symbol() == nullptr || facts.history) return std::nullopt;  // There are guesses.
    constexpr size_t kMostShown = 3;
    conclusion.evidence = {NotIndexed{facts.has_index}};
    for (size_t i = 0; i < std::min(facts.relatives.size(), kMostShown); ++i)
      conclusion.evidence.emplace_back(facts.relatives[i]);
    const std::string version(facts.symbol()->attributes.version);
    if (!version.empty() && facts.setting == Setting::kLoadError)
      conclusion.evidence.emplace_back(VersionedReference{version});
    return conclusion;
  }

  if (facts.history) {
    AddHistory(facts, conclusion);
  } else if (!facts.exporters.builds.empty()) {
    conclusion.evidence.emplace_back(facts.exporters);
  } else if (facts.has_index) {
    conclusion.evidence.emplace_back(NotIndexed{true});
  }
  conclusion.evidence.emplace_back(NotInScope{facts.libraries_in_scope});
  if (!facts.provider) conclusion.trials.providers = facts.linked_packages;
  return conclusion;
}

}  // namespace symdb
