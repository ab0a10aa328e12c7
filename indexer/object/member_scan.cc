#include "indexer/object/member_scan.h"

#include <llvm/Object/ELF.h>

#include <algorithm>
#include <utility>

#include "core/abi/library_name.h"
#include "core/base/lfs_pointer.h"
#include "core/base/text.h"
#include "indexer/object/elf.h"
#include "indexer/object/mach_o.h"
#include "indexer/object/pe.h"
#include "indexer/object/static_archive.h"
#include "judge/abi/numpy.h"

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

MemberScan ScanByFormat(StreamReader& reader, uint64_t size, const std::vector<ByteRange>& extra) {
  const std::string_view head = reader.Peek(kFormatBytes);
  if (IsElf(head)) return ScanElfStream(reader, size, extra);
  if (IsStaticArchive(head)) return ScanStaticArchive(reader, size);
  if (head.size() < kFormatBytes) return {};
  if (IsMachO(head)) return ScanMachO(reader, size);
  return MayBePe(head) ? ScanPe(reader, size, extra) : MemberScan();
}

// Searching every library for NumPy's marks would slow indexing, and its exports come too late.
bool IsNamedLikeModule(std::string_view path) {
  const std::string_view name = BaseName(path);
  if (!name.ends_with(".so")) return name.ends_with(".pyd");
  return !name.starts_with("lib") || std::ranges::count(name, '.') > 1 || Contains(name, "python");
}

// `search` is called only for a binary that may use NumPy.
void AddNumpyFacts(MemberScan& scan, const std::function<NumpyBuild()>& search) {
  for (Binary& binary : scan.binaries) {
    binary.numpy = MayUseNumpy(binary) ? search() : NumpyBuild{NumpyBuild::Headers::kNone};
  }
}

// Code and debug information can be nine tenths of a file, and hold no text that a module uses.
std::string_view DataOf(std::string_view file) {
  auto elf = llvm::object::ELF64LEFile::create(file);
  if (llvm::errorToBool(elf.takeError())) return file;
  auto sections = elf->sections();
  if (llvm::errorToBool(sections.takeError())) return file;
  uint64_t begin = file.size();
  uint64_t end = 0;
  for (const auto& section : *sections) {
    const uint64_t flags = section.sh_flags & (llvm::ELF::SHF_ALLOC | llvm::ELF::SHF_EXECINSTR);
    if (section.sh_type != llvm::ELF::SHT_PROGBITS || flags != llvm::ELF::SHF_ALLOC) continue;
    begin = std::min<uint64_t>(begin, section.sh_offset);
    end = std::max<uint64_t>(end, section.sh_offset + section.sh_size);
  }
  return begin < end ? file.substr(begin, end - begin) : file;
}

}  // namespace

MemberScan ScanMember(StreamReader& reader, std::string_view path, uint64_t size,
                      const std::vector<ByteRange>& extra) {
  if (NamedLikeSharedLibrary(path) && IsLfsPointer(reader.Peek(kFormatBytes)))
    return {.problem = Damaged("it is a Git LFS pointer")};
  const bool watched = IsNamedLikeModule(path) || !extra.empty();
  NumpyMarks marks;
  if (watched) reader.Watch([&marks](std::string_view piece) { marks.Read(piece); });
  MemberScan scan = ScanByFormat(reader, size, extra);
  AddNumpyFacts(scan,
                [&] { return watched && reader.Drain().ok() ? marks.Result() : NumpyBuild(); });
  reader.Watch(nullptr);
  // It is worth the search after all, in one more pass.
  if (!watched && std::ranges::any_of(scan.binaries, MayUseNumpy)) scan.missing = {{0, 1}};
  return scan;
}

MemberScan ScanPartsOfElf(Image& image) {
  MemberScan scan = ScanElfImage(image);
  AddNumpyFacts(scan, [] { return NumpyBuild(); });
  return scan;
}

MemberScan ScanBytes(std::string_view bytes, Purpose purpose) {
  MemberScan scan;
  if (IsElf(bytes)) {
    Image image(bytes);
    scan = ScanElfImage(image, purpose);
  } else {
    const auto scan_keeping = [bytes](const std::vector<ByteRange>& extra) {
      MemoryStream stream(bytes);
      StreamReader reader(stream);
      return ScanByFormat(reader, bytes.size(), extra);
    };
    scan = scan_keeping({});
    // Its tables lie where the reader did not expect them.
    if (!scan.missing.empty()) scan = scan_keeping({{0, bytes.size()}});
  }
  AddNumpyFacts(scan, [bytes] { return NumpyMarks::Of(IsElf(bytes) ? DataOf(bytes) : bytes); });
  return scan;
}

}  // namespace symdb
