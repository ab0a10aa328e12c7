// How formats 1 and 2 store an artifact's contents. These are only read, and never change.
#pragma once

#include <string_view>
#include "core/records/artifact.h"

namespace symdb::db {

// A later record starts with this. It is a zero in two bytes, which no earlier writer gave.
inline constexpr std::string_view kTaggedContentsMark{"\x80\0", 2};

struct UntaggedBinary : Binary {};

void Fields(auto& io, UntaggedBinary& r) {
  io(r.path, r.installed_path, r.platform, r.kind, r.soname, r.needed, r.rpath, r.runpath,
     r.interpreter, r.filtees, r.flags, r.build_id, r.versions_defined, r.versions_needed,
     r.static_tls_bytes, r.string_abi, r.table_hash, r.export_count, r.import_count);
}

void UntaggedContentsFields(auto& io, ArtifactContents& r) {
  std::vector<UntaggedBinary> binaries;
  io(r.dependencies, r.constraints, binaries, r.symlinks, r.unreadable, r.skipped);
  r.binaries.assign(std::make_move_iterator(binaries.begin()),
                    std::make_move_iterator(binaries.end()));
  if (!io.HasTail(false)) return;  // Format 1 ends here.
  for (Binary& binary : r.binaries) {
    bool has_more = false;
    io(has_more);
    if (has_more) io(binary.numpy, binary.need_kinds, binary.minimum_os, binary.linker_version);
  }
}

}  // namespace symdb::db
