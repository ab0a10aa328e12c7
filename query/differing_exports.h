// Spares a comparison of two builds the names that they have in common.
//
// Two releases of torch have 190,000 exports each, of which 185,000 are the same in the same
// library. In one index a name has one id, so those are found without reading any name's text.
#pragma once

#include "query/index.h"

namespace symdb {

// A binary of an indexed build, or one that has its table already.
struct ComparedBinary {
  const ArtifactInfo* build = nullptr;
  Binary binary;
};

// Gives each binary that has no table one with its exports. It may leave out a name that both sides
// export in just the same way, from binaries of the same paths, unless it starts with
// `kept_prefix`. Returns how many pairs of name and version were left out.
StatusOr<uint64_t> ReadDifferingExports(Index& index, std::span<ComparedBinary> before,
                                        std::span<ComparedBinary> after,
                                        std::string_view kept_prefix);

}  // namespace symdb
