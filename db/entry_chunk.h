// Which tables of a band have which symbols. A chunk holds the entries of one range of name ids.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/abi/symbol.h"
#include "core/base/status.h"
#include "db/records.h"

namespace symdb::db {

inline constexpr uint64_t kChunkIds = 256;

struct Entry {
  NameId name;
  SymbolAttributes attributes;
  uint64_t tables;  // Bit i stands for table i of the band.

  bool operator==(const Entry&) const = default;
};

// `entries` belong to one chunk, and are sorted by name and then attributes.
std::string EncodeChunk(std::span<const Entry> entries);

// Appends the entries of chunk number `chunk`, or only those of one name. Their text points into
// `bytes`.
Status DecodeChunk(std::string_view bytes, uint64_t chunk, std::optional<NameId> only,
                   std::vector<Entry>& entries);

}  // namespace symdb::db
