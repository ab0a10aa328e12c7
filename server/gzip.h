#pragma once

#include <string>
#include <string_view>

namespace symdb {

// Whether an Accept-Encoding header allows gzip.
bool AcceptsGzip(std::string_view header);

// Empty if memory has run out.
std::string Gzip(std::string_view bytes);

}  // namespace symdb
