//   file   = { block compression checksum(4) } footer(53)
//   footer = checksum-type meta-handle index-handle padding version(4) magic(8)
//   handle = offset size
//   block  = { entry } { restart(4) } restart-count(4)     under zstd, after its unpacked size
//   entry  = shared suffix-size value-size suffix value    in a data block
//          | 0 key-size key handle                         in an index block
//
// A data block's key ends with eight bytes, of which the first says what kind of change it is. The
// footer's index lists index blocks, and these list the data blocks.
#include "db/block_format.h"

#include <xxhash.h>
#include <zstd.h>

#include <memory>

#include "core/base/bytes.h"
#include "core/base/limits.h"

namespace symdb::db {
namespace {

constexpr char kUncompressed = 0;
constexpr char kZstd = 7;
constexpr size_t kKeyTail = 8;

// Making one asks the processor for its features, which is slow in a virtual machine.
ZSTD_DCtx* ThreadsDecompressor() {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> kContext(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  return kContext.get();
}

StatusOr<std::string> Decompress(std::string_view stored) {
  if (stored.empty()) return MalformedBlock();
  const char compression = stored.back();
  stored.remove_suffix(1);
  if (compression == kUncompressed) return std::string(stored);
  Decoder decoder(stored);
  std::string bytes(decoder.Below(limits::kPieceMemoryBytes), '\0');
  const std::string_view frame = decoder.Rest();
  ZSTD_DCtx* const context = ThreadsDecompressor();
  if (context == nullptr) return OverLimit("there is no memory left to unpack a block");
  if (compression != kZstd || !decoder.ok() ||
      ZSTD_decompressDCtx(context, bytes.data(), bytes.size(), frame.data(), frame.size()) !=
          bytes.size())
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

// The decoder fails if the block does not lie before the footer.
BlockPlace ReadHandle(Decoder& decoder, uint64_t file_size) {
  const uint64_t end = file_size - kFooterBytes;
  const uint64_t offset = decoder.Below(end);
  return {offset, decoder.Below(end - offset) + 1};
}

}  // namespace

Status MalformedBlock() { return IndexDamaged("a block is malformed"); }

StatusOr<BlockPlace> ReadFooter(std::string_view footer, uint64_t file_size) {
  constexpr uint64_t kMagic = 0x88e241b785f4cff7;
  constexpr uint32_t kTableFormat = 5;
  if (footer.size() != kFooterBytes || StructAt<uint64_t>(footer, kFooterBytes - 8) != kMagic ||
      StructAt<uint32_t>(footer, kFooterBytes - 12) != kTableFormat)
    return IndexDamaged("a sorted file has no footer of table format ", kTableFormat);
  Decoder decoder(footer.substr(1));
  ReadHandle(decoder, file_size);
  const BlockPlace index = ReadHandle(decoder, file_size);
  if (!decoder.ok()) return MalformedBlock();
  return index;
}

// RocksDB's kXXH3, which mixes the compression byte in afterwards.
uint32_t ChecksumOfBlock(std::string_view stored) {
  constexpr uint32_t kMixer = 0x6b9083d9;
  const auto hash = static_cast<uint32_t>(XXH3_64bits(stored.data(), stored.size() - 1));
  return hash ^ (static_cast<uint8_t>(stored.back()) * kMixer);
}

StatusOr<std::string> UnpackBlock(std::string_view stored) {
  ASSIGN_OR_RETURN(std::string bytes, Decompress(stored));
  if (bytes.size() < 4) return MalformedBlock();
  const uint64_t table_bytes = 4 * (uint64_t{StructAt<uint32_t>(bytes, bytes.size() - 4)} + 1);
  if (table_bytes > bytes.size()) return MalformedBlock();
  bytes.resize(bytes.size() - table_bytes);
  return bytes;
}

StatusOr<std::vector<ListedBlock>> ReadIndexBlock(std::string_view entries, uint64_t file_size) {
  std::vector<ListedBlock> listed;
  Decoder decoder(entries);
  while (!decoder.done()) {
    decoder.Below(1);  // Each entry is a restart point, and so shares nothing.
    const std::string_view bound = decoder.Text();
    listed.push_back({bound, ReadHandle(decoder, file_size)});
  }
  if (!decoder.ok()) return MalformedBlock();
  return listed;
}

const Batch::Change* ChangeReader::Next() {
  if (decoder_.done()) return nullptr;
  tailed_key_.resize(decoder_.Below(tailed_key_.size() + 1));
  const uint64_t suffix_size = decoder_.Varint();
  const uint64_t value_size = decoder_.Varint();
  tailed_key_ += decoder_.Raw(suffix_size);
  const std::string_view value = decoder_.Raw(value_size);
  const std::optional<Batch::Action> action =
      tailed_key_.size() > kKeyTail ? ActionOf(tailed_key_[tailed_key_.size() - kKeyTail])
                                    : std::nullopt;
  if (!action || !decoder_.ok()) {
    decoder_.Fail();
    return nullptr;
  }
  change_ = {std::string_view(tailed_key_).substr(0, tailed_key_.size() - kKeyTail), value,
             *action};
  return &change_;
}

}  // namespace symdb::db
