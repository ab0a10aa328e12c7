// The packages that have one name, and in which of their families.
#pragma once

#include <optional>

#include "core/abi/symbol.h"
#include "db/records.h"
#include "db/store.h"

namespace symdb::db {

// The families of one package that have some name.
struct PackageRows {
  PackageKey package;
  NameId name = 0;
  std::vector<uint32_t> families;
};

// In the order of the packages' keys. Not thread-safe; must not outlive the store.
class RowWalk {
 public:
  explicit RowWalk(const Store& store) : cursor_(store.NewCursor()) {}

  // The keys with this prefix end in a package and a family. Those count whose value has one of
  // `bits`, or all of them without any.
  struct Rows {
    std::string prefix;
    std::optional<uint32_t> bits;
    NameId name = 0;
  };
  // With no rows, the walk is at its end.
  Status Start(std::optional<Rows> rows, std::string_view first_package);
  Status Next();
  // Null at the end.
  const PackageRows* current() const { return current_.families.empty() ? nullptr : &current_; }

 private:
  Cursor cursor_;
  std::optional<Rows> rows_;
  PackageRows current_;
};

}  // namespace symdb::db
