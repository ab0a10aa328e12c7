// Answers the search for a fix from the user's own settings, lock and installers.
#pragma once

#include <map>

#include "fetch/sources.h"
#include "judge/environment/solver.h"

namespace symdb {

class UserSolver : public Solver {
 public:
  // A dry run asks the indexes, so there is one only with the option "fetch".
  UserSolver(Call& call, Sources& sources) : call_(call), sources_(sources) {}

  std::optional<Resolution> Resolve(const Environment& environment,
                                    const Installation& installation) override;
  std::vector<SourceMatch> Match(const Environment& environment,
                                 std::span<const ArtifactPtr> builds) override;
  LockState LockStateOf(const Environment& environment) override;

 private:
  StatusOr<Resolution> Ask(const Environment& environment, const Installation& installation);

  Call& call_;
  Sources& sources_;
  std::map<Step, std::optional<Resolution>> answers_;
  std::set<Ecosystem> given_up_;
};

}  // namespace symdb
