// Where an open index comes from, and how old it is.
#pragma once

#include <cstdint>

#include "core/base/enum_names.h"

namespace symdb {

inline constexpr uint64_t kDaySeconds = 86400;

struct IndexOrigin {
  enum class Kind : uint8_t { kFolder, kBuiltin, kPublished };
  Kind kind = Kind::kFolder;
  uint64_t date = 0;    // Of its data, in seconds since 1970; 0 if it was not looked up.
  uint64_t serial = 0;  // Of a published head.

  // For a published index. No address could be reached, so the cache answers.
  bool offline = false;

  uint64_t AgeInDays() const;
  // A published index is expected to be renewed each night, and the others are not.
  bool IsStale() const;

  bool operator==(const IndexOrigin&) const = default;
};
constexpr auto Spellings(IndexOrigin::Kind) { return Spelled("folder", "builtin", "published"); }

}  // namespace symdb
