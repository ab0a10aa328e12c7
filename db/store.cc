#include "db/store.h"

namespace symdb::db {

StatusOr<bool> Store::Get(std::string_view /*key*/, std::string& /*value*/) const { return false; }

Cursor Store::NewCursor() const { return Cursor(); }

Status Store::Expect(std::span<const std::string> /*prefixes*/, Extent /*extent*/) const {
  return OkStatus();
}

Status Store::Scan(std::string_view prefix, const Visitor& visit) const {
  if (is_remote()) RETURN_IF_ERROR(Expect({{std::string(prefix)}}, Extent::kAll));
  Cursor cursor = NewCursor();
  for (cursor.Seek(prefix); cursor.Within(prefix); cursor.Next()) {
    RETURN_IF_ERROR(visit(cursor.key(), cursor.value()));
  }
  return cursor.status();
}

}  // namespace symdb::db
