// A file as the dynamic loader sees it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "core/abi/binding.h"
#include "core/base/text.h"
#include "core/os/file.h"
#include "core/records/binary.h"
#include "core/results/failure.h"

namespace symdb {

class ObjectFile {
 public:
  enum class State : uint8_t {
    kSound,
    kUnreadable,
    kOtherArch,
    kWrongClass,
    kTooShort,
    kNotElf,
    kNoDynamicSection,
    kDamaged
  };

  // `binary` has its table. If it has no references, they are made from its imports.
  explicit ObjectFile(Binary binary, std::shared_ptr<const MappedFile> bytes = nullptr);
  ObjectFile(State state, Refusal refusal) : state_(state), refusal_(std::move(refusal)) {}

  // As that system's loader takes it.
  static std::shared_ptr<const ObjectFile> Read(const std::string& disk_path, Platform platform);

  State state() const { return state_; }
  bool sound() const { return state_ == State::kSound; }
  const Refusal& refusal() const { return refusal_; }  // Of one that is not sound.
  const Binary& binary() const { return binary_; }

  std::span<const Symbol> exports() const {
    return sound() ? binary_.table->symbols(Side::kExport) : std::span<const Symbol>();
  }
  size_t export_count() const { return stored_ != nullptr ? stored_->size() : next_.size(); }
  bool Exports(std::string_view name) const;
  std::optional<SymbolAttributes> FindExport(std::string_view name) const;
  bool DefinesVersion(std::string_view version) const;

  // Whether the reference can bind to a definition here. `hash` is the TextHash of its name.
  bool Satisfies(const Symbol& reference, Libc libc) const {
    return Satisfies(reference, TextHash()(reference.name), libc);
  }
  bool Satisfies(const Symbol& reference, size_t hash, Libc libc) const {
    if (reference.name.starts_with('#') && HasOrdinal(reference.name)) return true;
    return (stored_ != nullptr || first_.contains(hash)) &&
           DefinitionsSatisfy(reference, hash, libc);
  }

  // A copy that holds its own tables, so that the file can go.
  StatusOr<std::shared_ptr<const ObjectFile>> WithoutFile() const;

  // As an index has it. The first call reads the file again.
  TableHash ComputeTableHash() const;

 private:
  static constexpr uint32_t kEnd = UINT32_MAX;

  using Attributes = absl::InlinedVector<SymbolAttributes, 2>;

  bool HasOrdinal(std::string_view name) const;  // As in "#5".
  Attributes DefinitionsOf(std::string_view name, size_t hash) const;
  bool DefinitionsSatisfy(const Symbol& reference, size_t hash, Libc libc) const;

  State state_ = State::kSound;
  Refusal refusal_;
  std::shared_ptr<const MappedFile> bytes_;
  Binary binary_;
  mutable std::optional<TableHash> table_hash_;
  const StoredExports* stored_ = nullptr;        // If it has those, the next two are empty.
  absl::flat_hash_map<size_t, uint32_t> first_;  // By hash: the start of a chain in `next_`.
  std::vector<uint32_t> next_;
};

constexpr auto Spellings(ObjectFile::State) {
  return Spelled("sound", "unreadable", "other-architecture", "wrong-class", "too-short", "not-elf",
                 "no-dynamic-section", "damaged");
}

}  // namespace symdb
