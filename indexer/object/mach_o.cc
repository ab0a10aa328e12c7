#include "indexer/object/mach_o.h"

#include <llvm/BinaryFormat/MachO.h>
#include <llvm/Support/Endian.h>

#include <algorithm>

#include "core/limits.h"
#include "indexer/object/mach_o_tables.h"

namespace symdb {
namespace {

namespace macho = llvm::MachO;

// Java classes share the universal magic, but have a version of 45 or more where it has its count.
constexpr uint32_t kMostSlices = 44;

uint32_t Big32(std::string_view bytes, size_t at) {
  return llvm::support::endian::byte_swap(StructAt<uint32_t>(bytes, at), llvm::endianness::big);
}

class Slice {
 public:
  // `reader` stands at its start.
  Slice(StreamReader& reader, uint64_t size)
      : reader_(reader), start_(reader.position()), size_(size) {}

  Status Read(MemberScan& scan) {
    const auto header =
        StructAt<macho::mach_header_64>(reader_.Peek(sizeof(macho::mach_header_64)), 0);
    const bool known_cpu =
        header.cputype == macho::CPU_TYPE_X86_64 || header.cputype == macho::CPU_TYPE_ARM64;
    const bool loadable = header.filetype == macho::MH_DYLIB ||
                          header.filetype == macho::MH_BUNDLE ||
                          header.filetype == macho::MH_EXECUTE;
    if (header.magic != macho::MH_MAGIC_64 || !known_cpu || !loadable) {
      scan.skipped = reader_.Peek(7) == "!<arch>"                      ? SkipReason::kOtherFormat
                     : header.magic == macho::MH_MAGIC_64 && known_cpu ? SkipReason::kNotLoadable
                                                                       : SkipReason::kOtherArch;
      return OkStatus();
    }
    binary_.platform = {Os::kMacos,
                        header.cputype == macho::CPU_TYPE_ARM64 ? Arch::kArm : Arch::kX86};
    binary_.kind =
        header.filetype == macho::MH_EXECUTE ? BinaryKind::kExecutable : BinaryKind::kShared;
    // Of two variants for one processor, such as x86_64 and x86_64h, the first stands for both.
    if (std::ranges::count(scan.binaries, binary_.platform, &Binary::platform) > 0)
      return OkStatus();
    if (header.sizeofcmds > limits::kLinkNameBytes)
      return OverLimit("its load commands pass the limit of ", Grouped(limits::kLinkNameBytes),
                       " bytes");
    std::string commands(header.sizeofcmds, '\0');
    if (!reader_.SkipTo(start_ + sizeof header) || !reader_.Read(commands.data(), commands.size()))
      return Damaged("it is truncated inside its load commands");
    std::string_view rest = commands;
    for (uint32_t i = 0; i < header.ncmds; ++i) {
      const auto command = StructAt<macho::load_command>(rest, 0);
      if (command.cmdsize < sizeof command || command.cmdsize > rest.size())
        return Damaged("a load command has a wrong size");
      ReadCommand(command.cmd, rest.substr(0, command.cmdsize));
      rest.remove_prefix(command.cmdsize);
    }
    RETURN_IF_ERROR(ReadTables((header.flags & macho::MH_TWOLEVEL) != 0));
    scan.binaries.push_back(std::move(binary_));
    return OkStatus();
  }

 private:
  enum Table : uint8_t { kTrie, kBind, kLazyBind, kFixups, kSymbols, kStrings };

  void ReadCommand(uint32_t kind, std::string_view bytes) {
    const std::string text(
        TextAt(bytes, StructAt<uint32_t>(bytes, 8)));  // Where the command has one.
    const auto data = StructAt<macho::linkedit_data_command>(bytes, 0);
    const auto info = StructAt<macho::dyld_info_command>(bytes, 0);
    const auto symtab = StructAt<macho::symtab_command>(bytes, 0);
    switch (kind) {
      case macho::LC_ID_DYLIB:
        binary_.soname = text;
        break;
      case macho::LC_REEXPORT_DYLIB:
        binary_.filtees.push_back({text});
        [[fallthrough]];
      case macho::LC_LOAD_DYLIB:
      case macho::LC_LOAD_WEAK_DYLIB:
      case macho::LC_LAZY_LOAD_DYLIB:
      case macho::LC_LOAD_UPWARD_DYLIB:
        binary_.needed.push_back(text);
        break;
      case macho::LC_RPATH:
        binary_.rpath ? Append(*binary_.rpath, ':', text) : static_cast<void>(binary_.rpath = text);
        break;
      case macho::LC_UUID:
        binary_.build_id = bytes.substr(8, 16);
        break;
      case macho::LC_SEGMENT_64:
        ReadSegment(bytes);
        break;
      case macho::LC_DYLD_EXPORTS_TRIE:
        tables_[kTrie] = {data.dataoff, data.datasize};
        modern_ = true;
        break;
      case macho::LC_DYLD_CHAINED_FIXUPS:
        tables_[kFixups] = {data.dataoff, data.datasize};
        modern_ = true;
        break;
      case macho::LC_DYLD_INFO:
      case macho::LC_DYLD_INFO_ONLY:
        tables_[kTrie] = {info.export_off, info.export_size};
        tables_[kBind] = {info.bind_off, info.bind_size};
        tables_[kLazyBind] = {info.lazy_bind_off, info.lazy_bind_size};
        modern_ = true;
        break;
      case macho::LC_SYMTAB:
        tables_[kSymbols] = {symtab.symoff, symtab.nsyms * sizeof(macho::nlist_64)};
        tables_[kStrings] = {symtab.stroff, symtab.strsize};
        break;
      default:
        break;
    }
  }

  void ReadSegment(std::string_view bytes) {
    constexpr size_t kMostCodeSections = 64;
    const auto segment = StructAt<macho::segment_command_64>(bytes, 0);
    if (segment.fileoff == 0 && segment.filesize != 0) base_ = segment.vmaddr;
    for (size_t at = sizeof segment;
         at + sizeof(macho::section_64) <= bytes.size() && code_.size() < kMostCodeSections;
         at += sizeof(macho::section_64)) {
      const auto section = StructAt<macho::section_64>(bytes, at);
      if ((section.flags & (macho::S_ATTR_PURE_INSTRUCTIONS | macho::S_ATTR_SOME_INSTRUCTIONS)) !=
          0)
        code_.push_back({section.addr - base_, section.size});
    }
  }

  Status ReadTables(bool two_level) {
    if (modern_) tables_[kSymbols] = tables_[kStrings] = {};
    uint64_t begin = size_;
    uint64_t end = 0;
    for (const ByteRange& table : tables_) {
      if (table.size == 0) continue;
      begin = std::min(begin, table.offset);
      end = std::max(end, table.offset + table.size);
    }
    if (end > size_) return Damaged("it is truncated: a table lies past the end of the file");
    begin = std::min(begin, end);
    if (end - begin > limits::kTableBytes)
      return OverLimit("its tables pass the limit of ", Grouped(limits::kTableBytes), " bytes");
    char* kept = ScratchBuffer(end - begin);
    if (end > 0 && (!reader_.SkipTo(start_ + begin) || !reader_.Read(kept, end - begin)))
      return Damaged("its tables overlap its header, or are cut short");
    const auto bytes = [&](Table table) {
      return tables_[table].size == 0
                 ? std::string_view()
                 : std::string_view(kept + tables_[table].offset - begin, tables_[table].size);
    };
    MachOTables tables(binary_.needed, code_);
    RETURN_IF_ERROR(tables.ReadExportTrie(bytes(kTrie)));
    RETURN_IF_ERROR(tables.ReadBindOpcodes(bytes(kBind), Use::kEager));
    RETURN_IF_ERROR(tables.ReadBindOpcodes(bytes(kLazyBind), Use::kLazy));
    RETURN_IF_ERROR(tables.ReadChainedFixups(bytes(kFixups)));
    RETURN_IF_ERROR(tables.ReadSymbolTable(bytes(kSymbols), bytes(kStrings), two_level));
    ASSIGN_OR_RETURN(SymbolTable table, tables.Finish());
    binary_.Attach(std::move(table));
    return OkStatus();
  }

  StreamReader& reader_;
  const uint64_t start_;
  const uint64_t size_;
  Binary binary_;
  std::array<ByteRange, 6> tables_{};
  std::vector<ByteRange> code_;
  uint64_t base_ = 0;
  bool modern_ = false;  // It has the tables that dyld has used since 2009.
};

Status ReadUniversal(StreamReader& reader, uint64_t size, MemberScan& scan) {
  const std::string head(
      reader.Peek(sizeof(macho::fat_header) + kMostSlices * sizeof(macho::fat_arch_64)));
  const bool wide = Big32(head, 0) == macho::FAT_MAGIC_64;
  std::vector<ByteRange> slices;
  for (uint32_t i = 0; i < Big32(head, 4); ++i) {
    const size_t at = sizeof(macho::fat_header) +
                      i * (wide ? sizeof(macho::fat_arch_64) : sizeof(macho::fat_arch)) + 8;
    const auto number = [&](size_t n) {
      return wide ? uint64_t{Big32(head, at + 8 * n)} << 32 | Big32(head, at + 8 * n + 4)
                  : Big32(head, at + 4 * n);
    };
    slices.push_back({number(0), number(1)});
  }
  std::ranges::sort(slices, {}, &ByteRange::offset);
  for (const ByteRange& slice : slices) {
    if (slice.offset > size || slice.size > size - slice.offset || !reader.SkipTo(slice.offset))
      return Damaged("a slice lies past the end of the file, or within another");
    RETURN_IF_ERROR(Slice(reader, slice.size).Read(scan));
  }
  return OkStatus();
}

}  // namespace

bool IsMachO(std::string_view head) {
  const uint32_t magic = Big32(head, 0);
  if (magic == macho::FAT_MAGIC || magic == macho::FAT_MAGIC_64)
    return Big32(head, 4) <= kMostSlices;
  return magic == macho::MH_CIGAM_64 || magic == macho::MH_CIGAM;
}

MemberScan ScanMachO(StreamReader& reader, uint64_t size) {
  MemberScan scan;
  scan.problem =
      reader.Peek(1) == "\xca" ? ReadUniversal(reader, size, scan) : Slice(reader, size).Read(scan);
  return scan;
}

}  // namespace symdb
