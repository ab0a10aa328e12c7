// Paths as text. Nothing here looks at a file.
#pragma once

#include <string>
#include <string_view>

namespace symdb {

// "a/b" and "a/" + "b" alike.
std::string JoinPath(std::string_view folder, std::string_view name);
std::string NormalPath(std::string_view path);  // By the text alone.
bool IsUnder(std::string_view path, std::string_view folder);

}  // namespace symdb
