#include "core/base/path.h"

#include "absl/strings/ascii.h"
#include "core/base/text.h"

namespace symdb {
namespace {

bool StartsWithDrive(std::string_view path) {
  return path.size() >= 2 && IsLetter(path[0]) && path[1] == ':' &&
         (path.size() == 2 || path[2] == '/');
}

}  // namespace

std::string JoinPath(std::string_view folder, std::string_view name) {
  return Cat(folder, folder.ends_with('/') ? "" : "/", name);
}

std::string NormalPath(std::string_view path) {
  if (path.empty()) return "";
  const std::string_view volume = VolumeOf(path);
  const bool is_absolute = IsAbsolute(path);
  std::vector<std::string_view> names;
  for (const std::string_view name : Split(path.substr(volume.size()), '/')) {
    if (name == ".." && !names.empty() && names.back() != "..") {
      names.pop_back();
    } else if (!name.empty() && name != "." && !(name == ".." && is_absolute)) {
      names.push_back(name);
    }
  }
  if (!names.empty()) return Cat(volume, is_absolute ? "/" : "", Join(names, "/"));
  if (!volume.empty()) return std::string(volume);
  return is_absolute ? "/" : ".";
}

bool IsUnder(std::string_view path, std::string_view folder) {
  return !folder.empty() && ConsumePrefix(path, folder) &&
         (path.starts_with('/') || folder.ends_with('/'));
}

std::string_view VolumeOf(std::string_view path) {
  if (!kIsWindows) return "";
  if (StartsWithDrive(path)) return path.substr(0, 2);
  const size_t share = path.starts_with("//") ? path.find('/', 2) : std::string_view::npos;
  return share == std::string_view::npos ? "" : path.substr(0, path.find('/', share + 1));
}

bool IsAbsolute(std::string_view path) { return path.starts_with('/') || !VolumeOf(path).empty(); }

std::string PathFrom(std::string_view folder, std::string_view path) {
  if (path.starts_with('/') && VolumeOf(path).empty()) return Cat(VolumeOf(folder), path);
  return IsAbsolute(path) ? std::string(path) : JoinPath(folder, path);
}

std::string PortablePath(std::string_view path) {
  if (!kIsWindows) return std::string(path);
  std::string portable = ReplaceAll(path, "\\", "/");
  // The forms that lift the limit on a path's length.
  if (portable.starts_with("//?/UNC/")) portable.replace(0, 8, "//");
  if (portable.starts_with("//?/") && StartsWithDrive(portable.substr(4))) portable.erase(0, 4);
  if (StartsWithDrive(portable)) portable[0] = absl::ascii_toupper(portable[0]);
  return portable;
}

std::string SystemPath(std::string_view path) {
  return kIsWindows ? ReplaceAll(path, "/", "\\") : std::string(path);
}

std::vector<std::string> FoldersOfList(std::string_view list) {
  std::vector<std::string> folders;
  for (const std::string_view entry : Split(list, kListSeparator)) {
    const std::string folder = PortablePath(kIsWindows ? ReplaceAll(entry, "\"", "") : entry);
    if (IsAbsolute(folder)) folders.push_back(NormalPath(folder));
  }
  return folders;
}

std::string PythonOfVenv(std::string_view prefix) {
  return Cat(prefix, '/', kScriptsFolder, "/python", kProgramSuffix);
}

}  // namespace symdb
