// What a module needs and its wheel does not ship, going by the indexed wheel.
//
// Windows says only that some DLL is missing, and Qt that some library of its plug-in is.
#pragma once

#include <optional>

#include "diagnose/facts/facts.h"
#include "diagnose/text/clues.h"
#include "query/index.h"

namespace symdb {

// `name` is a module's, or a library's file name. It is looked for in the packages that the text
// shows, in the listed version or else the newest. Empty if it is in none, or in several.
StatusOr<std::optional<MissingLibraries>> FindUnshippedNeeds(Index& index, const Clues& clues,
                                                             Os os, std::string_view name);

}  // namespace symdb
