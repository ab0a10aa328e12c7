// Finding a name's id without storing its text a second time.
//
// A commit numbers its new names in sorted order, so neighbours in the alphabet mostly have
// neighbouring ids. All names are therefore cut into ranges, each of which is sorted by text and by
// id and lies in one block. A range is filed under its bound: the shortest text that comes after
// its names, and not after the next range's. With the names
//
//   7 fclose    8 fopen    9 fread    (and from a later commit)    40 fputs
//
// the keys are "fp" -> 7..8, "fr" -> 40 and "fread\1" -> 9. To find a name, seek the first bound
// after it, and compare it with at most 32 names. At worst there is a key for each name.
#pragma once

#include <span>

#include "db/batch.h"
#include "db/name_block.h"
#include "db/records.h"
#include "db/store.h"

namespace symdb::db {

struct NumberedName {
  std::string_view text;
  NameId id = 0;
};

// Ascending names are the fastest. Not thread-safe; must not outlive the store.
class NameFinder {
 public:
  explicit NameFinder(const Store& store) : store_(store), cursor_(store.NewCursor()) {}

  StatusOr<std::optional<NameId>> Find(std::string_view name);
  // Visits the names from `first` on, in order, until `visit` returns false. It may pass over those
  // of the blocks that `wants_block` refuses.
  Status ForEachFrom(std::string_view first, const std::function<bool(NumberedName)>& visit,
                     const std::function<bool(uint64_t)>& wants_block = nullptr);

  // Goes to the range that would hold the name. Past the last one, there is no bound and no name.
  Status GoTo(std::string_view name);
  const std::optional<std::string>& bound() const { return bound_; }
  std::span<const NumberedName> names() const { return names_; }

 private:
  Status ReadRange();

  const Store& store_;
  Cursor cursor_;
  std::optional<std::string> sought_;
  std::optional<std::string> bound_;
  std::vector<NumberedName> names_;  // They point into `block_`.
  NameBlock block_;
  std::optional<uint64_t> block_number_;
  std::string value_;
};

// Takes names in sorted order, and writes their ranges.
class RangeCutter {
 public:
  explicit RangeCutter(Batch& batch) : batch_(batch) {}

  // With `after_gap`, the ids between the previous name's and this one's are known to be unused.
  void Add(NumberedName name, bool after_gap = false);
  // Files the last range under `bound`, or else just after its last name.
  void Finish(const std::optional<std::string>& bound);

 private:
  void WriteRange(std::string_view bound);

  Batch& batch_;
  std::optional<NameId> first_id_;
  NameId last_id_ = 0;
  std::string last_text_;
};

// The block that a range's names lie in.
uint64_t BlockOfRange(std::string_view value);

// `added` are sorted, and have the ids from `first_id` on. `removed` are sorted too.
Status WriteNameRanges(const Store& store, NameId first_id, std::span<const std::string_view> added,
                       std::span<const std::string> removed, Batch& batch);

}  // namespace symdb::db
