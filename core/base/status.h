// The error policy: libraries return absl::Status and never print or exit. A message is a
// lower-case phrase that names the thing and the cause; each caller puts its own context in front.
//
//   InvalidArgument     the request is wrong         NotFound          there is no index
//   DataLoss            input or index is damaged    ResourceExhausted a stated limit was passed
//   FailedPrecondition  not an index we can use      Unavailable       another writer is at work
//   Cancelled           interrupted                  Unknown           the system refused (I/O)
//   OutOfRange          nothing was found, and not all could be looked at
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "core/base/text.h"

namespace symdb {

using absl::OkStatus;
using absl::Status;
using absl::StatusOr;

inline std::string Message(const Status& status) { return std::string(status.message()); }

template <class... Pieces>
Status Invalid(const Pieces&... pieces) {
  return absl::InvalidArgumentError(Cat(pieces...));
}

template <class... Pieces>
Status Damaged(const Pieces&... pieces) {
  return absl::DataLossError(Cat(pieces...));
}

template <class... Pieces>
Status OverLimit(const Pieces&... pieces) {
  return absl::ResourceExhaustedError(Cat(pieces...));
}

template <class... Pieces>
Status Inconclusive(const Pieces&... pieces) {
  return absl::OutOfRangeError(Cat(pieces...));
}

// The pieces, followed by the text for the current errno.
template <class... Pieces>
Status SystemError(const Pieces&... pieces) {
  const std::error_code error(errno, std::generic_category());
  return absl::UnknownError(Cat(pieces..., ": ", error.message()));
}

// Damage to an index has a remedy that damage to a package has not. The mark survives InContext.
Status MarkedAsIndexDamage(Status damage);
bool IsIndexDamage(const Status& status);

Status InContext(std::string_view context, const Status& status);

}  // namespace symdb

#define RETURN_IF_ERROR(expression)                               \
  do {                                                            \
    if (::absl::Status failure_ = (expression); !failure_.ok()) { \
      return failure_;                                            \
    }                                                             \
  } while (false)

#define SYMDB_PASTE_INNER(a, b) a##b
#define SYMDB_PASTE(a, b) SYMDB_PASTE_INNER(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SYMDB_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                              \
  if (!result.ok()) return std::move(result).status();     \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define ASSIGN_OR_RETURN(target, expression) \
  SYMDB_ASSIGN_OR_RETURN(SYMDB_PASTE(result_, __LINE__), target, expression)
