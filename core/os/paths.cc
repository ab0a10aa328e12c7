#include "core/os/paths.h"

#include <algorithm>
#include "core/base/path.h"
#include "core/base/text.h"

namespace symdb {

bool IsFolder(const std::string& path) {
  return FactsOfFile(path).value_or(FileFacts()).type == FileType::kFolder;
}

bool IsRegularFile(const std::string& path) {
  return FactsOfFile(path).value_or(FileFacts()).type == FileType::kRegular;
}

std::string AbsolutePath(const std::string& path) {
  return NormalPath(PathFrom(WorkingFolder(), PortablePath(path)));
}

FolderEntries ListFolder(const std::string& folder) {
  return ReadFolder(folder).value_or(FolderEntries());
}

std::vector<std::string> Glob(const std::string& folder, std::string_view pattern) {
  std::vector<std::string> paths = {folder};
  for (const std::string_view part : Split(pattern, '/')) {
    const bool is_literal = part.find_first_of("*?[") == std::string_view::npos;
    for (const std::string& above : std::exchange(paths, {})) {
      if (is_literal) {
        if (Exists(JoinPath(above, part))) paths.push_back(JoinPath(above, part));
        continue;
      }
      for (const auto& [name, type] : ListFolder(above)) {
        const bool is_hidden = name.starts_with('.') && !part.starts_with('.');
        if (!is_hidden && MatchesGlob(std::string(part), name))
          paths.push_back(JoinPath(above, name));
      }
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace symdb
