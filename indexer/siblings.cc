#include "indexer/siblings.h"

#include <algorithm>

namespace symdb {
namespace {

// Those of an artifact that today's readers recorded, and that no part of was unreadable.
StatusOr<std::vector<Binary>> BinariesOfSibling(const db::Reader& reader,
                                                const std::string& sha256) {
  ASSIGN_OR_RETURN(const std::optional<db::ArtifactRef> ref, reader.FindArtifact(sha256));
  if (!ref) return std::vector<Binary>();
  ASSIGN_OR_RETURN(const ArtifactInfo info, reader.ReadInfo(*ref));
  if (info.reader_version < kReaderVersion || info.unreadable_count > 0)
    return std::vector<Binary>();
  ASSIGN_OR_RETURN(ArtifactContents contents, reader.ReadContents(*ref));
  return std::move(contents.binaries);
}

}  // namespace

std::string MemberKey(const ArtifactInfo& listed, const ZipEntry& entry) {
  constexpr uint64_t kLeastBytes = 256 << 10;
  if (listed.source.empty() || entry.packed_size < kLeastBytes) return "";
  return Cat("member ", listed.source, ' ', listed.name, ' ', entry.crc, ' ', entry.size, ' ',
             entry.name);
}

std::map<uint64_t, std::vector<Binary>> KnownMembers(const db::Reader& reader,
                                                     const ArtifactInfo& listed,
                                                     std::span<const ZipEntry> entries) {
  const auto no_symbols = std::make_shared<const SymbolTable>();
  std::map<std::string, std::vector<Binary>> siblings;
  std::map<uint64_t, std::vector<Binary>> known;
  for (const ZipEntry& entry : entries) {
    const std::string key = MemberKey(listed, entry);
    const std::optional<db::SeenFile> seen =
        key.empty() ? std::nullopt : reader.FindSeenFile(key).value_or(std::nullopt);
    if (!seen || seen->sha256 == listed.sha256) continue;
    const auto [sibling, first] = siblings.try_emplace(seen->sha256);
    if (first)
      sibling->second = BinariesOfSibling(reader, seen->sha256).value_or(std::vector<Binary>());
    for (const Binary& binary : sibling->second) {
      if (binary.path == entry.name) known[entry.index].emplace_back(binary).table = no_symbols;
    }
  }
  return known;
}

}  // namespace symdb
