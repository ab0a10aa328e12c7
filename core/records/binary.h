#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/abi/library_name.h"
#include "core/packaging/platform.h"
#include "core/records/symbol_table.h"

namespace symdb {

enum class BinaryKind : uint8_t { kShared, kExecutable, kStatic };
constexpr auto Spellings(BinaryKind) { return Spelled("shared", "executable", "static"); }

// Which std::string a binary's symbols mention. libstdc++ itself has both.
enum class StringAbi : uint8_t { kNone, kOld, kCxx11, kBoth, kLibcxx };
constexpr auto Spellings(StringAbi) {
  return Spelled("none", "pre-cxx11", "cxx11", "both", "libc++");
}

enum class BinaryFlag : uint8_t {
  kBindNow,
  kExecutableStack,
  kStaticTls,
  kSymbolic,
  kNoDefaultPaths,
  kNoOpen,
  kPositionIndependent,
  kVersionTables,
};
constexpr auto Spellings(BinaryFlag) {
  return Spelled("bind-now", "executable-stack", "static-tls", "symbolic", "no-default-paths",
                 "no-open", "pie", "version-tables");
}

struct VersionNeed {
  std::string library;
  std::string version;
  bool weak = false;
};

// A library whose definitions the loader tries before the binary's own.
struct Filtee {
  std::string library;
  bool optional = false;
};

// The first relocation of one kind that refers to an import.
struct Reference {
  enum class Kind : uint8_t { kData, kAddressSlot, kCallSlot };
  Symbol symbol;
  Kind kind = Kind::kData;
};

// How a loader treats a needed library.
enum class NeedKind : uint8_t { kPlain, kWeak, kDelayed, kReexported, kUpward };
constexpr auto Spellings(NeedKind) {
  return Spelled("plain", "weak", "delayed", "re-exported", "upward");
}

// Which of NumPy's headers a module was compiled with. judge/abi/numpy.h says what follows from
// that.
struct NumpyBuild {
  enum class Headers : uint8_t { kUnknown, kNone, kNumpy1, kNumpy2 };
  Headers headers = Headers::kUnknown;
  // The oldest NumPy that it takes. Empty if that is not known, as for every 1.x build.
  std::string floor;

  bool UsesNumpy() const { return headers >= Headers::kNumpy1; }
};
constexpr auto Spellings(NumpyBuild::Headers) { return Spelled("unknown", "none", "1.x", "2.x"); }

struct OrdinalRange {
  uint64_t first = 0;
  uint64_t count = 0;
};

// One shared object, executable or static archive. binary_facts.h lists what is stored of it.
struct Binary {
  std::string path;  // As stored in the package.
  // Relative to the environment's prefix; a leading "site-packages/" stands for that folder.
  std::string installed_path;
  Platform platform;
  BinaryKind kind = BinaryKind::kShared;
  std::string soname;
  std::vector<std::string> needed;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;  // Even an empty one turns RPATH off.
  std::string interpreter;
  std::vector<Filtee> filtees;
  uint32_t flags = 0;                         // A bit for each BinaryFlag.
  std::string build_id;                       // Raw bytes.
  std::vector<std::string> versions_defined;  // In index order, without the base entry.
  std::vector<VersionNeed> versions_needed;
  uint64_t static_tls_bytes = 0;  // Of its own thread-local data, if that needs a fixed offset.
  StringAbi string_abi = StringAbi::kNone;
  TableHash table_hash{};
  uint32_t export_count = 0;
  uint32_t import_count = 0;
  NumpyBuild numpy;
  std::vector<NeedKind> need_kinds;    // One for each need. Empty for ELF, where all are plain.
  std::string minimum_os;              // Of macOS or Windows.
  std::string linker_version;          // Likewise.
  std::string sdk_version;             // Of macOS.
  std::string file_version;            // From a PE's resources, such as "14.40.33810.0".
  std::vector<OrdinalRange> ordinals;  // Of all a PE's exports, with a name or without.

  // Set on a binary that was just read. Null on one that comes from an index.
  std::shared_ptr<const SymbolTable> table;

  // In the order of the file. Set only on a binary that was read for loading.
  std::vector<Reference> references;

  NeedKind KindOfNeed(size_t position) const {
    return position < need_kinds.size() ? need_kinds[position] : NeedKind::kPlain;
  }
  bool Has(BinaryFlag flag) const { return (flags >> static_cast<int>(flag) & 1) != 0; }
  void Set(BinaryFlag flag) { flags |= 1U << static_cast<int>(flag); }
  uint32_t count(Side side) const { return side == Side::kExport ? export_count : import_count; }

  // Seals `symbols` and sets the fields that derive from it.
  void Attach(SymbolTable symbols);
};

}  // namespace symdb
