#include "installers/settings/surroundings.h"

#include "absl/strings/ascii.h"
#include "core/base/add_once.h"
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/base/utf8.h"
#include "core/os/file.h"
#include "core/os/paths.h"
#include "core/os/user_folders.h"

namespace symdb {

std::string VariableName(std::string_view text) {
  std::string name;
  for (const char c : text) name += IsWordChar(c) ? absl::ascii_toupper(c) : '_';
  return name;
}

std::string WithVariables(std::string_view text, bool bare) {
  std::string out;
  while (true) {
    out += ConsumeWhile(text, [](char c) { return c != '$'; });
    const std::string_view start = text;
    if (!ConsumePrefix(text, "$")) return out;
    const bool braced = ConsumePrefix(text, "{");
    const std::string name(ConsumeWhile(text, IsWordChar));
    const std::string_view written =
        start.substr(0, start.size() - text.size() + size_t{braced && text.starts_with('}')});
    const bool whole = braced ? ConsumePrefix(text, "}") : bare;
    out += whole ? EnvironmentVariable(name, written) : written;
  }
}

bool IsTrue(std::string_view setting) {
  return Contains(" y yes t true on 1 ", Cat(' ', Lower(setting), ' '));
}

bool IsFalse(std::string_view setting) {
  return Contains(" n no f false off 0 ", Cat(' ', Lower(setting), ' '));
}

std::string TextOfSettings(const std::string& path, std::vector<std::string>& problems) {
  if (!IsRegularFile(path)) return "";
  const StatusOr<std::string> text = ReadTextFile(path, limits::kSettingsBytes);
  if (!text.ok()) AddOnce(problems, Message(text.status()));
  return text.value_or("");
}

std::vector<std::string> FoldersUpFrom(const std::string& folder) {
  std::vector<std::string> folders = {folder.empty() ? WorkingFolder() : folder};
  while (folders.back().size() > 1 && folders.back() != VolumeOf(folders.back()))
    folders.emplace_back(DirName(folders.back()));
  return folders;
}

bool LacksScheme(const std::string& folder, const std::string& place) {
  const std::string path = PortablePath(place);
  const std::string_view first = Split(path, '/')[0];
  if (Contains(place, "://") || IsAbsolute(path) || first.starts_with('.') ||
      first.starts_with('~'))
    return false;
  const bool is_like_host = first.find_first_of(":@") != std::string_view::npos ||
                            (Contains(first, ".") && Contains(place, "/"));
  return is_like_host && !Exists(JoinPath(folder, first));
}

std::string PlaceFrom(const std::string& folder, const std::string& place) {
  if (place.empty() || Contains(place, "://") || LacksScheme(folder, place)) return place;
  const std::string path = PortablePath(place);
  return path.starts_with("~/") ? HomeFolder() + path.substr(1) : PathFrom(folder, path);
}

std::vector<std::string> KnownPrefixes(const std::string& prefix) {
  std::vector<std::string> prefixes = {prefix, PathVariable("VIRTUAL_ENV"),
                                       PathVariable("CONDA_PREFIX"),
                                       PathVariable("MAMBA_ROOT_PREFIX")};
  for (const std::string& folder : FoldersOfList(EnvironmentVariable("PATH"))) {
    prefixes.emplace_back(DirName(folder));
    if (kIsWindows) prefixes.push_back(folder);  // There Python lies in its prefix itself.
  }
  std::erase(prefixes, "");
  return prefixes;
}

std::vector<std::string> BuiltInAddresses(const std::string& prefix, std::string_view pattern,
                                          std::string_view mark, char end) {
  std::vector<std::string> addresses;
  for (const std::string& one : KnownPrefixes(prefix)) {
    for (const std::string& path : Glob(one, pattern)) {
      const StatusOr<std::shared_ptr<const MappedFile>> file = MappedFile::Open(path);
      const size_t start = file.ok() ? (*file)->bytes().find(mark) : std::string_view::npos;
      if (start == std::string_view::npos) continue;
      std::string_view text = (*file)->bytes().substr(start + mark.size());
      text = text.substr(0, text.find(end));
      for (size_t at = 0; (at = text.find("https://", at)) != std::string_view::npos; ++at)
        addresses.emplace_back(text.substr(at, text.find_first_of("\"'", at) - at));
      if (!addresses.empty()) return addresses;
    }
  }
  return addresses;
}

}  // namespace symdb
