// The hash of a file's content.
#pragma once

#include <functional>
#include <string>

#include "core/os/file.h"

namespace symdb {

// The raw hash of what is left to read. InvalidArgument if OpenSSL has no such algorithm.
// `may_go_on` is asked before each piece, since a file may have gigabytes.
StatusOr<std::string> HashContent(File& file, const std::string& algorithm,
                                  const std::function<Status()>& may_go_on = nullptr);

}  // namespace symdb
