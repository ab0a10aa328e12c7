// Reads the derived keys. Where another version of symdb or LLVM made them, each of these gives
// the same candidates or more by a scan, until the next write makes the keys again.
#pragma once

#include <span>

#include "core/abi/signature.h"
#include "db/joint_reader.h"

namespace symdb::db {

bool HasDerivedKeys(const Reader& reader);

// The blocks of names, ascending, that may hold `text`, mangled or demangled, in any layer. Text in
// lower case stands for any case.
StatusOr<std::vector<uint64_t>> BlocksThatMayHold(JointReader& reader, std::string_view text);

struct ScopeNames {
  RelativeKey key;  // Without a tag.
  struct Name {
    NameId id;
    uint8_t tag;
  };
  std::vector<Name> names;
};

// How much of a key has to agree.
enum class Nearness : uint8_t { kScope, kParent, kBase };

// The names that are filed near `key`, by scope; at most `most_scopes` of those. A name comes once
// for each layer that has it.
StatusOr<std::vector<ScopeNames>> FindNearbyScopes(JointReader& reader, const RelativeKey& key,
                                                   Nearness nearness, size_t most_scopes);

// Has a published index fetch at once a raw name's rows and the list of its relatives.
Status ExpectNameAndRelatives(JointReader& reader, std::string_view name);

// The first package from `from` on that may provide (kExport) or need a name with this LibraryKey.
StatusOr<std::optional<PackageKey>> NextLibraryPackage(JointReader& reader, Side side,
                                                       std::string_view library_key,
                                                       std::string_view from);

}  // namespace symdb::db
