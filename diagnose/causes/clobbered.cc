// clobbered: a file is not as its package installed it, is gone, or belongs to no package.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> ClobberedRule(const Facts& facts) {
  if (facts.flaw) return ConcludeFlaw(facts);  // Two owners, or links that lead nowhere.
  const Fact<AlteredFile>& altered = facts.altered_file.Get();
  if (!altered) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain, altered.basis);
  conclusion.provider = altered->file;
  conclusion.evidence.emplace_back(*altered);
  if (const auto* refused = facts.As<Refused>())
    conclusion.evidence.emplace_back(RefusedFile{altered->file, refused->refusal});
  if (altered->file.package) {
    conclusion.advice = {Reinstall{*altered->file.package, altered->replaced_by}};
  } else {
    conclusion.advice = {Advice::kMoveFileAside};
  }
  conclusion.trials = {};  // The package's own build is the cure.
  return conclusion;
}

}  // namespace symdb
