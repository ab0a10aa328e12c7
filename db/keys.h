// Every key of an index. The first byte tells the kind; docs/format.md explains each.
// Text in a key holds no NUL and ends with one. Numbers are big-endian, so that they sort.
#pragma once

#include <optional>
#include <string>

#include "core/abi/signature.h"
#include "core/abi/symbol.h"
#include "core/base/text.h"
#include "db/records.h"

namespace symdb::db::keys {

inline std::string Number(uint64_t value, int bytes = 4) {
  std::string out;
  while (bytes-- > 0) out.push_back(static_cast<char>(value >> (8 * bytes)));
  return out;
}

// The number that a key ends with.
inline uint64_t LastNumber(std::string_view key, size_t bytes = 4) {
  uint64_t value = 0;
  for (const char c : key.substr(key.size() - std::min(bytes, key.size()))) {
    value = value << 8 | static_cast<uint8_t>(c);
  }
  return value;
}

inline char SideByte(Side side) { return side == Side::kExport ? 'e' : 'i'; }

inline constexpr std::string_view kMeta = "m";
inline constexpr std::string_view kHashes = "h";
inline constexpr std::string_view kNameBlocks = "b";
inline constexpr std::string_view kPackages = "p";
inline constexpr std::string_view kRanges = "k";
inline constexpr std::string_view kRows = "o";
inline constexpr std::string_view kNamedRows = "n";  // See named_rows.h.
inline constexpr std::string_view kEntries = "e";
inline constexpr std::string_view kContents = "c";
inline constexpr std::string_view kSeen = "f";
inline constexpr std::string_view kClean = "mc";  // See old_secrets.h.

inline std::string Hash(std::string_view sha256) { return Cat(kHashes, sha256); }
inline std::string Seen(std::string_view path) { return Cat(kSeen, path); }
inline std::string NameBlock(uint64_t block) { return Cat(kNameBlocks, Number(block)); }

// The small records of a package lie together, so that a lookup finds them in a block or two.
inline std::string Package(std::string_view package) { return Cat(kPackages, package, '\0'); }
inline std::string Infos(std::string_view package) { return Package(package) + 'a'; }
inline std::string Info(const ArtifactRef& ref) { return Infos(ref.package) + Number(ref.number); }
inline bool IsInfo(std::string_view key) {
  return key.starts_with(kPackages) && key.substr(key.find('\0') + 1).starts_with('a');
}
inline std::string Band(std::string_view package, uint32_t family, uint32_t band) {
  return Cat(Package(package), 'b', Number(family), Number(band));
}
inline std::string Directory(std::string_view package) { return Package(package) + 'd'; }
inline std::string Roster(std::string_view package) { return Package(package) + 'r'; }

// Alone, this key says that every package is listed under its facets.
inline constexpr std::string_view kFacets = "s";
inline std::string Facet(int facet, std::string_view package) {
  return Cat(kFacets, static_cast<char>(facet), package);
}

inline std::string Contents(const ArtifactRef& ref) {
  return Cat(kContents, ref.package, '\0', Number(ref.number));
}

// Followed by a chunk's number.
inline std::string Entries(std::string_view package, uint32_t family, uint32_t band, Side side) {
  return Cat(kEntries, package, '\0', Number(family), Number(band), SideByte(side));
}

// See name_ranges.h.
inline std::string Range(std::string_view bound) { return Cat(kRanges, bound); }
inline std::string FirstRangeAfter(std::string_view name) { return Cat(kRanges, name, '\0'); }

// A row says which names of a block a family has. Its value has a bit for each.
inline std::string Rows(uint64_t block) { return Cat(kRows, Number(block)); }
inline std::string Rows(uint64_t block, Side side) { return Rows(block) + SideByte(side); }
inline constexpr int kRowFamilyBytes = 3;
inline std::string Row(uint64_t block, Side side, std::string_view package, uint32_t family) {
  return Cat(kRows, Number(block), SideByte(side), package, '\0', Number(family, kRowFamilyBytes));
}

// See derived_keys.h.
inline constexpr std::string_view kDerivedKinds = "jlrt";

// Followed by a package's key.
inline std::string Libraries(Side side, std::string_view library_key) {
  return Cat('l', SideByte(side), library_key, '\0');
}

inline uint64_t PackRelativeKey(const RelativeKey& key) {
  return uint64_t{key.base} << 32 | uint64_t{key.parent} << 16 | key.outer;
}
inline RelativeKey UnpackRelativeKey(uint64_t packed) {
  return {static_cast<uint32_t>(packed >> 32), static_cast<uint16_t>(packed >> 16),
          static_cast<uint16_t>(packed)};
}
inline std::string Relatives(uint64_t packed_key) { return Cat('r', Number(packed_key, 8)); }

inline std::string Junction(uint64_t hash) { return Cat('j', Number(hash, 3)); }

// A trigram's list is cut into segments, so that a commit adds to the last one only.
inline constexpr uint64_t kSegmentBlocks = 65536;
inline std::string Postings(uint64_t trigram, uint64_t segment) {
  return Cat('t', Number(trigram, 3), Number(segment, 2));
}

}  // namespace symdb::db::keys
