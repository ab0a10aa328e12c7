#include "judge/loader/object_file.h"

#include <algorithm>

#include "core/os/pages.h"
#include "indexer/object/member_scan.h"
#include "judge/system.h"

namespace symdb {
namespace {

// A copy whose symbols do not point into the file.
StatusOr<Binary> WithOwnText(const Binary& original) {
  Binary binary = original;
  const auto table = std::make_shared<SymbolTable>();
  for (const Side side : kSides) {
    table->Reserve(side, original.table->symbols(side).size());
    for (const Symbol& symbol : original.table->symbols(side))
      RETURN_IF_ERROR(table->AddCopy(side, symbol));
  }
  for (Reference& reference : binary.references) {
    Symbol& symbol = reference.symbol;
    symbol.name = table->Keep(symbol.name);
    symbol.attributes.version = table->Keep(symbol.attributes.version);
    symbol.attributes.origin = table->Keep(symbol.attributes.origin);
  }
  binary.table = table;
  return binary;
}

}  // namespace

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
  stored_ = binary_.table->stored_exports().get();
  if (stored_ != nullptr) return;
  const std::span<const Symbol> symbols = exports();
  first_.reserve(symbols.size());
  next_.reserve(symbols.size());
  for (uint32_t i = 0; i < symbols.size(); ++i) {
    next_.push_back(
        std::exchange(first_.try_emplace(TextHash()(symbols[i].name), kEnd).first->second, i));
  }
}

std::shared_ptr<const ObjectFile> ObjectFile::Read(const std::string& disk_path,
                                                   Platform platform) {
  const StatusOr<std::shared_ptr<const MappedFile>> file = MappedFile::Open(disk_path);
  if (!file.ok())
    return std::make_shared<const ObjectFile>(State::kUnreadable,
                                              Refusal{Refusal::Reason::kUnreadable});
  std::shared_ptr<const ObjectFile> object = ModelOf(platform.os).ReadObject(*file, platform.arch);
  // To read one name, the system maps 64 kB around it, which is more than a module's names take.
  constexpr size_t kFewSymbols = 500;
  if (object->bytes_ != nullptr && object->binary().table->size() < kFewSymbols) {
    if (StatusOr<Binary> copy = WithOwnText(object->binary()); copy.ok())
      object = std::make_shared<const ObjectFile>(*std::move(copy), *file);
  }
  ReleasePages((*file)->bytes());  // Of all that was searched, only the names are needed again.
  return object;
}

ObjectFile::Attributes ObjectFile::DefinitionsOf(std::string_view name, size_t hash) const {
  Attributes definitions;
  if (stored_ != nullptr)
    stored_->Find(name, [&](const SymbolAttributes& one) { definitions.push_back(one); });
  const auto first = first_.find(hash);
  for (uint32_t i = first != first_.end() ? first->second : kEnd; i != kEnd; i = next_[i]) {
    if (exports()[i].name == name) definitions.push_back(exports()[i].attributes);
  }
  return definitions;
}

bool ObjectFile::Exports(std::string_view name) const {
  return !DefinitionsOf(name, TextHash()(name)).empty();
}

std::optional<SymbolAttributes> ObjectFile::FindExport(std::string_view name) const {
  const Attributes definitions = DefinitionsOf(name, TextHash()(name));
  return definitions.empty() ? std::nullopt : std::optional(definitions[0]);
}

bool ObjectFile::HasOrdinal(std::string_view name) const {
  const uint64_t ordinal = ParseUnsigned(name.substr(1)).value_or(0);
  return std::ranges::any_of(binary_.ordinals, [ordinal](const OrdinalRange& range) {
    return ordinal - range.first < range.count;
  });
}

bool ObjectFile::DefinitionsSatisfy(const Symbol& reference, size_t hash, Libc libc) const {
  const Attributes definitions = DefinitionsOf(reference.name, hash);
  return !definitions.empty() && symdb::Satisfies({definitions, binary_.versions_defined},
                                                  reference.attributes.version, libc);
}

bool ObjectFile::DefinesVersion(std::string_view version) const {
  return std::ranges::count(binary_.versions_defined, version) > 0;
}

StatusOr<std::shared_ptr<const ObjectFile>> ObjectFile::WithoutFile() const {
  if (!sound()) return std::make_shared<const ObjectFile>(state_, refusal_);
  ASSIGN_OR_RETURN(Binary binary, WithOwnText(binary_));
  binary.table_hash = ComputeTableHash();
  return std::make_shared<const ObjectFile>(std::move(binary));
}

TableHash ObjectFile::ComputeTableHash() const {
  if (!bytes_) return binary_.table_hash;
  if (!table_hash_) {
    const MemberScan scan = ScanBytes(bytes_->bytes());
    table_hash_ = scan.binaries.empty() ? TableHash() : scan.binaries[0].table_hash;
    ReleasePages(bytes_->bytes());
  }
  return *table_hash_;
}

}  // namespace symdb
