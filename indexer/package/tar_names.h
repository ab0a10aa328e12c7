// The names in a header of libarchive's, as their bytes are stored.
//
// symdb stays in the C locale, in which libarchive converts nothing, and warns of a name that is
// not ASCII. On Windows it keeps such a name of a pax header only as wide letters.
#pragma once

#include <archive_entry.h>
#include <llvm/Support/ConvertUTF.h>

#include <optional>
#include <string>

namespace symdb {

struct TarNames {
  explicit TarNames(archive_entry* header)
      : path(Get(header, archive_entry_pathname, archive_entry_pathname_w).value_or("")),
        hard_link(Get(header, archive_entry_hardlink, archive_entry_hardlink_w)),
        symlink(Get(header, archive_entry_symlink, archive_entry_symlink_w)) {}

  std::string path;
  std::optional<std::string> hard_link;  // The path of the original.
  std::optional<std::string> symlink;    // The target.

 private:
  static std::optional<std::string> Get(archive_entry* header,
                                        const char* (*as_bytes)(archive_entry*),
                                        const wchar_t* (*as_wide)(archive_entry*)) {
    if (const char* bytes = as_bytes(header)) return bytes;
    const wchar_t* wide = as_wide(header);
    std::string text;
    if (wide == nullptr || !llvm::convertWideToUTF8(wide, text)) return std::nullopt;
    return text;
  }
};

}  // namespace symdb
