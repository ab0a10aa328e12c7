#include "db/published/blocks.h"

#include "core/base/limits.h"
#include "db/block_format.h"

namespace symdb::db {
namespace {

Status AddListedBlocks(std::string_view index, std::string_view file,
                       std::vector<std::string_view>& blocks) {
  ASSIGN_OR_RETURN(const std::string entries, UnpackBlock(index));
  ASSIGN_OR_RETURN(const std::vector<ListedBlock> listed, ReadIndexBlock(entries, file.size()));
  for (const ListedBlock& block : listed)
    blocks.push_back(file.substr(block.place.offset, block.place.size));
  return OkStatus();
}

}  // namespace

Status Changes::AddBlock(std::string_view stored) {
  ASSIGN_OR_RETURN(const std::string entries, UnpackBlock(stored));
  ChangeReader reader(arena_.Copy(entries));
  while (const Batch::Change* change = reader.Next()) {
    if ((!all_.empty() && change->key < all_.back().key) ||
        memory_bytes() > limits::kPieceMemoryBytes)
      return MalformedBlock();
    all_.push_back({arena_.Copy(change->key), change->value, change->action});
  }
  return reader.status();
}

StatusOr<std::vector<std::string_view>> DataBlocksOf(std::string_view file) {
  const std::string_view footer = file.substr(file.size() - std::min(file.size(), kFooterBytes));
  ASSIGN_OR_RETURN(const BlockPlace top, ReadFooter(footer, file.size()));
  std::vector<std::string_view> index_blocks;
  RETURN_IF_ERROR(AddListedBlocks(file.substr(top.offset, top.size), file, index_blocks));
  std::vector<std::string_view> blocks;
  for (const std::string_view index : index_blocks)
    RETURN_IF_ERROR(AddListedBlocks(index, file, blocks));
  return blocks;
}

}  // namespace symdb::db
