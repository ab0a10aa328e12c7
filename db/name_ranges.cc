#include "db/name_ranges.h"

#include <algorithm>

#include "db/coding.h"
#include "db/keys.h"

namespace symdb::db {
namespace {

// Takes those that come before the bound off the front.
template <class Text>
std::span<const Text> TakeBefore(const std::optional<std::string>& bound,
                                 std::span<const Text>& names) {
  size_t count = 0;
  while (count < names.size() && (!bound || names[count] < *bound)) ++count;
  return std::exchange(names, names.subspan(count)).first(count);
}

}  // namespace

uint64_t BlockOfRange(std::string_view value) { return Decoder(value).Varint() / kBlockNames; }

Status NameFinder::ReadRange() {
  names_.clear();
  bound_.reset();
  RETURN_IF_ERROR(cursor_.status());
  if (!cursor_.Within(keys::kRanges)) return OkStatus();
  Decoder decoder(cursor_.value());
  const NameId first = decoder.Varint();
  const NameId last = first + decoder.Below(kBlockNames - first % kBlockNames);
  if (!decoder.ok()) return IndexDamaged("a range of names is malformed");
  if (block_number_ != first / kBlockNames) {
    block_number_.reset();
    ASSIGN_OR_RETURN(const bool found, store_.Get(keys::NameBlock(first / kBlockNames), value_));
    if (!found) return IndexDamaged("a block of names is missing");
    RETURN_IF_ERROR(block_.Decode(value_));
    block_number_ = first / kBlockNames;
  }
  for (NameId id = first; id <= last; ++id) {
    const std::string_view text = block_[id % kBlockNames];
    if (!text.empty()) names_.push_back({text, id});
  }
  bound_ = cursor_.key().substr(keys::kRanges.size());
  return OkStatus();
}

Status NameFinder::GoTo(std::string_view name) {
  if (sought_ && *sought_ <= name && (!bound_ || name < *bound_)) return OkStatus();
  sought_.reset();
  cursor_.Seek(keys::FirstRangeAfter(name));
  RETURN_IF_ERROR(ReadRange());
  sought_ = name;
  return OkStatus();
}

StatusOr<std::optional<NameId>> NameFinder::Find(std::string_view name) {
  RETURN_IF_ERROR(GoTo(name));
  const auto found = std::ranges::lower_bound(names_, name, {}, &NumberedName::text);
  if (found == names_.end() || found->text != name) return std::optional<NameId>();
  return std::optional(found->id);
}

Status NameFinder::ForEachFrom(std::string_view first,
                               const std::function<bool(NumberedName)>& visit,
                               const std::function<bool(uint64_t)>& wants_block) {
  RETURN_IF_ERROR(GoTo(first));
  while (bound_) {
    for (const NumberedName& name : names_) {
      if (name.text >= first && !visit(name)) return OkStatus();
    }
    sought_.reset();
    cursor_.Next();
    while (wants_block && cursor_.Within(keys::kRanges) &&
           !wants_block(BlockOfRange(cursor_.value())))
      cursor_.Next();
    RETURN_IF_ERROR(ReadRange());
  }
  return OkStatus();
}

void RangeCutter::WriteRange(std::string_view bound) {
  Encoder value;
  value(*first_id_, last_id_ - *first_id_);
  batch_.Put(keys::Range(bound), value.bytes());
  first_id_.reset();
}

void RangeCutter::Add(NumberedName name, bool after_gap) {
  const bool continues =
      (after_gap || name.id == last_id_ + 1) && name.id / kBlockNames == last_id_ / kBlockNames;
  if (first_id_ && !continues) {
    const size_t shared = std::ranges::mismatch(name.text, last_text_).in1 - name.text.begin();
    WriteRange(name.text.substr(0, shared + 1));
  }
  if (!first_id_) first_id_ = name.id;
  last_id_ = name.id;
  last_text_ = name.text;
}

void RangeCutter::Finish(const std::optional<std::string>& bound) {
  if (first_id_) {
    WriteRange(bound ? *bound : last_text_ + '\1');
  } else if (bound) {
    batch_.Delete(keys::Range(*bound));
  }
}

Status WriteNameRanges(const Store& store, NameId first_id, std::span<const std::string_view> added,
                       std::span<const std::string> removed, Batch& batch) {
  NameFinder stored(store);
  NameId next_id = first_id;
  while (!added.empty() || !removed.empty()) {
    const bool adds_next = removed.empty() || (!added.empty() && added[0] < removed[0]);
    RETURN_IF_ERROR(stored.GoTo(adds_next ? added[0] : removed[0]));
    const std::span<const std::string_view> joining = TakeBefore(stored.bound(), added);
    const std::span<const std::string> leaving = TakeBefore(stored.bound(), removed);

    RangeCutter cutter(batch);
    auto next = joining.begin();
    bool after_stored = false;
    for (const NumberedName& name : stored.names()) {
      if (std::ranges::binary_search(leaving, name.text, std::less<>())) continue;
      for (; next != joining.end() && *next < name.text; ++next) {
        cutter.Add({*next, next_id++});
        after_stored = false;
      }
      cutter.Add(name, /*after_gap=*/std::exchange(after_stored, true));
    }
    for (; next != joining.end(); ++next) cutter.Add({*next, next_id++});
    cutter.Finish(stored.bound());
  }
  return OkStatus();
}

}  // namespace symdb::db
