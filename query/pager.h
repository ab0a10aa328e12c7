#pragma once

#include "core/records/filter.h"
#include "core/results/queries.h"
#include "db/records.h"

namespace symdb {

// Cuts a list whose rows come package by package. A cursor names a package and a row within it, so
// a later page starts with a seek.
class Pager {
 public:
  static StatusOr<Pager> Start(const Page& page);

  // Where the caller's walk should begin.
  const db::PackageKey& first_package() const { return first_package_; }

  // Counts the next `count` rows, and says which of them belong on the page.
  struct Slice {
    uint64_t begin;
    uint64_t end;
    bool empty() const { return begin == end; }
  };
  Slice Take(const db::PackageKey& package, uint64_t count);

  // Whether the walk should go on to another package, which takes `cost` reads. Past the end of the
  // page it does for a while, since an exact total is worth a little. Once it says no, the total is
  // a lower bound.
  bool WantsMore(uint64_t cost);

  const Paging& paging() const { return paging_; }

 private:
  db::PackageKey first_package_;
  uint64_t first_row_ = 0;
  uint64_t room_ = 0;
  db::PackageKey package_;
  uint64_t row_ = 0;
  uint64_t spent_past_page_ = 0;
  Paging paging_;
};

}  // namespace symdb
