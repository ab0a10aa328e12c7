// The rows of formats 1 and 2, which have a key for each name and family, and no ranges of names:
//
//   n name NUL SIDE PKG family(3)  ->  the name's id
//
// Readers take them as they are. A writer first converts them.
#pragma once

#include "db/keys.h"
#include "db/name_ranges.h"

namespace symdb::db {

inline std::string NamedRows(std::string_view name) { return Cat(keys::kNamedRows, name, '\0'); }
inline std::string NamedRows(std::string_view name, Side side) {
  return NamedRows(name) + keys::SideByte(side);
}

StatusOr<std::optional<NameId>> FindInNamedRows(Cursor& cursor, std::string_view name);

// Visits the names from `first` on, in order, until `visit` returns false.
Status ForEachInNamedRows(Cursor& cursor, std::string_view first,
                          const std::function<bool(NumberedName)>& visit);

// Writes the ranges and the rows that replace them. Packing::kRewritten then drops the old keys.
Status ConvertNamedRows(const Store& store, Batch& batch);

}  // namespace symdb::db
