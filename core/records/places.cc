#include "core/records/places.h"

#include "core/base/path.h"
#include "core/base/text.h"

namespace symdb {

std::string PlaceInPrefix(std::string_view installed_path) {
  return Cat(installed_path.starts_with("site-packages/") ? "lib/python3/" : "", installed_path);
}

std::optional<std::string> FolderFromOrigin(std::string_view installed_path,
                                            std::string_view entry) {
  if (!ConsumePrefix(entry, "$ORIGIN") && !ConsumePrefix(entry, "${ORIGIN}")) return {};
  return NormalPath(Cat(DirName(PlaceInPrefix(installed_path)), entry));
}

}  // namespace symdb
