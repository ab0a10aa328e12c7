// Polite HTTP: few connections, retries with back-off, and credentials that stay where they belong.
// This is the only part of symdb that knows libcurl.
#pragma once

#include <atomic>
#include <optional>
#include <semaphore>
#include <string>
#include <vector>

#include <functional>
#include <memory>
#include <mutex>
#include "core/base/status.h"
#include "core/os/file.h"

namespace symdb {

// How servers are reached and trusted.
struct Route {
  std::string proxy;         // Otherwise the usual variables count.
  std::string certificates;  // The path of a bundle, or of a folder of them.
  std::string client_certificate;
  std::string client_key;  // If it is not in the same file.
  bool verify = true;
};

struct HttpOptions {
  int connections = 4;
  int retries = 5;
  int timeout_seconds = 30;  // To connect, and to stay under the least rate.
  int least_bytes_a_second = 1000;
  bool gives_up = true;  // For good, after many failures in a row.
  bool retry_timeouts = true;
  int longest_wait_seconds = 300;  // That a server may ask for, in all, between two successes.
  Route route;
  // Of the servers that are reached another way, each as a host with or without a port, or as an
  // address. The first that matches counts.
  std::vector<std::pair<std::string, Route>> routes;
  // The addresses that the user gave. Their credentials go to their own origin and no other, and
  // only if one is a file: address may a listing name files.
  std::vector<std::string> sources;
  const std::atomic<bool>* interrupt = nullptr;
  // Called, on any thread, when a server asks for a pause.
  std::function<void(const std::string& cause, int64_t seconds)> on_pause;
};

struct HttpRequest {
  std::string url;
  uint64_t offset = 0;
  std::optional<uint64_t> size;  // With it, a range is asked for.
  std::string accept;
  std::string etag;
  bool only_size = false;   // No body is asked for.
  bool compressed = false;  // The server may compress the body in transit.
  uint64_t limit = UINT64_MAX;
  std::atomic<uint64_t>* progress = nullptr;
};

struct HttpReply {
  enum class Kind : uint8_t { kWhole, kRange, kUnchanged, kAbsent };
  Kind kind = Kind::kWhole;  // A server may answer a request for a range with the whole file.
  uint64_t total = 0;        // The file's size.
  std::string url;           // After redirects.
  std::string content_type;
  std::string etag;
};

// Thread-safe. No error names a credential.
class HttpClient {
 public:
  explicit HttpClient(HttpOptions options);

  // Writes the body at its own offset in `file`. Once many
  // requests in a row have failed, this and every later one is Aborted.
  StatusOr<HttpReply> Get(const HttpRequest& request, File& file);

  // Calls `work` with each number below `count`, on a thread for each connection, until
  // interrupted.
  void InParallel(size_t count, const std::function<void(size_t)>& work) const;

  bool interrupted() const { return options_.interrupt != nullptr && *options_.interrupt; }
  uint64_t bytes_received() const { return bytes_; }
  uint64_t requests() const { return requests_; }

 private:
  class Transfer;
  // libcurl's, each with its open connections, which the next request of any thread takes over.
  using Handle = std::unique_ptr<void, void (*)(void*)>;

  Status AwaitTurn(int64_t not_before_ms) const;
  // Returns Aborted if that was one too many.
  Status NoteFailure(const Status& failure, int64_t pause_seconds);
  void NoteSuccess();
  Handle TakeHandle();
  void ReturnHandle(Handle handle);

  const HttpOptions options_;
  std::counting_semaphore<> connections_;
  mutable std::mutex mutex_;
  int failures_in_a_row_ = 0;
  int64_t seconds_paused_ = 0;
  Status given_up_;
  std::vector<Handle> idle_;
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<uint64_t> requests_ = 0;
  std::atomic<int64_t> quiet_until_ms_ = 0;  // A server's Retry-After holds for every thread.
};

// That a server refused a request with, such as 403. It is 0 for any other failure.
uint64_t HttpStatusOf(const Status& failure);

// Empty if `link` is no address.
std::string ResolveUrl(const std::string& base, const std::string& link);

// A folder or file becomes a file: address.
std::string AsUrl(const std::string& address);

}  // namespace symdb
