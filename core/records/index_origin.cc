#include "core/records/index_origin.h"

#include <ctime>

namespace symdb {

uint64_t IndexOrigin::AgeInDays() const {
  const auto now = static_cast<uint64_t>(std::time(nullptr));
  return now > date ? (now - date) / kDaySeconds : 0;
}

bool IndexOrigin::IsStale() const {
  constexpr uint64_t kFreshDays = 14;
  return kind == Kind::kPublished && AgeInDays() > kFreshDays;
}

}  // namespace symdb
