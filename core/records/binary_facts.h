// The one description of what is stored of a binary, for indexes, snapshots and saved reports.
//
// Each fact has a tag: a number in the first two, and a name in a report, which is text. A reader
// skips a tag that it does not know, and a fact that is absent keeps its default. So a new fact
// takes a member of Binary, a line here and a higher kReaderVersion, and no new format. A tag is
// never used for anything else.
#pragma once

#include "core/records/binary.h"

namespace symdb {

// How a saved report treats a fact's text.
enum class FactText : uint8_t { kPlain, kBytes, kPaths, kMayHoldPaths };

struct FactTag {
  uint64_t number = 0;
  std::string_view name;
  FactText text = FactText::kPlain;
};

// `fact` reads or writes one.
void ForEachFact(Binary& binary, const auto& fact) {
  using enum FactText;
  fact(FactTag{1, "path", kPaths}, binary.path);
  fact(FactTag{2, "installed-path", kPaths}, binary.installed_path);
  fact(FactTag{3, "platform"}, binary.platform);
  fact(FactTag{4, "kind"}, binary.kind);
  fact(FactTag{5, "soname", kMayHoldPaths}, binary.soname);
  fact(FactTag{6, "needed", kMayHoldPaths}, binary.needed);
  fact(FactTag{7, "rpath", kPaths}, binary.rpath);
  fact(FactTag{8, "runpath", kPaths}, binary.runpath);
  fact(FactTag{9, "interpreter", kPaths}, binary.interpreter);
  fact(FactTag{10, "filtees", kMayHoldPaths}, binary.filtees);
  fact(FactTag{11, "flags"}, binary.flags);
  fact(FactTag{12, "build-id", kBytes}, binary.build_id);
  fact(FactTag{13, "versions-defined"}, binary.versions_defined);
  fact(FactTag{14, "versions-needed", kMayHoldPaths}, binary.versions_needed);
  fact(FactTag{15, "static-tls-bytes"}, binary.static_tls_bytes);
  fact(FactTag{16, "string-abi"}, binary.string_abi);
  fact(FactTag{17, "table-hash", kBytes}, binary.table_hash);
  fact(FactTag{18, "export-count"}, binary.export_count);
  fact(FactTag{19, "import-count"}, binary.import_count);
  fact(FactTag{20, "numpy"}, binary.numpy);
  fact(FactTag{21, "need-kinds"}, binary.need_kinds);
  fact(FactTag{22, "minimum-os"}, binary.minimum_os);
  fact(FactTag{23, "linker-version"}, binary.linker_version);
  fact(FactTag{24, "sdk-version"}, binary.sdk_version);
  fact(FactTag{25, "file-version"}, binary.file_version);
  fact(FactTag{26, "ordinals"}, binary.ordinals);
}

// The parts of the facts that have several, in their stored order.
void Fields(auto& io, Platform& r) { io(r.os, r.arch); }
void Fields(auto& io, VersionNeed& r) { io(r.library, r.version, r.weak); }
void Fields(auto& io, Filtee& r) { io(r.library, r.optional); }
void Fields(auto& io, NumpyBuild& r) { io(r.headers, r.floor); }
void Fields(auto& io, OrdinalRange& r) { io(r.first, r.count); }

}  // namespace symdb
