// An ELF file's header and segments: what it is, and which of its bytes are worth keeping.
#include "indexer/object/elf.h"

#include <algorithm>

#include "core/base/limits.h"
#include "indexer/object/elf_dynamic.h"
#include "indexer/object/elf_types.h"

namespace symdb {
namespace {

constexpr uint64_t kHeadBytes = 8192;  // Holds the program headers, unless they were moved.

StatusOr<std::span<const Elf::Phdr>> ProgramHeaders(Image& image, const ElfFile& file) {
  const Elf::Ehdr& header = file.getHeader();
  if (header.e_phnum > limits::kSegments)
    return OverLimit("it has more than the limit of ", Grouped(limits::kSegments), " segments");
  RETURN_IF_ERROR(
      image.Get(header.e_phoff, header.e_phnum * sizeof(Elf::Phdr), "the program header table")
          .status());
  ASSIGN_OR_RETURN(const Elf::PhdrRange table, ToStatus(file.program_headers()));
  return std::span(table.data(), table.size());
}

// Linkers put the tables at the start of the first segment. patchelf and LIEF move them to new
// segments after the writable one. The code and constants in between are never needed.
std::vector<ByteRange> LikelyRanges(std::span<const Elf::Phdr> segments) {
  constexpr uint64_t kSegmentStart = 64 * limits::kMiB;
  constexpr uint64_t kSmall = limits::kMiB;
  uint64_t budget = 3 * kSegmentStart;
  bool first = true;
  bool past_writable = false;
  std::vector<ByteRange> ranges;
  for (const Elf::Phdr& segment : segments) {
    uint64_t keep = 0;
    if (segment.p_type == elf::PT_LOAD) {
      past_writable = past_writable || (segment.p_flags & elf::PF_W) != 0;
      keep = std::exchange(first, false) || past_writable ? kSegmentStart : kSmall;
    } else if (segment.p_type == elf::PT_DYNAMIC || segment.p_type == elf::PT_NOTE ||
               segment.p_type == elf::PT_INTERP) {
      keep = kSmall;
    }
    keep = std::min({keep, uint64_t{segment.p_filesz}, budget});
    budget -= keep;
    ranges.push_back({segment.p_offset, keep});
  }
  return ranges;
}

// The ranges to keep of a file of which `image` has the head.
std::vector<ByteRange> RangesToKeep(Image& image) {
  const StatusOr<ElfTarget> target = ReadElfTarget(image.bytes());
  if (!target.ok() || !std::holds_alternative<Arch>(*target)) return {};
  const StatusOr<ElfFile> file = ToStatus(ElfFile::create(image.bytes()));
  if (!file.ok()) return {};
  const StatusOr<std::span<const Elf::Phdr>> segments = ProgramHeaders(image, *file);
  if (segments.ok()) return LikelyRanges(*segments);
  // Program headers that were moved to the end have the moved tables after them.
  constexpr uint64_t kGuess = 64 * limits::kMiB;
  return {{0, kGuess}, {file->getHeader().e_phoff, kGuess}};
}

// Empty if there is none. A damaged note is no reason to drop a library: the loader ignores it too.
std::string BuildId(const ElfFile& file, Elf::Phdr segment) {
  constexpr uint64_t kLongestId = 256;
  const uint64_t alignment = segment.p_align == 8 ? 8 : 4;
  // GNU ld does not pad the last note, and LLVM would take that for an overflow.
  segment.p_filesz = llvm::alignTo(segment.p_filesz, alignment);
  std::string id;
  llvm::Error error = llvm::Error::success();
  for (const Elf::Note& note : file.notes(segment, error)) {
    const llvm::StringRef content = note.getDescAsStringRef(alignment);
    if (id.empty() && note.getType() == elf::NT_GNU_BUILD_ID && note.getName() == "GNU" &&
        content.size() <= kLongestId)
      id = content.str();
  }
  llvm::consumeError(std::move(error));
  return id;
}

Status ReadSegments(Image& image, const ElfFile& file, std::span<const Elf::Phdr> segments,
                    Binary& binary) {
  // Without PT_GNU_STACK, x86_64 gets an executable stack and aarch64 does not.
  bool executable_stack = binary.platform.arch == Arch::kX86;
  for (const Elf::Phdr& segment : segments) {
    const uint64_t size = segment.p_filesz;
    const bool inside = segment.p_offset <= image.size() && size <= image.size() - segment.p_offset;
    if (segment.p_type == elf::PT_LOAD && size != 0 && !inside) {
      return Damaged("it is truncated: a segment lies past the end of the file");
    }
    if (segment.p_type == elf::PT_GNU_STACK) executable_stack = (segment.p_flags & elf::PF_X) != 0;
    if (segment.p_type == elf::PT_INTERP && size <= limits::kMemberPathBytes) {
      ASSIGN_OR_RETURN(const auto text,
                       image.Get(segment.p_offset, size, "the interpreter's path"));
      binary.interpreter = text.substr(0, text.find('\0'));
    }
    if (segment.p_type == elf::PT_NOTE && inside && size <= kHeadBytes && binary.build_id.empty()) {
      RETURN_IF_ERROR(image.Get(segment.p_offset, size, "a note").status());
      binary.build_id = BuildId(file, segment);
    }
  }
  if (executable_stack) binary.Set(BinaryFlag::kExecutableStack);
  return OkStatus();
}

Status ReadElf(Image& image, Purpose purpose, MemberScan& scan) {
  ASSIGN_OR_RETURN(const std::string_view head,
                   image.Get(0, std::min<uint64_t>(image.size(), sizeof(Elf::Ehdr)), "the header"));
  ASSIGN_OR_RETURN(const ElfTarget target, ReadElfTarget(head));
  if (const auto* reason = std::get_if<SkipReason>(&target)) {
    scan.skipped = *reason;
    return OkStatus();
  }
  ASSIGN_OR_RETURN(const ElfFile file, ToStatus(ElfFile::create(image.bytes())));
  const Elf::Ehdr& header = file.getHeader();
  if (header.e_type != elf::ET_DYN && header.e_type != elf::ET_EXEC) {
    scan.skipped = SkipReason::kNotLoadable;
    return OkStatus();
  }
  ASSIGN_OR_RETURN(const std::span<const Elf::Phdr> segments, ProgramHeaders(image, file));
  const auto dynamic = std::find_if(segments.begin(), segments.end(), [](const Elf::Phdr& segment) {
    return segment.p_type == elf::PT_DYNAMIC;
  });
  if (dynamic != segments.end() && dynamic->p_filesz == 0) {  // A separate debug file.
    scan.skipped = SkipReason::kNotLoadable;
    return OkStatus();
  }

  Binary binary;
  binary.platform = {Os::kLinux, std::get<Arch>(target)};
  binary.kind = header.e_type == elf::ET_EXEC ? BinaryKind::kExecutable : BinaryKind::kShared;
  RETURN_IF_ERROR(ReadSegments(image, file, segments, binary));
  if (dynamic != segments.end()) {
    RETURN_IF_ERROR(ReadElfDynamic(image, file, segments, *dynamic, purpose, binary));
  } else if (binary.kind == BinaryKind::kExecutable) {
    binary.Attach({});
  } else {
    return Damaged("it is a shared object without a dynamic table");
  }
  scan.binaries.push_back(std::move(binary));
  return OkStatus();
}

}  // namespace

StatusOr<ElfTarget> ReadElfTarget(std::string_view head) {
  constexpr size_t kMachineEnd = 20;
  if (head.size() < kMachineEnd) return Damaged("it is truncated inside its ELF header");
  const auto byte = [head](size_t at) { return static_cast<uint8_t>(head[at]); };
  const uint8_t width = byte(elf::EI_CLASS);
  const uint8_t order = byte(elf::EI_DATA);
  if ((width != elf::ELFCLASS32 && width != elf::ELFCLASS64) ||
      (order != elf::ELFDATA2LSB && order != elf::ELFDATA2MSB)) {
    return Damaged("its ELF header has an unknown class or byte order");
  }
  const int machine = byte(kMachineEnd - 2) | byte(kMachineEnd - 1) << 8;
  constexpr int kIntelGraphics = 205;
  if (order != elf::ELFDATA2LSB) return ElfTarget(SkipReason::kOtherArch);
  if (machine == elf::EM_CUDA || machine == elf::EM_AMDGPU || machine == kIntelGraphics) {
    return ElfTarget(SkipReason::kGpuCode);
  }
  if (width != elf::ELFCLASS64 || (machine != elf::EM_X86_64 && machine != elf::EM_AARCH64)) {
    return ElfTarget(SkipReason::kOtherArch);
  }
  if (byte(elf::EI_OSABI) != elf::ELFOSABI_NONE && byte(elf::EI_OSABI) != elf::ELFOSABI_GNU) {
    return ElfTarget(SkipReason::kOtherFormat);
  }
  if (head.size() < sizeof(Elf::Ehdr)) return Damaged("it is truncated inside its ELF header");
  return ElfTarget(machine == elf::EM_X86_64 ? Arch::kX86 : Arch::kArm);
}

MemberScan ScanElfImage(Image& image, Purpose purpose) {
  MemberScan scan;
  scan.problem = ReadElf(image, purpose, scan);
  if (!scan.problem.ok()) scan.missing = image.missing();
  return scan;
}

MemberScan ScanElfStream(StreamReader& reader, uint64_t size, const std::vector<ByteRange>& extra) {
  const std::string_view head = reader.Peek(std::min(size, kHeadBytes));
  StatusOr<Image> image = Image::Sparse(size, head);
  if (!image.ok()) return {.problem = image.status()};
  reader.SkipTo(head.size());
  std::vector<ByteRange> ranges = RangesToKeep(*image);
  ranges.insert(ranges.end(), extra.begin(), extra.end());
  if (Status kept = image->Keep(reader, std::move(ranges)); !kept.ok()) return {.problem = kept};
  return ScanElfImage(*image);
}

}  // namespace symdb
