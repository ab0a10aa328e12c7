// Names in Microsoft's C++ mangling, which start with "?".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/abi/signature.h"

namespace symdb {

// As LLVM prints it; `briefly` leaves out access, calling convention and return type. Empty if it
// does not demangle within the limits.
std::optional<std::string> DemangleMicrosoft(std::string_view name, bool briefly);

std::optional<Signature> MicrosoftSignature(std::string_view name);

}  // namespace symdb
