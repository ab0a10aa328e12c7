// Finds a place in the middle of a deflate stream at which inflating can start.
//
// Blocks start at any bit, and nothing marks them. But few positions look like a block's header,
// and very few of those go on to decode as whole blocks. The place that is given is the boundary
// after two such blocks: should the first be an accident that falls in step with the true stream,
// none of its output is used.
#pragma once

#include <optional>
#include <string_view>

#include "core/base/status.h"

namespace symdb {

// The position in bits. Nothing if there is none in these bytes.
std::optional<uint64_t> FindBlockBoundary(std::string_view packed);

}  // namespace symdb
