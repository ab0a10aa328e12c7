#include "core/records/places.h"

#include "core/base/path.h"
#include "core/base/text.h"

namespace symdb {

std::string PlaceInPrefix(std::string_view installed_path) {
  return Cat(installed_path.starts_with("site-packages/") ? "lib/python3/" : "", installed_path);
}

}  // namespace symdb
