#include "db/records.h"

#include <algorithm>
#include "core/packaging/secrets.h"
#include "core/records/binary_facts.h"
#include "db/coding.h"
#include "db/roster.h"
#include "db/untagged_contents.h"

namespace symdb {

// In the records' own namespace, where the Encoder and the Decoder look for them.
// NOLINTBEGIN(misc-use-anonymous-namespace, misc-use-internal-linkage)
void Fields(auto& io, Symlink& r) { io(r.path, r.target); }
void Fields(auto& io, UnreadableBinary& r) { io(r.path, r.cause); }
void Fields(auto& io, SkipCount& r) { io(r.reason, r.count); }
void Fields(auto& io, PlatformCount& r) { io(r.ecosystem, r.platform, r.artifacts); }

void Fields(auto& io, Binary& r) {
  io.Tagged([&r](const auto& tagged) {
    ForEachFact(r, [&tagged](FactTag tag, auto& value) { tagged(tag.number, value); });
  });
}

void Fields(auto& io, ArtifactInfo& r) {
  io(r.ecosystem, r.name, r.version, r.build, r.build_number, r.file_name, r.sha256, r.size,
     r.source, r.tags, r.subdir, r.requires_python, r.yanked, r.ranged, r.platforms, r.portable,
     r.binary_count, r.unreadable_count, r.reader_version, r.observed);
  // A record of format 1 ends here, and one of format 2 after the next field.
  if (!io.HasTail(r.skimmed || r.built != 0)) return;
  io(r.skimmed);
  if (io.HasTail(r.built != 0)) io.Tagged([&r](const auto& tagged) { tagged(1, r.built); });
}

void Fields(auto& io, ArtifactContents& r) {
  if (io.Mark(db::kTaggedContentsMark)) {
    io(r.dependencies, r.constraints, r.binaries, r.symlinks, r.unreadable, r.skipped);
  } else {
    db::UntaggedContentsFields(io, r);
  }
}

void Fields(auto& io, Totals& r) {
  io(r.packages, r.artifacts, r.wheels, r.packed_bytes, r.binaries, r.static_archives, r.unreadable,
     r.skipped, r.exports, r.imports, r.tables, r.names, r.platforms);
}

namespace db {

void Fields(auto& io, Family& r) { io(r.platform, r.stem, r.table_count); }
void Fields(auto& io, Directory& r) { io(r.next_artifact, r.artifact_count, r.families); }
void Fields(auto& io, Placement& r) { io(r.artifact, r.kind, r.path); }
void Fields(auto& io, TableSlot& r) { io(r.hash, r.placements); }
void Fields(auto& io, Band& r) { io(r.tables); }
void Fields(auto& io, ArtifactRef& r) { io(r.package, r.number); }
void Fields(auto& io, Release& r) { io(r.name, r.version, r.builds); }
void Fields(auto& io, Outline& r) {
  io(r.ecosystem, r.name, r.version, r.tags, r.requires_python, r.platforms, r.portable,
     r.unreadable_count);
}
void Fields(auto& io, Roster& r) { io(r.releases, r.outlines, r.numbers, r.outline_of); }
void Fields(auto& io, SeenFile& r) { io(r.size, r.modified_ns, r.sha256); }
void Fields(auto& io, Meta& r) {
  io(r.generation, r.derived_version, r.stale, r.next_name, r.totals);
  // A record of format 1 or 2 ends here.
  r.has_name_ranges = io.HasTail(r.has_name_ranges) && io.Mark("\1");
}
// NOLINTEND(misc-use-anonymous-namespace, misc-use-internal-linkage)

PackageKey MakePackageKey(Ecosystem ecosystem, std::string_view name) {
  return Cat(Name(ecosystem).front(), NormalizeName(name));
}

Ecosystem EcosystemOf(std::string_view package_key) {
  return package_key.starts_with('c') ? Ecosystem::kConda : Ecosystem::kWheel;
}

template <class Record>
std::string Encode(const Record& record) {
  Encoder encoder;
  encoder(record);
  return std::move(encoder.bytes());
}

template <class Record>
StatusOr<Record> Decode(std::string_view bytes) {
  Record record;
  Decoder decoder(bytes);
  decoder(record);
  if (!decoder.ok() || !decoder.done()) return IndexDamaged("a record cannot be decoded");
  // An earlier symdb, or a stranger's, may have written it.
  if constexpr (std::is_same_v<Record, ArtifactInfo>) record.source = PublicAddress(record.source);
  if constexpr (std::is_same_v<Record, ArtifactContents>) HideSecrets(record);
  return record;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SYMDB_RECORD(Record)                  \
  template std::string Encode(const Record&); \
  template StatusOr<Record> Decode(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)
SYMDB_RECORD(ArtifactContents);
SYMDB_RECORD(ArtifactInfo);
SYMDB_RECORD(ArtifactRef);
SYMDB_RECORD(Band);
SYMDB_RECORD(Directory);
SYMDB_RECORD(Meta);
SYMDB_RECORD(Roster);
SYMDB_RECORD(SeenFile);

}  // namespace db
}  // namespace symdb
