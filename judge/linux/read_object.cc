#include "judge/linux/read_object.h"

#include "core/base/lfs_pointer.h"
#include "indexer/object/elf.h"
#include "indexer/object/member_scan.h"

namespace symdb {
namespace {

using Reason = Refusal::Reason;

Reason WhatItIsInstead(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, 1024);
  if (head.empty()) return Reason::kEmpty;
  if (IsLfsPointer(head)) return Reason::kLfsPointer;
  if (head.starts_with("\xcf\xfa\xed\xfe") || head.starts_with("\xca\xfe\xba\xbe"))
    return Reason::kMacosBinary;
  if (head.starts_with("MZ")) return Reason::kWindowsBinary;
  if (head.starts_with("!<arch>")) return Reason::kStaticArchive;
  if (Contains(head, "GROUP") || Contains(head, "INPUT")) return Reason::kLinkerScript;
  if (Words(head).size() == 1 && Contains(head, ".so")) return Reason::kLinkAsText;
  return IsElf(head) ? Reason::kCutShort : Reason::kNotElf;
}

}  // namespace

std::shared_ptr<const ObjectFile> ReadElfObject(std::shared_ptr<const MappedFile> file) {
  using State = ObjectFile::State;
  const auto refused = [](State state, Reason reason, std::string damage = "") {
    return std::make_shared<const ObjectFile>(
        state, Refusal{.reason = reason, .quoted = std::move(damage)});
  };
  const std::string_view bytes = file->bytes();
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
  return std::make_shared<const ObjectFile>(std::move(scan.binaries[0]), std::move(file));
}

}  // namespace symdb
