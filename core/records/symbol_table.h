#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/abi/symbol.h"
#include "core/base/arena.h"
#include "core/base/status.h"

namespace symdb {

// Names a set of exports and imports, whatever their order.
using TableHash = std::array<char, 16>;

// Exports that stay where they are stored. A loader asks for a few hundred of a library's 100,000,
// and reading the text of all takes far longer than finding those.
class StoredExports {
 public:
  virtual ~StoredExports() = default;

  virtual size_t size() const = 0;
  virtual void Find(std::string_view name,
                    absl::FunctionRef<void(const SymbolAttributes&)> visit) const = 0;
  virtual std::span<const Symbol> ReadAll() const = 0;
};

// The exports and imports of one binary. Fill it with Add, then Seal it.
class SymbolTable {
 public:
  // Copies text into the table, for Add.
  std::string_view Keep(std::string_view text) { return arena_.Copy(text); }

  // The symbol's text must come from Keep, or outlive the table. Fails past the limits.
  Status Add(Side side, const Symbol& symbol);

  // The same for a symbol whose text is about to go.
  Status AddCopy(Side side, const Symbol& symbol) {
    const SymbolAttributes& given = symbol.attributes;
    return Add(side, {Keep(symbol.name), {given.traits, Keep(given.version), Keep(given.origin)}});
  }
  void Reserve(Side side, size_t count) { symbols_[static_cast<size_t>(side)].reserve(count); }

  // Drops repeated symbols and computes the hash. The order of the symbols means nothing
  // afterwards.
  void Seal();

  // In place of added exports. Such a table is not sealed.
  void UseStoredExports(std::shared_ptr<const StoredExports> exports) {
    stored_ = std::move(exports);
  }
  const std::shared_ptr<const StoredExports>& stored_exports() const { return stored_; }

  std::span<const Symbol> symbols(Side side) const {
    if (stored_ != nullptr && side == Side::kExport) return stored_->ReadAll();
    return symbols_[static_cast<size_t>(side)];
  }
  size_t size() const { return symbols_[0].size() + symbols_[1].size(); }
  const TableHash& hash() const { return hash_; }
  size_t memory_bytes() const { return arena_.bytes() + size() * sizeof(Symbol); }

 private:
  Arena arena_;
  std::array<std::vector<Symbol>, 2> symbols_;
  std::shared_ptr<const StoredExports> stored_;
  uint64_t text_bytes_ = 0;
  TableHash hash_{};
};

}  // namespace symdb
