#include "judge/loader/read_object.h"

#include <algorithm>

#include "core/base/lfs_pointer.h"
#include "indexer/object/member_scan.h"

namespace symdb {

std::shared_ptr<const ObjectFile> ReadObjectFor(Platform platform, std::string_view bytes) {
  using State = ObjectFile::State;
  using Reason = Refusal::Reason;
  const auto refused = [](State state, Refusal refusal) {
    return std::make_shared<const ObjectFile>(state, std::move(refusal));
  };
  if (bytes.empty()) return refused(State::kTooShort, {Reason::kEmpty});
  if (IsLfsPointer(bytes)) return refused(State::kNotElf, {Reason::kLfsPointer});

  MemberScan scan = ScanBytes(bytes);
  if (!scan.problem.ok())
    return refused(State::kDamaged, {.reason = Reason::kDamaged, .quoted = Message(scan.problem)});
  // A universal file has several.
  auto binary = std::ranges::find(scan.binaries, platform, &Binary::platform);
  if (binary == scan.binaries.end()) binary = scan.binaries.begin();
  if (binary == scan.binaries.end()) {
    return scan.skipped == SkipReason::kOtherArch ? refused(State::kOtherArch, {Reason::kOtherArch})
                                                  : refused(State::kNotElf, {Reason::kNoLibrary});
  }
  if (binary->platform.os != platform.os) return refused(State::kNotElf, {Reason::kOtherSystem});
  if (binary->kind == BinaryKind::kStatic) return refused(State::kNotElf, {Reason::kStaticArchive});
  return std::make_shared<const ObjectFile>(std::move(*binary));
}

}  // namespace symdb
