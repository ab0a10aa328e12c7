#pragma once

#include <string_view>

namespace symdb {

// Whether a Microsoft name surely demangles within limits::kDemangledBytes.
bool HasBoundedText(std::string_view name);

}  // namespace symdb
