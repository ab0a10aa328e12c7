#include "cure/version_steps.h"

#include <algorithm>

namespace symdb::cure {
namespace {

using Outcome = TriedCure::Outcome;

std::vector<uint64_t> NumbersOf(std::string_view version) {
  std::vector<uint64_t> numbers(3);
  for (uint64_t& number : numbers) {
    number = ParseUnsigned(ConsumeWhile(version, IsDigit)).value_or(0);
    if (!ConsumePrefix(version, ".")) break;
  }
  return numbers;
}

std::string TextOf(const std::vector<uint64_t>& numbers) {
  return Cat(numbers[0], '.', numbers[1], numbers[2] == 0 ? "" : Cat('.', numbers[2]));
}

// The number that counts its feature releases: the third of 0.0.27, the first of 78.1 and of
// 2024.3.
size_t PlaceOfSeries(const std::vector<uint64_t>& numbers) {
  constexpr uint64_t kManyMajors = 8;
  if (numbers[0] >= kManyMajors) return 0;
  return numbers[0] == 0 && numbers[1] == 0 ? 2 : 1;
}

}  // namespace

VersionSteps::VersionSteps(std::string installed, Direction direction, int most_steps)
    : installed_(std::move(installed)), direction_(direction), steps_left_(most_steps) {
  (direction == Direction::kDown ? high_ : low_) = NumbersOf(installed_);
}

VersionSteps::Numbers VersionSteps::StepDown() {
  Numbers bound = *high_;
  const size_t place =
      taken_ == 0 ? std::max<size_t>(PlaceOfSeries(bound), 1) : PlaceOfSeries(bound);
  std::fill(bound.begin() + static_cast<ptrdiff_t>(place) + 1, bound.end(), 0);
  const uint64_t skipped = taken_ < 2 ? 0 : (uint64_t{1} << (taken_ - 1)) - 1;
  bound[place] -= std::min(bound[place], skipped);
  return bound;
}

std::optional<VersionSteps::Numbers> VersionSteps::Middle() const {
  const size_t last = std::max<size_t>(PlaceOfSeries(*high_), 1);
  for (size_t place = 0; place <= last; ++place) {
    if ((*low_)[place] == (*high_)[place]) continue;
    if ((*low_)[place] > (*high_)[place]) break;
    Numbers middle(3);
    std::copy_n(low_->begin(), place, middle.begin());
    middle[place] = ((*low_)[place] + (*high_)[place] + 1) / 2;
    return middle;
  }
  return std::nullopt;
}

std::optional<std::string> VersionSteps::NextRange() {
  if (steps_left_-- <= 0) return std::nullopt;
  const std::string above = direction_ == Direction::kUp ? Cat('>', PublicVersion(installed_)) : "";
  if (is_within_major_) return Cat(above, ",<", (*low_)[0] + 1);
  if (!high_) return above;

  const std::optional<Numbers> bound = low_ ? Middle() : StepDown();
  if (!bound) return std::nullopt;
  bound_ = *bound;
  ++taken_;
  return Cat(above, above.empty() ? "<" : ",<", TextOf(bound_));
}

void VersionSteps::Learn(Outcome outcome, const std::string& got) {
  const bool is_same = outcome == Outcome::kSameFailure;
  const bool is_up = direction_ == Direction::kUp;
  if (is_within_major_ || (is_up && !high_ && (is_same || got.empty()))) {
    steps_left_ = 0;
  } else if (is_up && outcome == Outcome::kCures) {
    is_within_major_ = !high_ && NumbersOf(got)[0] > (*low_)[0];
    steps_left_ = is_within_major_ ? 1 : 0;
  } else if (got.empty() || is_same == is_up) {
    low_ = bound_;
  } else {
    high_ = NumbersOf(got);
  }
}

}  // namespace symdb::cure
