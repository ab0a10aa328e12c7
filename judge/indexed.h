// Questions to the index that the facts of every command need.
#pragma once

#include <vector>

#include "query/index.h"

namespace symdb {

// Whether a loader could bind a reference of this version, or of none, to the export.
bool CanBindTo(const Match& match, std::string_view version);

// The exports of a symbol that a loader could bind it to.
StatusOr<std::vector<Match>> LoadableExports(Index& index, const Filter& filter,
                                             const Symbol& symbol);

// The builds that hold a library or a version node under its own name, and not as a renamed copy.
// With a `stem`, only those that hold it in a library of that stem.
StatusOr<std::vector<ArtifactPtr>> BuildsHolding(Index& index, const Filter& filter,
                                                 std::string_view name, std::string_view stem = "");

std::vector<ArtifactPtr> BuildsOf(std::span<const Match> matches);

// The record of the binary in which a symbol was found.
StatusOr<Binary> BinaryOf(Index& index, const Match& match);

}  // namespace symdb
