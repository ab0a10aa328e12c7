// Whether two builds go together: by what one requires of the other, by its symbols, and by the
// release that it was made for. This takes a fraction of the time that the loader model does.
#pragma once

#include "core/results/diagnosis.h"
#include "diagnose/lock/locked_builds.h"
#include "diagnose/pick/candidates.h"
#include "judge/matrix/builds.h"

namespace symdb::pick {

struct Clash {
  Finding finding;
  bool is_provider_newer = true;  // Than the releases that would do.
  // A range that leaves out all the provider's releases that are too new, as "<2" for NumPy. Empty
  // if that is not known.
  std::string bound;
  bool links = false;  // Nothing is known to be missing, but it was made for another release.
};

Clash ClashOfRequirement(const System& system, const PackageRef& consumer,
                         const Requirement& requirement, const PackageRef& provider);

class PairJudge {
 public:
  PairJudge(const Environment& target, Index& index) : target_(target), index_(index) {}

  // For a consumer that Links the provider. Nothing if they are not known to clash.
  StatusOr<std::optional<Clash>> Judge(const Build& consumer, const Build& provider);

 private:
  StatusOr<matrix::BuildView> ViewOf(const Build& build);
  StatusOr<std::optional<Clash>> JudgeByMatrix(const Build& consumer, const Build& provider);
  StatusOr<bool> IsNewerThanHolders(const Build& consumer, const Build& provider,
                                    const std::string& symbol, const std::string& library);
  Status NoteOtherImporters(const Build& consumer, const Build& provider, const Clash& clash);
  Clash ClashOfMadeFor(const Build& consumer, const Build& provider, const MadeFor& made_for) const;

  const Environment& target_;
  Index& index_;
  using Pair = std::pair<std::string, std::string>;
  std::map<Pair, std::optional<Clash>> verdicts_;                     // By both builds.
  std::map<std::string, std::vector<matrix::BuildView>> all_builds_;  // By provider.
  std::map<Pair, MadeFor> made_for_;  // By the consumer's build and the provider's name.
};

// A package of a lock that links, and so has no finding, but was made for another torch may still
// crash.
Status NoteUnmatchedPairs(std::span<const LockedBuild> builds, const Environment& target,
                          Index& index, Diagnosis& result);

}  // namespace symdb::pick
