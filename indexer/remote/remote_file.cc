#include "indexer/remote/remote_file.h"

namespace symdb {

Status RemoteFile::Request(uint64_t begin, std::optional<uint64_t> size) {
  ASSIGN_OR_RETURN(
      const HttpReply reply,
      http_.Get(
          {.url = url_, .offset = begin, .size = size, .limit = limit_, .progress = progress_},
          copy_));
  if (reply.kind == HttpReply::Kind::kWhole) {
    size_ = reply.total;
    gaps_.clear();
    return OkStatus();
  }
  if (reply.kind != HttpReply::Kind::kRange)
    return absl::UnknownError("the server does not have it");
  if (size_ == 0) {
    if (reply.total > limit_) return OverLimit("it is longer than ", Grouped(limit_), " bytes");
    gaps_[size_ = reply.total] = 0;
    RETURN_IF_ERROR(copy_.Resize(size_));
  }
  if (reply.total != size_) return Damaged("it changed while it was being read");
  const auto gap = gaps_.upper_bound(begin);
  if (gap == gaps_.end()) return OkStatus();
  const auto [end, start] = *gap;
  gaps_.erase(gap);
  if (start < begin) gaps_[begin] = start;
  if (begin + *size < end) gaps_[end] = begin + *size;
  return OkStatus();
}

Status RemoteFile::FetchWhole() {
  const std::lock_guard lock(mutex_);
  return Request(0, std::nullopt);
}

Status RemoteFile::FetchStart() {
  constexpr uint64_t kFirstBytes = 64 << 10;
  const std::lock_guard lock(mutex_);
  return Request(0, kFirstBytes);
}

Status RemoteFile::Fill(uint64_t begin, uint64_t end, bool whole_gaps) {
  const std::lock_guard lock(mutex_);
  for (auto gap = gaps_.upper_bound(begin);
       gap != gaps_.end() && std::max(gap->second, begin) < end; gap = gaps_.upper_bound(begin)) {
    const uint64_t from = std::max(gap->second, begin);
    RETURN_IF_ERROR(Request(from, (whole_gaps ? gap->first : std::min(gap->first, end)) - from));
  }
  return OkStatus();
}

Status RemoteFile::Fetch(uint64_t begin, uint64_t end) { return Fill(begin, end, false); }
Status RemoteFile::Ensure(uint64_t begin, uint64_t end) { return Fill(begin, end, true); }

bool RemoteFile::complete() const {
  const std::lock_guard lock(mutex_);
  return gaps_.empty();
}

}  // namespace symdb
