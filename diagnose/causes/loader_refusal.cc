// loader-refusal: no symbol is missing, and the loader does not take the file.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> LoaderRefusalRule(const Facts& facts) {
  const auto* refused = facts.As<Refused>();
  if (refused == nullptr || refused->refusal.IsUnexplained() ||
      SaysOnly(facts, Refusal::Reason::kForLaterSystem))
    return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain);
  conclusion.evidence = {RefusedFile{*facts.provider, refused->refusal}};
  conclusion.trials = {.consumer = facts.provider->package};
  switch (refused->refusal.reason) {
    case Refusal::Reason::kStaticTls: {  // There is still room while the program starts.
      const EditVariable preload{EditVariable::Variable::kPreload, EditVariable::Edit::kAppend,
                                 refused->path};
      (facts.FromText() ? conclusion.advice : conclusion.trials.adjustments).emplace_back(preload);
      break;
    }
    case Refusal::Reason::kExecutableStack:
      conclusion.advice = {Advice::kClearExecutableStack};
      break;
    case Refusal::Reason::kPageAlignment:
      conclusion.advice = {Advice::kGetBuildForLargerPages};
      break;
    case Refusal::Reason::kRepeatedSearchPath:
    case Refusal::Reason::kRepeatedNeed:
      conclusion.advice = {Advice::kDropRepeatedCommand};
      break;
    case Refusal::Reason::kSignature:
      conclusion.advice = {Advice::kSignAgain};
      break;
    case Refusal::Reason::kPolicy:
      conclusion.advice = {Advice::kAllowByPolicy};
      break;
    default:
      conclusion.advice = {facts.provider->package ? Advice::kGetAnotherBuild
                                                   : Advice::kReplaceFile};
  }
  return conclusion;
}

}  // namespace symdb
