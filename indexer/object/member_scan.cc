#include "indexer/object/member_scan.h"

#include <utility>

#include "indexer/object/elf.h"
#include "indexer/object/mach_o.h"
#include "indexer/object/pe.h"
#include "indexer/object/static_archive.h"

namespace symdb {
namespace {

constexpr size_t kFormatBytes = 64;

class MemoryStream : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : bytes_(bytes) {}
  StatusOr<std::string_view> Next() override { return std::exchange(bytes_, {}); }

 private:
  std::string_view bytes_;
};

}  // namespace

MemberScan ScanMember(StreamReader& reader, uint64_t size, const std::vector<ByteRange>& extra) {
  const std::string_view head = reader.Peek(kFormatBytes);
  if (IsElf(head)) return ScanElfStream(reader, size, extra);
  if (IsStaticArchive(head)) return ScanStaticArchive(reader, size);
  if (head.size() < kFormatBytes) return {};
  if (IsMachO(head)) return ScanMachO(reader, size);
  return MayBePe(head) ? ScanPe(reader, size, extra) : MemberScan();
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
