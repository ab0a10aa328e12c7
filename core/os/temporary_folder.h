#pragma once

#include <string>
#include <utility>

#include "core/base/status.h"

namespace symdb {

// Owns a folder that only this user can enter, and deletes it with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder() = default;  // Owns none.
  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, "")) {}
  TemporaryFolder& operator=(TemporaryFolder&& other) noexcept {
    std::swap(path_, other.path_);
    return *this;
  }
  ~TemporaryFolder();

  // In `parent` or, if that is empty, in $TMPDIR.
  static StatusOr<TemporaryFolder> Make(std::string parent = "");

  // Makes the folders above the file as needed.
  Status Write(const std::string& name, std::string_view content) const;

  // Leaves the folder where it is.
  void Release() { path_.clear(); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace symdb
