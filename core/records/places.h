// Where a package's files lie in an environment, for when there is no real one to look at.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace symdb {

// "lib/python3/site-packages/a.so" for "site-packages/a.so", which is as deep as in any
// environment.
std::string PlaceInPrefix(std::string_view installed_path);

}  // namespace symdb
