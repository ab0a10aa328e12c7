// The records of an index, other than names and symbol entries. docs/format.md has their bytes.
#pragma once

#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/records/artifact.h"
#include "core/records/totals.h"

namespace symdb::db {

// An ecosystem's letter and a normalised package name. Most keys start with one.
using PackageKey = std::string;
PackageKey MakePackageKey(Ecosystem ecosystem, std::string_view name);
Ecosystem EcosystemOf(std::string_view package_key);

// Each distinct name has a number, which is never reused.
using NameId = uint64_t;

// A family's tables are numbered as they arrive, and grouped in bands of this many. A set of tables
// is then one word a band, and adding a table rewrites only the last band.
inline constexpr uint32_t kBandTables = 64;

// The builds of one library, within a package.
struct Family {
  Platform platform;
  std::string stem;
  uint32_t table_count = 0;

  uint32_t band_count() const { return (table_count + kBandTables - 1) / kBandTables; }
};

// A family's number is its position here.
struct Directory {
  uint32_t next_artifact = 0;
  uint32_t artifact_count = 0;
  std::vector<Family> families;
};

// A binary that has some table.
struct Placement {
  uint32_t artifact = 0;  // Its number within the package.
  BinaryKind kind = BinaryKind::kShared;
  std::string path;
};

// A table without placements was removed, and its bit is not used again.
struct TableSlot {
  TableHash hash{};
  std::vector<Placement> placements;
};

struct Band {
  std::vector<TableSlot> tables;
};

struct ArtifactRef {
  PackageKey package;
  uint32_t number = 0;
};

// What a local file was when `index` last read it.
struct SeenFile {
  uint64_t size = 0;
  uint64_t modified_ns = 0;
  std::string sha256;  // Empty if it is no package.
};

struct Meta {
  uint64_t generation = 0;
  uint32_t derived_version = 0;
  uint64_t stale = 0;  // Names and artifacts removed since the derived keys were made.
  NameId next_name = 0;
  Totals totals;
  bool has_name_ranges = true;  // Otherwise it has the rows of named_rows.h.
};

// For ArtifactInfo, ArtifactContents and the records above that have keys of their own.
template <class Record>
std::string Encode(const Record& record);
template <class Record>
StatusOr<Record> Decode(std::string_view bytes);

}  // namespace symdb::db
