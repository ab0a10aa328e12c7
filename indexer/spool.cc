#include "indexer/spool.h"

#include "db/coding.h"
#include "db/records.h"

namespace symdb {

Status Spool::Add(const ListedFile& file) {
  constexpr size_t kPendingBytes = 64 << 10;
  db::Encoder encoder;
  encoder(listing_, db::Encode(file.info), file.url, file.dependencies, file.constraints,
          file.has_record, file.is_locked, file.stamp, file.other_hash, file.metadata_hash);
  Part& part = parts_[TextHash()(file.info.name) % parts_.size()];
  part.pending += encoder.bytes();
  if (part.pending.size() < kPendingBytes) return OkStatus();
  if (!file_) {
    ASSIGN_OR_RETURN(file_, File::Temporary(""));
  }
  RETURN_IF_ERROR(file_->WriteAt(file_size_, part.pending));
  part.written.emplace_back(file_size_, part.pending.size());
  file_size_ += part.pending.size();
  part.pending.clear();
  return OkStatus();
}

Status Spool::Read(const Part& part, std::vector<ListedFile>& files) {
  std::string bytes;
  for (const auto& [offset, size] : part.written) {
    ASSIGN_OR_RETURN(const std::string piece, file_->ReadAt(offset, size));
    bytes += piece;
  }
  bytes += part.pending;
  for (db::Decoder decoder(bytes); !decoder.done() && decoder.ok();) {
    uint64_t listing = 0;
    std::string info;
    ListedFile file;
    decoder(listing, info, file.url, file.dependencies, file.constraints, file.has_record,
            file.is_locked, file.stamp, file.other_hash, file.metadata_hash);
    ASSIGN_OR_RETURN(file.info, db::Decode<ArtifactInfo>(info));
    if (!dropped_.contains(listing)) files.push_back(std::move(file));
  }
  return OkStatus();
}

Status Spool::ForEachBatch(size_t size, const Visitor& visit) {
  std::vector<ListedFile> files;
  for (const Part& part : parts_) {
    RETURN_IF_ERROR(Read(part, files));
    if (files.empty() || (files.size() < size && &part != &parts_.back())) continue;
    ASSIGN_OR_RETURN(const bool more, visit(std::exchange(files, {})));
    if (!more) break;
  }
  return OkStatus();
}

}  // namespace symdb
