//   file   = { block compression checksum(4) } footer(53)
//   footer = checksum-type meta-handle index-handle padding version(4) magic(8)
//   handle = offset size
//   block  = { entry } { restart(4) } restart-count(4)     under zstd, after its unpacked size
//   entry  = shared suffix-size value-size suffix value    in a data block
//          | 0 key-size key handle                         in an index block
//
// A data block's key ends with eight bytes, of which the first says what kind of change it is. The
// footer's index lists index blocks, and these list the data blocks.
#include "db/published/blocks.h"

#include <zstd.h>

#include "core/base/bytes.h"
#include "core/base/limits.h"
#include "db/coding.h"

namespace symdb::db {
namespace {

constexpr char kUncompressed = 0;
constexpr char kZstd = 7;
constexpr size_t kKeyTail = 8;

Status MalformedBlock() { return IndexDamaged("a block is malformed"); }

StatusOr<std::string> Decompress(std::string_view stored) {
  if (stored.empty()) return MalformedBlock();
  const char compression = stored.back();
  stored.remove_suffix(1);
  if (compression == kUncompressed) return std::string(stored);
  Decoder decoder(stored);
  std::string bytes(decoder.Below(limits::kPieceMemoryBytes), '\0');
  const std::string_view frame = decoder.Rest();
  if (compression != kZstd || !decoder.ok() ||
      ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != bytes.size())
    return MalformedBlock();
  return bytes;
}

std::optional<Batch::Action> ActionOf(char type) {
  switch (type) {
    case 0:
      return Batch::Action::kDelete;
    case 1:
      return Batch::Action::kPut;
    case 2:
      return Batch::Action::kMerge;
    default:
      return std::nullopt;
  }
}

// The block with its compression byte. The decoder fails if that is outside the file.
std::string_view ReadHandle(Decoder& decoder, std::string_view file) {
  const uint64_t offset = decoder.Below(file.size());
  return file.substr(offset, decoder.Below(file.size() - offset) + 1);
}

Status AddListedBlocks(std::string_view index, std::string_view file,
                       std::vector<std::string_view>& blocks) {
  ASSIGN_OR_RETURN(const std::string entries, UnpackBlock(index));
  Decoder decoder(entries);
  while (!decoder.done()) {
    decoder.Below(1);  // Each entry is a restart point, and so shares nothing.
    decoder.Text();
    blocks.push_back(ReadHandle(decoder, file));
  }
  return decoder.ok() ? OkStatus() : MalformedBlock();
}

}  // namespace

StatusOr<std::string> UnpackBlock(std::string_view stored) {
  ASSIGN_OR_RETURN(std::string bytes, Decompress(stored));
  if (bytes.size() < 4) return MalformedBlock();
  const uint64_t table_bytes = 4 * (uint64_t{StructAt<uint32_t>(bytes, bytes.size() - 4)} + 1);
  if (table_bytes > bytes.size()) return MalformedBlock();
  bytes.resize(bytes.size() - table_bytes);
  return bytes;
}

Status Changes::AddBlock(std::string_view stored) {
  ASSIGN_OR_RETURN(const std::string entries, UnpackBlock(stored));
  Decoder decoder(arena_.Copy(entries));
  std::string key;
  while (!decoder.done()) {
    key.resize(decoder.Below(key.size() + 1));
    const uint64_t suffix_size = decoder.Varint();
    const uint64_t value_size = decoder.Varint();
    key += decoder.Raw(suffix_size);
    const std::string_view value = decoder.Raw(value_size);
    if (!decoder.ok() || key.size() <= kKeyTail) return MalformedBlock();
    const std::string_view plain = std::string_view(key).substr(0, key.size() - kKeyTail);
    const std::optional<Batch::Action> action = ActionOf(key[plain.size()]);
    if (!action || (!all_.empty() && plain < all_.back().key) ||
        memory_bytes() > limits::kPieceMemoryBytes)
      return MalformedBlock();
    all_.push_back({arena_.Copy(plain), value, *action});
  }
  return OkStatus();
}

StatusOr<std::vector<std::string_view>> DataBlocksOf(std::string_view file) {
  constexpr size_t kFooterBytes = 53;
  constexpr uint64_t kMagic = 0x88e241b785f4cff7;
  constexpr uint32_t kTableFormat = 5;
  if (file.size() < kFooterBytes || StructAt<uint64_t>(file, file.size() - 8) != kMagic ||
      StructAt<uint32_t>(file, file.size() - 12) != kTableFormat)
    return IndexDamaged("a sorted file has no footer of table format ", kTableFormat);
  Decoder footer(file.substr(file.size() - kFooterBytes + 1));
  ReadHandle(footer, file);
  std::vector<std::string_view> index_blocks;
  RETURN_IF_ERROR(AddListedBlocks(ReadHandle(footer, file), file, index_blocks));
  std::vector<std::string_view> blocks;
  for (const std::string_view index : index_blocks)
    RETURN_IF_ERROR(AddListedBlocks(index, file, blocks));
  return blocks;
}

}  // namespace symdb::db
