#include "diagnose/loader/object_file.h"

#include <algorithm>

#include "indexer/object/elf.h"
#include "indexer/object/member_scan.h"

namespace symdb {
namespace {

using State = ObjectFile::State;

std::string WhatItIsInstead(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, 1024);
  if (head.empty()) return "it is empty";
  if (head.starts_with("version https:")) return "it is a Git LFS pointer";
  if (head.starts_with("\xcf\xfa\xed\xfe") || head.starts_with("\xca\xfe\xba\xbe"))
    return "it is a macOS binary";
  if (head.starts_with("MZ")) return "it is a Windows binary";
  if (head.starts_with("!<arch>")) return "it is a static archive";
  if (Contains(head, "GROUP") || Contains(head, "INPUT")) return "it is a linker script";
  if (Words(head).size() == 1 && Contains(head, ".so"))
    return "it holds a file name, like a symlink that was saved as text";
  return IsElf(head) ? "it is cut short" : "it is no ELF file";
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
  const auto refused = [](State state, std::string problem) {
    return std::make_shared<const ObjectFile>(state, std::move(problem));
  };
  const StatusOr<std::shared_ptr<const MappedFile>> file = MappedFile::Open(disk_path);
  if (!file.ok()) return refused(State::kUnreadable, "it cannot be read");
  const std::string_view bytes = (*file)->bytes();
  constexpr size_t kHeaderBytes = 64;
  if (bytes.size() < kHeaderBytes) return refused(State::kTooShort, WhatItIsInstead(bytes));
  if (!IsElf(bytes)) return refused(State::kNotElf, WhatItIsInstead(bytes));
  if (bytes[4] == 1) return refused(State::kWrongClass, "it is a 32-bit binary");

  MemberScan scan = ScanBytes(bytes, Purpose::kLoading);
  if (scan.skipped == SkipReason::kNotLoadable)
    return refused(State::kNoDynamicSection,
                   "it is an object file or holds only debug information");
  if (scan.skipped == SkipReason::kOtherFormat)
    return refused(State::kNotElf, "it is a binary of another operating system");
  if (scan.skipped) return refused(State::kOtherArch, "it is for another processor");
  if (scan.binaries.empty()) return refused(State::kDamaged, Message(scan.problem));
  return std::make_shared<const ObjectFile>(std::move(scan.binaries[0]), *file);
}

bool ObjectFile::Exports(std::string_view name) const {
  return AnyDefinition(name, TextHash()(name), [](const SymbolAttributes&) { return true; });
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
