#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <vector>

#include "db/name_table.h"
#include "db/row_changes.h"

namespace symdb::db {

// The uncommitted changes to one family. A table is folded into bit sets as it is added, so memory
// follows the family's distinct names and not its builds.
class FamilyEdit {
 public:
  // `package` must outlive the edit.
  static StatusOr<FamilyEdit> Load(Reader& reader, std::string_view package, uint32_t number,
                                   const Family& family);

  // Gives `names` the ids of the newest band's names. The next build will have most of them, and
  // reading them by id is far cheaper than finding each by its text.
  Status Preload(Reader& reader, NameTable& names) const;

  // Returns how many entries it added to memory.
  size_t Add(const Binary& binary, uint32_t artifact, NameTable& names, Family& family);
  void RemoveArtifact(uint32_t artifact);

  // `names` has been resolved. With `erase`, the package is gone and its bands go too.
  Status Write(Reader& reader, const NameTable& names, bool erase, Totals& totals, RowChanges& rows,
               Batch& batch);

 private:
  // A name's slot and a position in `attributes_`, to the new tables that have the symbol.
  using NewEntries = absl::flat_hash_map<uint64_t, uint64_t>;
  struct BandEdit {
    Band band;
    bool changed = false;
    uint64_t stored_tables = 0;  // Those that were in use at the last commit.
    std::array<NewEntries, 2> added;
  };
  struct NameChanges {
    std::vector<NameId> gained;  // By some band.
    std::vector<NameId> lost;    // By some band.
    std::vector<NameId> kept;    // By the bands that were rewritten.
  };

  uint32_t AttributesPosition(const SymbolAttributes& attributes);
  Status WriteEntries(Reader& reader, const BandRef& ref, const NameTable& names,
                      NameChanges& changes, Batch& batch) const;
  Status WriteSide(Reader& reader, Side side, const NameTable& names, RowChanges& rows,
                   Batch& batch) const;

  std::string_view package_;
  uint32_t number_ = 0;
  std::vector<BandEdit> bands_;
  Arena arena_;
  std::vector<SymbolAttributes> attributes_;
  absl::btree_map<SymbolAttributes, uint32_t> attribute_positions_;
};

}  // namespace symdb::db
