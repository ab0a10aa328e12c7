// A file as the dynamic loader sees it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/binary.h"
#include "core/file.h"
#include "core/text.h"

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
  ObjectFile(State state, std::string problem) : state_(state), problem_(std::move(problem)) {}

  static std::shared_ptr<const ObjectFile> Read(const std::string& disk_path);

  State state() const { return state_; }
  bool sound() const { return state_ == State::kSound; }
  const std::string& problem() const { return problem_; }  // What the file is instead.
  const Binary& binary() const { return binary_; }

  std::span<const Symbol> exports() const {
    return sound() ? binary_.table->symbols(Side::kExport) : std::span<const Symbol>();
  }
  bool Exports(std::string_view name) const;
  bool DefinesVersion(std::string_view version) const;

  // Whether `wanted` accepts one of the definitions of a name with this TextHash.
  template <class Wanted>
  bool AnyDefinition(std::string_view name, size_t hash, Wanted wanted) const {
    const auto first = first_.find(hash);
    if (first == first_.end()) return false;
    for (uint32_t i = first->second; i != kEnd; i = next_[i]) {
      if (exports()[i].name == name && wanted(exports()[i].attributes)) return true;
    }
    return false;
  }

  // As an index has it. This reads the file again.
  TableHash ComputeTableHash() const;

 private:
  static constexpr uint32_t kEnd = UINT32_MAX;

  State state_ = State::kSound;
  std::string problem_;
  std::shared_ptr<const MappedFile> bytes_;
  Binary binary_;
  absl::flat_hash_map<size_t, uint32_t> first_;  // By hash: the start of a chain in `next_`.
  std::vector<uint32_t> next_;
};

constexpr auto Spellings(ObjectFile::State) {
  return Spelled("sound", "unreadable", "other-architecture", "wrong-class", "too-short", "not-elf",
                 "no-dynamic-section", "damaged");
}

}  // namespace symdb
