#include "core/base/path.h"

#include <filesystem>
#include "core/base/text.h"

namespace symdb {

std::string JoinPath(std::string_view folder, std::string_view name) {
  return Cat(folder, folder.ends_with('/') ? "" : "/", name);
}

std::string NormalPath(std::string_view path) {
  std::string normal = std::filesystem::path(path).lexically_normal();
  if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

bool IsUnder(std::string_view path, std::string_view folder) {
  return !folder.empty() && ConsumePrefix(path, folder) &&
         (path.starts_with('/') || folder.ends_with('/'));
}

}  // namespace symdb
