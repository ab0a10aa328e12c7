#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "core/base/status.h"

namespace symdb {

// GoogleTest reports the exception as a failure of the test.
inline void Must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <class T>
T Must(StatusOr<T> value) {
  Must(value.status());
  return *std::move(value);
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    if (mkdtemp(path_.data()) == nullptr) Must(SystemError("mkdtemp"));
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  const std::string& path() const { return path_; }

 private:
  std::string path_ = testing::TempDir() + "symdb-XXXXXX";
};

}  // namespace symdb
