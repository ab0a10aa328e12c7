// Paths as text. Nothing here looks at a file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/os/conventions.h"

namespace symdb {

// "a/b" and "a/" + "b" alike.
std::string JoinPath(std::string_view folder, std::string_view name);
std::string NormalPath(std::string_view path);  // By the text alone.
bool IsUnder(std::string_view path, std::string_view folder);

// On Windows, the "C:" or "//server/share" that a path starts with. Otherwise it is empty.
std::string_view VolumeOf(std::string_view path);
bool IsAbsolute(std::string_view path);
// `path` if it is absolute, and otherwise the same within `folder`.
std::string PathFrom(std::string_view folder, std::string_view path);

// On Windows it gets forward slashes, and a capital letter for its drive. SystemPath turns the
// slashes back, for another program.
std::string PortablePath(std::string_view path);
std::string SystemPath(std::string_view path);
// The absolute ones in a list such as PATH.
std::vector<std::string> FoldersOfList(std::string_view list);

std::string PythonOfVenv(std::string_view prefix);

}  // namespace symdb
