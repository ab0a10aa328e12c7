#include "judge/loader/object_file.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "core/os/pages.h"
#include "indexer/object/member_scan.h"
#include "judge/system.h"

namespace symdb {
ObjectFile::ObjectFile(Binary binary, std::shared_ptr<const MappedFile> bytes)
    : bytes_(std::move(bytes)), binary_(std::move(binary)) {
  if (binary_.references.empty()) {
    for (const Symbol& symbol : binary_.table->symbols(Side::kImport)) {
      const Use use = symbol.attributes.traits.use;
      if (use == Use::kNever) continue;
      binary_.references.push_back(
          {symbol, use == Use::kLazy ? Reference::Kind::kCallSlot : Reference::Kind::kData});
    }
  }
  const std::span<const Symbol> symbols = exports();
  first_.reserve(symbols.size());
  next_.reserve(symbols.size());
  for (uint32_t i = 0; i < symbols.size(); ++i) {
    next_.push_back(
        std::exchange(first_.try_emplace(TextHash()(symbols[i].name), kEnd).first->second, i));
  }
}

std::shared_ptr<const ObjectFile> ObjectFile::Read(const std::string& disk_path, Os os) {
  const StatusOr<std::shared_ptr<const MappedFile>> file = MappedFile::Open(disk_path);
  if (!file.ok())
    return std::make_shared<const ObjectFile>(State::kUnreadable,
                                              Refusal{Refusal::Reason::kUnreadable});
  std::shared_ptr<const ObjectFile> object = ModelOf(os).ReadObject(*file);
  ReleasePages((*file)->bytes());  // Of all that was searched, only the names are needed again.
  return object;
}

bool ObjectFile::Exports(std::string_view name) const {
  const auto first = first_.find(TextHash()(name));
  for (uint32_t i = first != first_.end() ? first->second : kEnd; i != kEnd; i = next_[i]) {
    if (exports()[i].name == name) return true;
  }
  return false;
}

bool ObjectFile::ChainSatisfies(uint32_t first, const Symbol& reference, Libc libc) const {
  absl::InlinedVector<SymbolAttributes, 2> definitions;
  for (uint32_t i = first; i != kEnd; i = next_[i]) {
    if (exports()[i].name == reference.name) definitions.push_back(exports()[i].attributes);
  }
  return symdb::Satisfies({definitions, binary_.versions_defined}, reference.attributes.version,
                          libc);
}

bool ObjectFile::DefinesVersion(std::string_view version) const {
  return std::ranges::count(binary_.versions_defined, version) > 0;
}

StatusOr<std::shared_ptr<const ObjectFile>> ObjectFile::WithoutFile() const {
  if (!sound()) return std::make_shared<const ObjectFile>(state_, refusal_);
  Binary binary = binary_;
  const auto table = std::make_shared<SymbolTable>();
  for (const Side side : kSides) {
    for (const Symbol& symbol : binary_.table->symbols(side))
      RETURN_IF_ERROR(table->AddCopy(side, symbol));
  }
  for (Reference& reference : binary.references) {
    Symbol& symbol = reference.symbol;
    symbol.name = table->Keep(symbol.name);
    symbol.attributes.version = table->Keep(symbol.attributes.version);
    symbol.attributes.origin = table->Keep(symbol.attributes.origin);
  }
  binary.table = table;
  binary.table_hash = ComputeTableHash();
  return std::make_shared<const ObjectFile>(std::move(binary));
}

TableHash ObjectFile::ComputeTableHash() const {
  if (!bytes_) return binary_.table_hash;
  const MemberScan scan = ScanBytes(bytes_->bytes());
  return scan.binaries.empty() ? TableHash() : scan.binaries[0].table_hash;
}

}  // namespace symdb
