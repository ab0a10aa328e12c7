#include "query/numbered_symbols.h"

#include <algorithm>
#include <bitset>

namespace symdb {
namespace {

class NumberedExports : public StoredExports {
 public:
  NumberedExports(NumberedSymbols exports, NameIds& ids, Status& status)
      : exports_(std::move(exports)), ids_(ids), status_(status) {
    for (const db::Entry& entry : exports_.entries) may_have_[entry.name % kFilterBits] = true;
  }

  size_t size() const override { return exports_.entries.size(); }

  void Find(std::string_view name,
            absl::FunctionRef<void(const SymbolAttributes&)> visit) const override {
    const StatusOr<std::optional<db::NameId>> found = ids_.Find(name);
    status_.Update(found.status());
    const std::optional<db::NameId> id = found.value_or(std::nullopt);
    if (!id || !may_have_[*id % kFilterBits]) return;
    for (const db::Entry& entry :
         std::ranges::equal_range(exports_.entries, *id, {}, &db::Entry::name))
      visit(entry.attributes);
  }

  std::span<const Symbol> ReadAll() const override {
    if (!named_)
      status_.Update(ids_.layer().AddWithNames(exports_.entries, Side::kExport, named_.emplace()));
    return named_->symbols(Side::kExport);
  }

 private:
  static constexpr size_t kFilterBits = size_t{1} << 18;

  const NumberedSymbols exports_;
  std::bitset<kFilterBits> may_have_;  // Most questions are for other libraries' names.
  NameIds& ids_;
  Status& status_;
  mutable std::optional<SymbolTable> named_;
};

}  // namespace

StatusOr<std::optional<db::NameId>> NameIds::Find(std::string_view name) {
  if (name == last_found_.first) return last_found_.second;
  auto known = ids_.find(name);
  if (known == ids_.end()) {
    ASSIGN_OR_RETURN(const std::optional<db::NameId> id, layer_.FindName(name));
    known = ids_.emplace(arena_.Copy(name), id).first;
  }
  last_found_ = *known;
  return known->second;
}

Status NameIds::AddWithNames(std::span<const db::Entry> entries, Side side, SymbolTable& table) {
  std::unique_lock lock(mutex_);
  std::vector<db::Entry> unread;
  std::ranges::copy_if(entries, std::back_inserter(unread),
                       [this](const db::Entry& entry) { return !texts_.contains(entry.name); });
  lock.unlock();
  SymbolTable read;
  RETURN_IF_ERROR(layer_.AddWithNames(unread, side, read));
  lock.lock();
  for (size_t i = 0; i < unread.size(); ++i) {
    const std::string_view text = arena_.Copy(read.symbols(side)[i].name);
    texts_.emplace(unread[i].name, text);
    ids_.emplace(text, unread[i].name);
  }
  table.Reserve(side, entries.size());
  for (const auto& [id, given, tables] : entries) {
    const SymbolAttributes kept{given.traits, table.Keep(given.version), table.Keep(given.origin)};
    RETURN_IF_ERROR(table.Add(side, {texts_[id], kept}));
  }
  return OkStatus();
}

std::shared_ptr<const StoredExports> LeaveStored(NumberedSymbols exports, NameIds& ids,
                                                 Status& status) {
  return std::make_shared<const NumberedExports>(std::move(exports), ids, status);
}

}  // namespace symdb
