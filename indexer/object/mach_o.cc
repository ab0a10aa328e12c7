// LLVM reads and checks the universal header, the load commands and the symbol table. The load
// commands come first in a file and say where the tables are, so the image is filled in two steps.
#include "indexer/object/mach_o.h"

#include <llvm/Object/MachO.h>
#include <llvm/Object/MachOUniversal.h>

#include <algorithm>

#include "core/base/limits.h"
#include "indexer/object/llvm_status.h"
#include "indexer/object/mach_o_tables.h"

namespace symdb {
namespace {

namespace macho = llvm::MachO;
using MachOFile = llvm::object::MachOObjectFile;

// Java classes share the universal magic, but have a version of 45 or more where it has its count.
constexpr uint32_t kMostSlices = 44;

llvm::MemoryBufferRef BufferOf(const Image& image) { return {image.bytes(), ""}; }

std::optional<SkipReason> ReasonToSkip(std::string_view head) {
  const auto header = StructAt<macho::mach_header_64>(head, 0);
  if (head.starts_with("!<arch>")) return SkipReason::kOtherFormat;
  if (header.magic != macho::MH_MAGIC_64 ||
      (header.cputype != macho::CPU_TYPE_X86_64 && header.cputype != macho::CPU_TYPE_ARM64))
    return SkipReason::kOtherArch;
  if (header.filetype != macho::MH_DYLIB && header.filetype != macho::MH_BUNDLE &&
      header.filetype != macho::MH_EXECUTE)
    return SkipReason::kNotLoadable;
  return std::nullopt;
}

// What the load commands say, apart from the fields of the binary's record.
struct MachOLayout {
  uint64_t base_address = 0;
  bool has_dyld_tables = false;  // Those that dyld has used since 2009.
  ByteRange fixups;
};

NeedKind KindOfNeed(uint32_t command) {
  switch (command) {
    case macho::LC_LOAD_WEAK_DYLIB:
      return NeedKind::kWeak;
    case macho::LC_LAZY_LOAD_DYLIB:
      return NeedKind::kDelayed;
    case macho::LC_REEXPORT_DYLIB:
      return NeedKind::kReexported;
    case macho::LC_LOAD_UPWARD_DYLIB:
      return NeedKind::kUpward;
    default:
      return NeedKind::kPlain;
  }
}

void ReadBuildVersion(const MachOFile& file, const MachOFile::LoadCommandInfo& command,
                      Binary& binary) {
  const macho::build_version_command version = file.getBuildVersionLoadCommand(command);
  if (version.platform != macho::PLATFORM_MACOS) return;
  binary.minimum_os = MachOFile::getVersionString(version.minos);
  binary.sdk_version = MachOFile::getVersionString(version.sdk);
  // LLVM keeps the tools of only the last such command, and a file may have two.
  const std::string_view bytes(command.Ptr, command.C.cmdsize);
  using Tool = macho::build_tool_version;
  for (size_t at = sizeof version; at + sizeof(Tool) <= bytes.size(); at += sizeof(Tool)) {
    const auto tool = StructAt<Tool>(bytes, at);
    if (tool.tool == macho::TOOL_LD || tool.tool == macho::TOOL_LLD)
      binary.linker_version = MachOFile::getVersionString(tool.version);
  }
}

MachOLayout ReadLoadCommands(const MachOFile& file, Binary& binary) {
  MachOLayout layout;

  for (const MachOFile::LoadCommandInfo& command : file.load_commands()) {
    const std::string_view bytes(command.Ptr, command.C.cmdsize);
    const auto library = [&] {
      return std::string(TextAt(bytes, file.getDylibIDLoadCommand(command).dylib.name));
    };
    switch (command.C.cmd) {
      case macho::LC_ID_DYLIB:
        binary.soname = library();
        break;
      case macho::LC_REEXPORT_DYLIB:
        binary.filtees.push_back({library()});
        [[fallthrough]];
      case macho::LC_LOAD_DYLIB:
      case macho::LC_LOAD_WEAK_DYLIB:
      case macho::LC_LAZY_LOAD_DYLIB:
      case macho::LC_LOAD_UPWARD_DYLIB:
        binary.needed.push_back(library());
        binary.need_kinds.push_back(KindOfNeed(command.C.cmd));
        break;
      case macho::LC_BUILD_VERSION:
        ReadBuildVersion(file, command, binary);
        break;
      case macho::LC_VERSION_MIN_MACOSX:
        binary.minimum_os =
            MachOFile::getVersionString(file.getVersionMinLoadCommand(command).version);
        binary.sdk_version =
            MachOFile::getVersionString(file.getVersionMinLoadCommand(command).sdk);
        break;
      case macho::LC_RPATH:
        binary.rpath = Cat(binary.rpath ? *binary.rpath + ':' : "",
                           TextAt(bytes, file.getRpathCommand(command).path));
        break;
      case macho::LC_SEGMENT_64: {
        const macho::segment_command_64 segment = file.getSegment64LoadCommand(command);
        if (segment.fileoff == 0 && segment.filesize != 0) layout.base_address = segment.vmaddr;
        break;
      }
      case macho::LC_DYLD_CHAINED_FIXUPS: {
        const macho::linkedit_data_command data = file.getLinkeditDataLoadCommand(command);
        layout.fixups = {data.dataoff, data.datasize};
        [[fallthrough]];
      }
      case macho::LC_DYLD_EXPORTS_TRIE:
      case macho::LC_DYLD_INFO:
      case macho::LC_DYLD_INFO_ONLY:
        layout.has_dyld_tables = true;
        break;
      default:
        break;
    }
  }
  binary.build_id = llvm::toStringRef(file.getUuid()).str();
  return layout;
}

// By offset from the header, as the export trie gives addresses.
std::vector<ByteRange> CodeRanges(const MachOFile& file, uint64_t base_address) {
  constexpr size_t kMostCodeSections = 64;
  constexpr uint32_t kCode = macho::S_ATTR_PURE_INSTRUCTIONS | macho::S_ATTR_SOME_INSTRUCTIONS;
  std::vector<ByteRange> code;
  for (const llvm::object::SectionRef& each : file.sections()) {
    const macho::section_64 section = file.getSection64(each.getRawDataRefImpl());
    if ((section.flags & kCode) != 0 && code.size() < kMostCodeSections)
      code.push_back({section.addr - base_address, section.size});
  }
  return code;
}

Status ReadDyldTables(const MachOFile& file, ByteRange fixups, StreamReader& reader, Image& image,
                      MachOTables& tables) {
  const std::string_view trie =
      llvm::toStringRef(file.getDyldExportsTrie().empty() ? file.getDyldInfoExportsTrie()
                                                          : file.getDyldExportsTrie());
  const std::string_view eager = llvm::toStringRef(file.getDyldInfoBindOpcodes());
  const std::string_view lazy = llvm::toStringRef(file.getDyldInfoLazyBindOpcodes());
  std::vector<ByteRange> ranges = {fixups};
  for (const std::string_view table : {trie, eager, lazy})
    ranges.push_back({image.OffsetOf(table.data()), table.size()});
  RETURN_IF_ERROR(image.Keep(reader, std::move(ranges)));

  RETURN_IF_ERROR(tables.ReadExportTrie(trie));
  RETURN_IF_ERROR(tables.ReadBindOpcodes(eager, Use::kEager));
  RETURN_IF_ERROR(tables.ReadBindOpcodes(lazy, Use::kLazy));
  ASSIGN_OR_RETURN(const std::string_view bytes,
                   image.Get(fixups.offset, fixups.size, "the table of chained fixups"));
  return tables.ReadChainedFixups(bytes);
}

// For a file that is too old to have dyld's tables.
Status ReadSymbolTable(const MachOFile& file, StreamReader& reader, Image& image,
                       MachOTables& tables) {
  const macho::symtab_command table = file.getSymtabLoadCommand();
  RETURN_IF_ERROR(image.Keep(reader, {{table.symoff, table.nsyms * sizeof(macho::nlist_64)},
                                      {table.stroff, table.strsize}}));
  const bool two_level = (file.getHeader().flags & macho::MH_TWOLEVEL) != 0;
  for (const llvm::object::SymbolRef& symbol : file.symbols()) {
    const macho::nlist_64 entry = file.getSymbol64TableEntry(symbol.getRawDataRefImpl());
    if ((entry.n_type & (macho::N_STAB | macho::N_PEXT | macho::N_EXT)) != macho::N_EXT) continue;
    // SymbolRef::getName does not keep to the string table.
    const std::string_view name = TextAt(file.getStringTableData(), entry.n_strx);
    if ((entry.n_type & macho::N_TYPE) != macho::N_UNDF) {
      RETURN_IF_ERROR(tables.Export(name, (entry.n_desc & macho::N_WEAK_DEF) != 0));
      continue;
    }
    int ordinal = macho::GET_LIBRARY_ORDINAL(entry.n_desc);
    if (!two_level || ordinal >= macho::DYNAMIC_LOOKUP_ORDINAL)
      ordinal = macho::BIND_SPECIAL_DYLIB_FLAT_LOOKUP;
    RETURN_IF_ERROR(
        tables.Import(name, ordinal, (entry.n_desc & macho::N_WEAK_REF) != 0, Use::kEager));
  }
  return OkStatus();
}

// LLVM refuses a file for a flaw in any load command that it knows, such as that of the function
// starts. So those that do not bear on linking get a number that it passes over.
void HideUnusedCommands(std::string& head) {
  constexpr uint32_t kUnknownCommand = 0x7fff;
  constexpr uint32_t kUnused[] = {macho::LC_FUNCTION_STARTS,
                                  macho::LC_DATA_IN_CODE,
                                  macho::LC_CODE_SIGNATURE,
                                  macho::LC_DYLIB_CODE_SIGN_DRS,
                                  macho::LC_SEGMENT_SPLIT_INFO,
                                  macho::LC_LINKER_OPTIMIZATION_HINT,
                                  macho::LC_DYSYMTAB,
                                  macho::LC_SOURCE_VERSION,
                                  macho::LC_NOTE,
                                  macho::LC_TWOLEVEL_HINTS};
  for (uint64_t at = sizeof(macho::mach_header_64);
       at + sizeof(macho::load_command) <= head.size();) {
    const auto command = StructAt<macho::load_command>(head, at);
    if (std::ranges::count(kUnused, command.cmd) > 0)
      llvm::support::endian::write32le(&head[at], kUnknownCommand);
    at += std::max<uint64_t>(command.cmdsize, sizeof command);
  }
}

// `reader` stands at the slice's start.
Status ReadSlice(StreamReader& reader, uint64_t size, MemberScan& scan) {
  const std::string_view start = reader.Peek(sizeof(macho::mach_header_64));
  if (const std::optional<SkipReason> reason = ReasonToSkip(start)) {
    scan.skipped = reason;
    return OkStatus();
  }
  const auto header = StructAt<macho::mach_header_64>(start, 0);
  Binary binary;
  binary.platform = {Os::kMacos, header.cputype == macho::CPU_TYPE_ARM64 ? Arch::kArm : Arch::kX86};
  if (header.filetype == macho::MH_EXECUTE) binary.kind = BinaryKind::kExecutable;
  // Of two variants for one processor, such as x86_64 and x86_64h, the first stands for both.
  if (std::ranges::count(scan.binaries, binary.platform, &Binary::platform) > 0) return OkStatus();
  if (header.sizeofcmds > limits::kLoadCommandBytes) {
    return OverLimit("its load commands pass the limit of ", Grouped(limits::kLoadCommandBytes),
                     " bytes");
  }

  std::string head(reader.Peek(std::min(size, sizeof header + header.sizeofcmds)));
  HideUnusedCommands(head);
  ASSIGN_OR_RETURN(Image image, Image::Sparse(size, head));
  reader.Read(nullptr, head.size());
  ASSIGN_OR_RETURN(const std::unique_ptr<MachOFile> file,
                   ToStatus(MachOFile::create(BufferOf(image), /*IsLittleEndian=*/true,
                                              /*Is64Bits=*/true)));
  // LLVM would read a 32-bit segment's sections as 64-bit ones, and abort at the end of the file.
  const auto is_narrow = [](const auto& command) { return command.C.cmd == macho::LC_SEGMENT; };
  if (llvm::any_of(file->load_commands(), is_narrow)) return Damaged("it has a 32-bit segment");

  const MachOLayout layout = ReadLoadCommands(*file, binary);
  const std::vector<ByteRange> code = CodeRanges(*file, layout.base_address);
  MachOTables tables(binary.needed, code);
  RETURN_IF_ERROR(layout.has_dyld_tables
                      ? ReadDyldTables(*file, layout.fixups, reader, image, tables)
                      : ReadSymbolTable(*file, reader, image, tables));
  ASSIGN_OR_RETURN(SymbolTable table, tables.Finish());
  binary.Attach(std::move(table));
  scan.binaries.push_back(std::move(binary));
  return OkStatus();
}

// In the order of the file.
StatusOr<std::vector<ByteRange>> FindSlices(StreamReader& reader, uint64_t size) {
  constexpr size_t kHead = sizeof(macho::fat_header) + kMostSlices * sizeof(macho::fat_arch_64);
  ASSIGN_OR_RETURN(const Image image, Image::Sparse(size, reader.Peek(kHead)));
  ASSIGN_OR_RETURN(const auto file,
                   ToStatus(llvm::object::MachOUniversalBinary::create(BufferOf(image))));
  std::vector<ByteRange> slices;
  for (const auto& slice : file->objects()) slices.push_back({slice.getOffset(), slice.getSize()});
  std::ranges::sort(slices, {}, &ByteRange::offset);
  return slices;
}

Status ReadUniversal(StreamReader& reader, uint64_t size, MemberScan& scan) {
  ASSIGN_OR_RETURN(const std::vector<ByteRange> slices, FindSlices(reader, size));
  for (const ByteRange& slice : slices) {
    if (!reader.SkipTo(slice.offset))
      return Damaged("a slice lies past the end of the file, or within another");
    RETURN_IF_ERROR(ReadSlice(reader, slice.size, scan));
  }
  return OkStatus();
}

}  // namespace

bool IsMachO(std::string_view head) {
  const uint32_t magic = llvm::support::endian::read32be(head.data());
  if (magic == macho::FAT_MAGIC || magic == macho::FAT_MAGIC_64) {
    const uint32_t slices = llvm::support::endian::read32be(head.data() + sizeof magic);
    return slices > 0 && slices <= kMostSlices;
  }
  return magic == macho::MH_CIGAM_64 || magic == macho::MH_CIGAM;
}

MemberScan ScanMachO(StreamReader& reader, uint64_t size) {
  MemberScan scan;
  const bool universal = reader.Peek(1) == "\xca";
  scan.problem = universal ? ReadUniversal(reader, size, scan) : ReadSlice(reader, size, scan);
  return scan;
}

}  // namespace symdb
