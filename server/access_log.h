#pragma once

#include <mutex>

#include "core/os/file.h"

namespace symdb {

// A line for each reply, in the Common Log Format. Thread-safe.
class AccessLog {
 public:
  // Appends to the file; "-" is standard output.
  static StatusOr<std::unique_ptr<AccessLog>> Open(const std::string& path);

  // `request` is its first line. A line that cannot be written is dropped.
  void Add(std::string_view client, std::string_view request, int status, size_t bytes);

 private:
  std::mutex mutex_;
  File file_;
};

}  // namespace symdb
