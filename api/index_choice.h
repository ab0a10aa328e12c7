// Which index a command reads or writes.
#pragma once

#include <string>
#include <vector>

#include "api/arguments.h"
#include "api/console.h"
#include "db/generations.h"

namespace symdb {

inline constexpr std::string_view kBuiltinName = "@builtin";

struct IndexChoice {
  enum class Kind : uint8_t {
    kUsual,  // None was named: the user's own if it exists, and else the built-in one.
    kFolder,
    kBuiltin,
    kPublished,
  };
  Kind kind = Kind::kUsual;
  std::string folder;
  std::vector<std::string> addresses;
  std::string public_key;  // As it was given: the key, or its file.
};

// By "db" and "public-key", or else by their variables.
StatusOr<IndexChoice> ChooseIndex(const Arguments& arguments);
bool NamesPublishedIndex(const Arguments& arguments);

// For a command that writes. Refuses an index that can only be read.
StatusOr<std::string> IndexFolder(const Arguments& arguments);

// For any choice but a published index, which api/commands/published.h opens.
StatusOr<db::Generation> OpenLocalIndex(const IndexChoice& choice, Console& console,
                                        db::Reading reading);
// NotFound if symdb was installed without it.
StatusOr<db::Generation> OpenBuiltinIndex(db::Reading reading = db::Reading::kAnyAmount);

// With the date, which an index in a folder does not look up unless it is asked.
IndexOrigin DatedOrigin(const db::Generation& generation);

}  // namespace symdb
