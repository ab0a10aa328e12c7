// Symbols by the ids of their names. Their text is most of what a table takes to read.
#pragma once

#include <mutex>
#include "absl/container/flat_hash_map.h"
#include "db/reader.h"

namespace symdb {

// One side of an indexed binary's table.
struct NumberedSymbols {
  size_t layer = 0;  // Whose ids they are.
  Arena arena;
  std::vector<db::Entry> entries;  // By id.
};

// Remembers the names of one layer that were read or looked for. A package's modules import much
// the same names, and a loader asks each library in turn for one.
class NameIds {
 public:
  explicit NameIds(db::Reader& layer) : layer_(layer) {}

  db::Reader& layer() { return layer_; }
  StatusOr<std::optional<db::NameId>> Find(std::string_view name);
  // The text lasts as long as this does. Only this is thread-safe.
  Status AddWithNames(std::span<const db::Entry> entries, Side side, SymbolTable& table);

 private:
  using Known = std::pair<std::string_view, std::optional<db::NameId>>;

  db::Reader& layer_;
  std::mutex mutex_;
  Arena arena_;
  absl::flat_hash_map<std::string_view, std::optional<db::NameId>> ids_;
  absl::flat_hash_map<db::NameId, std::string_view> texts_;
  Known last_found_;
};

// `ids` are of the layer of `exports`. They and `status`, which takes the errors of later reads,
// must outlive the result.
std::shared_ptr<const StoredExports> LeaveStored(NumberedSymbols exports, NameIds& ids,
                                                 Status& status);

}  // namespace symdb
