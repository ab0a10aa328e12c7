// The read-only HTTP interface, apart from any HTTP library.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "api/command.h"
#include "api/commands/live_index.h"
#include "api/commands/table.h"
#include "server/published_files.h"

namespace symdb {

inline constexpr uint64_t kMostRowsOverHttp = 1000;  // Where a cursor leads to the rest.

struct WebRequest {
  std::string_view method;
  std::string_view path;
  Arguments arguments;
  std::string body;
  bool takes_gzip = false;
  std::chrono::steady_clock::time_point arrival;  // Its time limit counts from here.
};

// Nobody can tell a question's cost beforehand. So each gets a moment on the thread that took it,
// and one that needs more starts again in the slow lane.
enum class Lane : uint8_t { kQuick, kSlow };

struct WebReply {
  int status = 200;
  std::string_view type = "application/json";
  std::string body;
  std::string etag;
  bool immutable = false;
  bool gzipped = false;
  const char* allow = nullptr;  // The methods, if another was refused.
};

// Thread-safe.
class Service {
 public:
  Service(IndexChoice choice, std::chrono::milliseconds time_limit,
          std::optional<db::SecretKey> key)
      : index_(std::move(choice)), published_(key), time_limit_(time_limit) {}

  // Null if it belongs in the slow lane.
  std::shared_ptr<const WebReply> Handle(const WebRequest& request, Lane lane);
  Status Check();  // Also lets go of old generations.

 private:
  StatusOr<std::string> Answer(Catalog& catalog, const Command& command,
                               const WebRequest& request) const;

  bool IsCacheOf(Catalog& catalog) const;  // Needs the mutex.

  WebReply PublishedFile(const db::Generation& generation, std::string_view path);

  LiveIndex index_;
  PublishedFiles published_;
  const std::chrono::milliseconds time_limit_;

  // A link in a bug report brings the same question many times.
  std::mutex mutex_;
  std::vector<std::weak_ptr<const db::Store>> cached_stores_;
  absl::flat_hash_map<std::string, std::shared_ptr<const WebReply>> cache_;
  size_t cached_bytes_ = 0;
};

WebReply ErrorReply(const Status& error);

// The operand that the body of a POST stands for. Null if the command takes only GET.
const Operand* BodyOperand(const Command& command);

size_t LongestBody(std::string_view path);

std::string OpenApiDocument();

// A file of server/web or the JSON Schema, as it was at build time. Empty if there is no such.
std::string_view EmbeddedFile(std::string_view name);

}  // namespace symdb
