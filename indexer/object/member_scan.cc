#include "indexer/object/member_scan.h"

#include <utility>

#include "indexer/object/elf.h"
#include "indexer/object/static_archive.h"

namespace symdb {
namespace {

constexpr size_t kMagicBytes = 64;

// Mach-O, thin or universal, or PE. Java classes share the universal magic, but follow it with a
// version of 45 or more where a universal binary has its count of slices.
bool IsOtherSystemsBinary(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.size() < kMagicBytes) return false;
  if (head.starts_with("\xcf\xfa\xed\xfe") || head.starts_with("\xce\xfa\xed\xfe")) return true;
  if (head.starts_with("\xca\xfe\xba\xbe\0\0\0"sv)) return static_cast<uint8_t>(head[7]) < 45;
  return head.starts_with("MZ") && head.ends_with("\0\0"sv);
}

class MemoryStream : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : bytes_(bytes) {}
  StatusOr<std::string_view> Next() override { return std::exchange(bytes_, {}); }

 private:
  std::string_view bytes_;
};

}  // namespace

MemberScan ScanMember(StreamReader& reader, uint64_t size, const std::vector<ByteRange>& extra) {
  const std::string_view head = reader.Peek(kMagicBytes);
  if (IsElf(head)) return ScanElfStream(reader, size, extra);
  if (IsStaticArchive(head)) return ScanStaticArchive(reader, size);
  MemberScan scan;
  if (IsOtherSystemsBinary(head)) scan.skipped = SkipReason::kOtherFormat;
  return scan;
}

MemberScan ScanBytes(std::string_view bytes, Purpose purpose) {
  if (IsElf(bytes)) {
    Image image(bytes);
    return ScanElfImage(image, purpose);
  }
  MemoryStream stream(bytes);
  StreamReader reader(stream);
  return ScanMember(reader, bytes.size(), {});
}

}  // namespace symdb
