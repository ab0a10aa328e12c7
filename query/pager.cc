#include "query/pager.h"

#include <algorithm>

namespace symdb {

StatusOr<Pager> Pager::Start(const Page& page) {
  Pager pager;
  pager.room_ = page.capacity();
  if (page.after.empty()) return pager;
  const std::vector<std::string_view> fields = Split(page.after, '.');
  const std::optional<std::string> package = FromHex(fields.front());
  const std::optional<uint64_t> row = ParseUnsigned(fields.back());
  if (fields.size() != 2 || !package || !row) {
    return Invalid("'", page.after, "' is not a cursor that an earlier page gave");
  }
  pager.first_package_ = *package;
  pager.first_row_ = *row;
  return pager;
}

Pager::Slice Pager::Take(const db::PackageKey& package, uint64_t count) {
  if (package != package_) {
    package_ = package;
    row_ = 0;
  }
  const uint64_t skip = package == first_package_ && first_row_ > row_ ? first_row_ - row_ : 0;
  const uint64_t begin = std::min(skip, count);
  const uint64_t end = begin + std::min(room_, count - begin);
  if (end < count && paging_.next.empty()) paging_.next = Cat(ToHex(package), '.', row_ + end);
  room_ -= end - begin;
  row_ += count;
  paging_.total += count - begin;
  return {begin, end};
}

bool Pager::WantsMore(uint64_t cost) {
  constexpr uint64_t kBudget = 48;
  if (!paging_.next.empty()) spent_past_page_ += cost;
  paging_.exact = spent_past_page_ <= kBudget;
  return paging_.exact;
}

}  // namespace symdb
