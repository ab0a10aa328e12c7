#include "diagnose/loader/object_file.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "indexer/object/elf.h"
#include "indexer/object/member_scan.h"

namespace symdb {
namespace {

using Reason = Refusal::Reason;

Reason WhatItIsInstead(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, 1024);
  if (head.empty()) return Reason::kEmpty;
  if (head.starts_with("version https:")) return Reason::kLfsPointer;
  if (head.starts_with("\xcf\xfa\xed\xfe") || head.starts_with("\xca\xfe\xba\xbe"))
    return Reason::kMacosBinary;
  if (head.starts_with("MZ")) return Reason::kWindowsBinary;
  if (head.starts_with("!<arch>")) return Reason::kStaticArchive;
  if (Contains(head, "GROUP") || Contains(head, "INPUT")) return Reason::kLinkerScript;
  if (Words(head).size() == 1 && Contains(head, ".so")) return Reason::kLinkAsText;
  return IsElf(head) ? Reason::kCutShort : Reason::kNotElf;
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
  const std::span<const Symbol> symbols = exports();
  first_.reserve(symbols.size());
  next_.reserve(symbols.size());
  for (uint32_t i = 0; i < symbols.size(); ++i) {
    next_.push_back(
        std::exchange(first_.try_emplace(TextHash()(symbols[i].name), kEnd).first->second, i));
  }
}

std::shared_ptr<const ObjectFile> ObjectFile::Read(const std::string& disk_path) {
  const auto refused = [](State state, Reason reason, std::string damage = "") {
    return std::make_shared<const ObjectFile>(
        state, Refusal{.reason = reason, .quoted = std::move(damage)});
  };
  const StatusOr<std::shared_ptr<const MappedFile>> file = MappedFile::Open(disk_path);
  if (!file.ok()) return refused(State::kUnreadable, Reason::kUnreadable);
  const std::string_view bytes = (*file)->bytes();
  constexpr size_t kHeaderBytes = 64;
  if (bytes.size() < kHeaderBytes) return refused(State::kTooShort, WhatItIsInstead(bytes));
  if (!IsElf(bytes)) return refused(State::kNotElf, WhatItIsInstead(bytes));
  if (bytes[4] == 1) return refused(State::kWrongClass, Reason::kThirtyTwoBit);

  MemberScan scan = ScanBytes(bytes, Purpose::kLoading);
  if (scan.skipped == SkipReason::kNotLoadable)
    return refused(State::kNoDynamicSection, Reason::kNoDynamicSection);
  if (scan.skipped == SkipReason::kOtherFormat)
    return refused(State::kNotElf, Reason::kOtherSystem);
  if (scan.skipped) return refused(State::kOtherArch, Reason::kOtherArch);
  if (scan.binaries.empty())
    return refused(State::kDamaged, Reason::kDamaged, Message(scan.problem));
  return std::make_shared<const ObjectFile>(std::move(scan.binaries[0]), *file);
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

TableHash ObjectFile::ComputeTableHash() const {
  if (!bytes_) return binary_.table_hash;
  const MemberScan scan = ScanBytes(bytes_->bytes());
  return scan.binaries.empty() ? TableHash() : scan.binaries[0].table_hash;
}

}  // namespace symdb
