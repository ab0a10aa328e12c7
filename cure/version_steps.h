// Which range of a package's versions to try next, with no list of them: the installer takes the
// newest in a range that it has a binary for.
//
// With numpy 2.4.1 installed, the way down is `<2.4`, `<2.3`, `<2.1` and `<2.0`, in ever longer
// steps, until the failure changes. If that was a long step, the gap is then halved to find the
// nearest version. The way up starts with the newest, and halves the gap if that fails in another
// way. If the newest cures and has another major version, the last of the installed one is tried
// too, since it is less likely to break the user's code.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include "core/results/cure.h"

namespace symdb::cure {

class VersionSteps {
 public:
  enum class Direction : uint8_t { kDown, kUp };

  VersionSteps(std::string installed, Direction direction, int most_steps);

  // Nothing once the search is over.
  std::optional<std::string> NextRange();
  bool IsHalving() const { return low_ && high_; }
  // Of the last range. `got` is the version that the installer took, if it took one.
  void Learn(TriedCure::Outcome outcome, const std::string& got);

 private:
  using Numbers = std::vector<uint64_t>;

  Numbers StepDown();
  std::optional<Numbers> Middle() const;

  std::string installed_;
  Direction direction_;
  int steps_left_;
  int taken_ = 0;
  bool is_within_major_ = false;
  // The change of failure lies between these two, once both are known.
  std::optional<Numbers> low_;
  std::optional<Numbers> high_;
  Numbers bound_;  // The upper one of the last range.
};

}  // namespace symdb::cure
