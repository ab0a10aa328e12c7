// Which index a command reads or writes.
#pragma once

#include <string>
#include <vector>

#include "api/arguments.h"
#include "api/console.h"
#include "db/joint_reader.h"

namespace symdb {

inline constexpr std::string_view kBuiltinName = "@builtin";

struct IndexChoice {
  enum class Kind : uint8_t {
    kUsual,  // None was named. Opened alone, it is the user's own, and else the built-in one.
    kFolder,
    kBuiltin,
    kPublished,
    kConfigured,  // The published one that the settings name, and else an empty one.
  };
  Kind kind = Kind::kUsual;
  std::string folder;
  std::vector<std::string> addresses;
  std::string public_key;  // As it was given: the key, or its file.
};

bool IsIndexAddress(std::string_view text);

// By "db" and "public-key", or else by their variables.
StatusOr<IndexChoice> ChooseIndex(const Arguments& arguments);
bool NamesPublishedIndex(const Arguments& arguments);
// The same, or it names none and there are settings.
bool MayAskPublishedIndex(const Arguments& arguments);

// For a command that writes. Refuses an index that can only be read.
StatusOr<std::string> IndexFolder(const Arguments& arguments);

// For any choice but a published index, which api/commands/published.h opens.
StatusOr<db::Generation> OpenLocalIndex(const IndexChoice& choice, Console& console,
                                        db::Reading reading);
// NotFound if symdb was installed without it.
StatusOr<db::Generation> OpenBuiltinIndex(db::Reading reading = db::Reading::kAnyAmount);

// Nothing if it does not exist, or has never held anything.
StatusOr<std::optional<db::Generation>> OpenOwnIndex(const std::string& folder,
                                                     db::Reading reading);

// What answers together with the user's own index, when none is named.
struct SharedIndexes {
  db::Layers layers;
  bool lacks_published = false;  // The settings name one, and it cannot be asked.
};
using OpenAnyIndex = decltype(&OpenLocalIndex);
Status AddConfiguredIndex(OpenAnyIndex open, Console& console, SharedIndexes& shared);
Status AddBuiltinIndex(db::Reading reading, SharedIndexes& shared);

// Of those that answer together, the one that `list` and `stats` mean.
const db::Generation& OwnOrBuiltin(std::span<const db::Reader> layers);

// With the date, which an index in a folder does not look up unless it is asked.
IndexOrigin DatedOrigin(const db::Generation& generation);

}  // namespace symdb
