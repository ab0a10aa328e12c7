// wrong-arch: the file is built for another processor.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> WrongArchRule(const Facts& facts) {
  if (facts.foreign_build && facts.foreign_build->aspect == ForeignBuild::Aspect::kArch)
    return ConcludeForeignBuild(facts, Advice::kGetBuildForThisSystem);

  if (const auto* refused = facts.As<Refused>();
      refused != nullptr && refused->refusal.IsForOtherArch()) {
    Conclusion conclusion = Conclude(facts, Ground::kCertain);
    conclusion.evidence = {RefusedFile{*facts.provider, refused->refusal}};
    conclusion.culprit = Conclusion::Culprit::kOwnPackage;
    conclusion.advice = {Advice::kGetBuildForThisSystem};
    conclusion.trials = {.consumer = facts.provider->package};
    return conclusion;
  }

  if (FailedBy(facts, FailedStart::Reason::kIllegalInstruction)) {
    Conclusion conclusion = Conclude(facts, Ground::kUsualMeaning);
    conclusion.advice = {Advice::kGetBuildForOlderProcessor};
    return conclusion;
  }
  const auto* missing = facts.As<NotFound>();
  if (missing == nullptr || !facts.FromText() || !facts.habits().calls_foreign_file_absent ||
      !Contains(missing->library, "/"))
    return std::nullopt;
  // A package knows where its own files are. Any other path is as a rule one of its guesses.
  const bool own_file = Contains(missing->library, "-packages/");
  if (!own_file && facts.consumer_package && facts.consumer.path.empty()) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kFirstMeaning);
  conclusion.advice = {Advice::kInspectFile};
  return conclusion;
}

}  // namespace symdb
