#include "core/abi/library_name.h"

#include <algorithm>

#include "core/base/text.h"

namespace symdb {

namespace {

bool IsDllName(std::string_view name) {
  const std::string end =
      name.size() > 4 && name[name.size() - 4] == '.' ? Lower(name.substr(name.size() - 3)) : "";
  return end == "dll" || end == "pyd";
}

}  // namespace

bool NamedLikeSharedLibrary(std::string_view path) {
  return path.ends_with(".so") || Contains(BaseName(path), ".so.") || path.ends_with(".dylib") ||
         IsDllName(path);
}

std::string FoldLibraryName(std::string_view name) {
  return IsDllName(name) ? Lower(name) : std::string(name);
}

std::string WithoutVendorHash(std::string_view name) {
  // delvewheel puts 32 digits before the last dot, and auditwheel 8 before the first.
  if (const size_t dash = name.rfind('-'); IsDllName(name) && dash != std::string_view::npos &&
                                           name.size() - dash == 37 &&
                                           FromHex(name.substr(dash + 1, 32))) {
    return Cat(name.substr(0, dash), name.substr(dash + 33));
  }
  constexpr size_t kMarkBytes = 9;
  std::string_view stem = name.substr(0, name.find('.'));
  const std::string_view rest = name.substr(stem.size());
  while (stem.size() > kMarkBytes && stem[stem.size() - kMarkBytes] == '-' &&
         FromHex(stem.substr(stem.size() - kMarkBytes + 1))) {
    stem.remove_suffix(kMarkBytes);
  }
  return Cat(stem, rest);
}

std::string LibraryKey(std::string_view name) {
  if (IsDllName(name)) return Lower(LibraryStem(name));
  return std::string(NamedLikeSharedLibrary(name) || name.ends_with(".a") ? LibraryStem(name)
                                                                          : name);
}

std::string_view LibraryStem(std::string_view path) {
  std::string_view stem = BaseName(path);
  stem = stem.substr(0, stem.find('.', 1));
  // Drop trailing "-1", "-r0" and "-0cf96a72", but keep the "-lite" of "libprotobuf-lite".
  while (true) {
    const size_t dash = stem.rfind('-');
    if (dash == std::string_view::npos || dash == 0) return stem;
    const std::string_view tail = stem.substr(dash + 1);
    const bool is_hash = (tail.size() == 8 || tail.size() == 32) && FromHex(tail).has_value();
    if (!is_hash && !AllDigits(tail.substr(tail.starts_with('r') ? 1 : 0))) return stem;
    stem = stem.substr(0, dash);
  }
}

}  // namespace symdb
