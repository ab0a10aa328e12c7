// A file on a server, copied in parts into a temporary one that has no name.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "indexer/remote/http.h"

namespace symdb {

// Thread-safe.
class RemoteFile {
 public:
  // `limit` bounds its size.
  RemoteFile(HttpClient& http, std::string url, File copy, uint64_t limit,
             std::atomic<uint64_t>* progress)
      : http_(http),
        url_(std::move(url)),
        copy_(std::move(copy)),
        limit_(limit),
        progress_(progress) {}

  Status FetchWhole();
  // Learns the size. A server that does not do ranges sends the whole file instead.
  Status FetchStart();

  // Each takes one request for each part that is still missing. Ensure, when it has to fetch, goes
  // on to the end of the gap, since whoever reads there will want the rest.
  Status Fetch(uint64_t begin, uint64_t end);
  Status Ensure(uint64_t begin, uint64_t end);

  bool complete() const;
  uint64_t size() const { return size_; }
  std::string path() const { return copy_.DescriptorPath(); }

 private:
  Status Request(uint64_t begin, std::optional<uint64_t> size);
  Status Fill(uint64_t begin, uint64_t end, bool whole_gaps);

  HttpClient& http_;
  std::string url_;
  File copy_;
  const uint64_t limit_;
  std::atomic<uint64_t>* progress_;
  mutable std::mutex mutex_;
  uint64_t size_ = 0;
  std::map<uint64_t, uint64_t> gaps_;  // From the end of each to its start.
};

}  // namespace symdb
