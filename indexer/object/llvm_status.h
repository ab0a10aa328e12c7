// LLVM's errors as symdb's. Each of LLVM's must be consumed, so every call goes through these.
#pragma once

#include <llvm/Support/Error.h>

#include "core/base/status.h"

namespace symdb {

inline Status ToStatus(llvm::Error error) {
  if (error) return Damaged(llvm::toString(std::move(error)));
  return OkStatus();
}

template <class T>
StatusOr<T> ToStatus(llvm::Expected<T> value) {
  if (!value) return ToStatus(value.takeError());
  return std::move(*value);
}

}  // namespace symdb
