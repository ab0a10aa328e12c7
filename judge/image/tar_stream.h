// A tar archive, plain or compressed, that is read once from front to back.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/base/status.h"

struct archive;

namespace symdb::image {

class TarStream {
 public:
  // Gives the next bytes, which stay valid until it is called again. Empty at the end.
  using Source = std::function<StatusOr<std::string_view>()>;

  struct Member {
    enum class Type : uint8_t { kFile, kFolder, kSymlink, kHardLink, kOther };
    Type type = Type::kOther;
    std::string path;  // From "/" on, and never above it.
    std::string target;
    uint64_t size = 0;
  };

  explicit TarStream(Source source);
  TarStream(const TarStream&) = delete;
  ~TarStream();

  StatusOr<std::optional<Member>> NextMember();
  StatusOr<std::string_view> NextBytes();  // Of that member, as a Source gives them.
  bool is_compressed() const;

 private:
  Status Failure() const;

  Source source_;
  Status source_status_;
  archive* archive_;
  bool is_open_ = false;
  std::string buffer_;
};

}  // namespace symdb::image
