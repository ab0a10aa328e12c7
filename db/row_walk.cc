#include "db/row_walk.h"

#include "db/coding.h"
#include "db/keys.h"

namespace symdb::db {

Status RowWalk::Start(std::optional<Rows> rows, std::string_view first_package) {
  rows_ = std::move(rows);
  if (rows_) cursor_.Seek(Cat(rows_->prefix, first_package));
  return Next();
}

Status RowWalk::Next() {
  constexpr size_t kAfterPackage = 1 + keys::kRowFamilyBytes;
  current_.families.clear();
  if (!rows_) return OkStatus();
  current_.name = rows_->name;
  for (; cursor_.Within(rows_->prefix); cursor_.Next()) {
    const std::string_view rest = cursor_.key().substr(rows_->prefix.size());
    if (rest.size() <= kAfterPackage) return IndexDamaged("a name's key is malformed");
    const std::string_view package = rest.substr(0, rest.size() - kAfterPackage);
    if (!current_.families.empty() && package != current_.package) break;
    if (rows_->bits && (Decoder(cursor_.value()).Varint() & *rows_->bits) == 0) continue;
    current_.package = package;
    current_.families.push_back(keys::LastNumber(rest, keys::kRowFamilyBytes));
  }
  return cursor_.status();
}

}  // namespace symdb::db
