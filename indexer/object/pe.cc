// LLVM's COFFObjectFile reads the headers, maps addresses to the file and decodes the imports. It
// trusts the addresses that it follows, and aborts on some, so each passes through From first. That
// also tells the image which sections it lacks.
#include "indexer/object/pe.h"

#include <llvm/Object/COFF.h>

#include <algorithm>

#include "core/base/bytes.h"
#include "core/base/limits.h"
#include "indexer/object/llvm_status.h"

namespace symdb {
namespace {

namespace coff = llvm::COFF;
namespace object = llvm::object;

constexpr coff::DataDirectoryIndex kUsedDirectories[] = {
    coff::EXPORT_TABLE, coff::RESOURCE_TABLE, coff::IMPORT_TABLE, coff::DELAY_IMPORT_DESCRIPTOR};

class PeReader {
 public:
  PeReader(const object::COFFObjectFile& file, Image& image) : file_(file), image_(image) {
    for (const object::SectionRef& section : file.sections())
      sections_.push_back(file.getCOFFSection(section));
  }

  // The sections that hold a directory, and small ones, such as tools add for renamed DLLs.
  std::vector<ByteRange> LikelyRanges() const {
    std::vector<ByteRange> ranges;
    for (const object::coff_section* section : sections_) {
      const auto holds = [&](coff::DataDirectoryIndex index) {
        return SectionAt(Directory(index).offset) == section;
      };
      if (section->SizeOfRawData < limits::kMiB / 4 || std::ranges::any_of(kUsedDirectories, holds))
        ranges.push_back({section->PointerToRawData, section->SizeOfRawData});
    }
    return ranges;
  }

  StatusOr<Binary> Read() {
    const bool arm = file_.getCOFFHeader()->Machine == coff::IMAGE_FILE_MACHINE_ARM64;
    binary_.platform = {Os::kWindows, arm ? Arch::kArm : Arch::kX86};
    if ((file_.getCharacteristics() & coff::IMAGE_FILE_DLL) == 0)
      binary_.kind = BinaryKind::kExecutable;
    const object::pe32plus_header& header = *file_.getPE32PlusHeader();
    binary_.minimum_os =
        Cat(int{header.MajorSubsystemVersion}, '.', int{header.MinorSubsystemVersion});
    binary_.linker_version =
        Cat(int{header.MajorLinkerVersion}, '.', int{header.MinorLinkerVersion});
    // Windows refuses that too. Here a table would be looked for in the wrong section.
    const auto overlaps = [](const object::coff_section* first, const object::coff_section* next) {
      return uint64_t{first->VirtualAddress} + first->VirtualSize > next->VirtualAddress;
    };
    if (std::ranges::adjacent_find(sections_, overlaps) != sections_.end())
      return Damaged("its sections overlap");
    RETURN_IF_ERROR(ReadExports());
    RETURN_IF_ERROR(ReadImports());
    RETURN_IF_ERROR(ReadDelayedImports());
    // Windows loads a file whatever its resources are like.
    binary_.file_version = ReadFileVersion().value_or("");
    binary_.Attach(std::move(table_));
    return std::move(binary_);
  }

 private:
  ByteRange Directory(coff::DataDirectoryIndex index) const {  // By address.
    const object::data_directory* directory = file_.getDataDirectory(index);
    if (directory == nullptr) return {};
    return {directory->RelativeVirtualAddress, directory->Size};
  }

  const object::coff_section* SectionAt(uint64_t address) const {
    const auto found = std::ranges::find_if(sections_, [address](const auto* section) {
      return address - section->VirtualAddress < section->VirtualSize;
    });
    return found != sections_.end() ? *found : nullptr;
  }

  // From there to the end of its section, which is `least` bytes or more.
  StatusOr<std::string_view> From(uint64_t address, uint64_t least = 1) {
    const object::coff_section* section = SectionAt(address);
    uintptr_t place = 0;
    if (section == nullptr || !ToStatus(file_.getRvaPtr(address, place)).ok() ||
        address - section->VirtualAddress + least > section->SizeOfRawData)
      return Damaged("a table or a name lies outside its sections");
    ASSIGN_OR_RETURN(const std::string_view bytes,
                     image_.Get(section->PointerToRawData, section->SizeOfRawData, "a section"));
    return bytes.substr(address - section->VirtualAddress);
  }

  template <class T>
  StatusOr<std::span<const T>> Array(uint64_t address, uint64_t count) {
    if (count == 0) return std::span<const T>();
    ASSIGN_OR_RETURN(const std::string_view bytes, From(address, count * sizeof(T)));
    return std::span(reinterpret_cast<const T*>(bytes.data()), count);
  }

  StatusOr<std::string_view> Text(uint64_t address) {
    ASSIGN_OR_RETURN(const std::string_view bytes, From(address));
    const std::string_view text = TextAt(bytes, 0);
    text_bytes_ += text.size() + 1;
    if (text_bytes_ > limits::kAllNameBytes)
      return OverLimit("its names pass the limit of ", Grouped(limits::kAllNameBytes), " bytes");
    return table_.Keep(text);
  }

  Status AddExport(std::string_view name, uint64_t address) {
    SymbolAttributes attributes;
    const ByteRange directory = Directory(coff::EXPORT_TABLE);
    attributes.traits.forwarded = address - directory.offset < directory.size;
    if (attributes.traits.forwarded) {
      ASSIGN_OR_RETURN(attributes.origin, Text(address));
    } else {
      const object::coff_section* section = SectionAt(address);
      const bool code =
          section != nullptr && (section->Characteristics & coff::IMAGE_SCN_MEM_EXECUTE) != 0;
      attributes.traits.type = code ? SymbolType::kFunction : SymbolType::kObject;
    }
    return name.empty() ? OkStatus() : table_.Add(Side::kExport, {name, attributes});
  }

  void AddOrdinal(uint64_t ordinal) {
    std::vector<OrdinalRange>& ranges = binary_.ordinals;
    if (ordinal > UINT16_MAX) return;  // No import can name it.
    if (ranges.empty() || ranges.back().first + ranges.back().count != ordinal)
      ranges.push_back({ordinal});
    ++ranges.back().count;
  }

  // The offset of what the entry with this id leads to, or with no id the first entry.
  StatusOr<uint64_t> EnterResources(uint64_t offset, std::optional<uint32_t> id) {
    using Table = object::coff_resource_dir_table;
    const uint64_t address = Directory(coff::RESOURCE_TABLE).offset + offset;
    ASSIGN_OR_RETURN(const auto table, Array<Table>(address, 1));
    ASSIGN_OR_RETURN(
        const auto entries,
        Array<object::coff_resource_dir_entry>(
            address + sizeof(Table), table[0].NumberOfNameEntries + table[0].NumberOfIDEntries));
    for (const object::coff_resource_dir_entry& entry : entries) {
      if (!id || entry.Identifier.ID == *id) return entry.Offset.value();
    }
    return Damaged("it has no such resource");
  }

  // Resources form a tree of type, name and language. The numbers follow the key "VS_VERSION_INFO".
  StatusOr<std::string> ReadFileVersion() {
    constexpr uint32_t kVersionType = 16;
    constexpr uint64_t kFixedInfoOffset = 40;
    constexpr uint32_t kSignature = 0xfeef04bd;
    if (Directory(coff::RESOURCE_TABLE).offset == 0) return "";
    ASSIGN_OR_RETURN(const uint64_t names, EnterResources(0, kVersionType));
    ASSIGN_OR_RETURN(const uint64_t languages, EnterResources(names, std::nullopt));
    ASSIGN_OR_RETURN(const uint64_t leaf, EnterResources(languages, std::nullopt));
    ASSIGN_OR_RETURN(const auto data, Array<object::coff_resource_data_entry>(
                                          Directory(coff::RESOURCE_TABLE).offset + leaf, 1));
    ASSIGN_OR_RETURN(const auto words,
                     Array<llvm::support::ulittle32_t>(data[0].DataRVA + kFixedInfoOffset, 4));
    if (words[0] != kSignature) return "";
    return Cat(words[2] >> 16, '.', words[2] & 0xffff, '.', words[3] >> 16, '.', words[3] & 0xffff);
  }

  // LLVM's ExportDirectoryEntryRef searches the whole name table for each export, reads it
  // unchecked, and gives only one of an address's names. So the three tables are paired here.
  Status ReadExports() {
    using Word = llvm::support::ulittle32_t;
    const object::export_directory_table_entry* directory = file_.getExportTable();
    if (directory == nullptr) return OkStatus();
    RETURN_IF_ERROR(From(Directory(coff::EXPORT_TABLE).offset, sizeof *directory).status());
    const uint64_t count = directory->NumberOfNamePointers;
    ASSIGN_OR_RETURN(const auto addresses,
                     Array<Word>(directory->ExportAddressTableRVA, directory->AddressTableEntries));
    ASSIGN_OR_RETURN(const auto names, Array<Word>(directory->NamePointerRVA, count));
    ASSIGN_OR_RETURN(const auto positions,
                     Array<llvm::support::ulittle16_t>(directory->OrdinalTableRVA, count));
    std::vector<bool> named(addresses.size());
    for (uint64_t i = 0; i < count; ++i) {
      if (positions[i] >= named.size()) return Damaged("an export's name has no address");
      named[positions[i]] = true;
      ASSIGN_OR_RETURN(const std::string_view name, Text(names[i]));
      RETURN_IF_ERROR(AddExport(name, addresses[positions[i]]));
    }
    for (uint64_t i = 0; i < named.size(); ++i) {
      if (addresses[i] != 0) AddOrdinal(directory->OrdinalBase + i);
      if (!named[i] && addresses[i] != 0)
        RETURN_IF_ERROR(AddExport(table_.Keep(Cat('#', directory->OrdinalBase + i)), addresses[i]));
    }
    return OkStatus();
  }

  // Windows ends both directories at an entry without a name, whatever size the header states.
  Status ReadImports() {
    using Entry = object::coff_import_directory_table_entry;
    for (uint64_t at = Directory(coff::IMPORT_TABLE).offset; at != 0; at += sizeof(Entry)) {
      ASSIGN_OR_RETURN(const auto entry, Array<Entry>(at, 1));
      if (entry[0].NameRVA == 0) break;
      const bool has_lookup = entry[0].ImportLookupTableRVA != 0;
      RETURN_IF_ERROR(
          From(has_lookup ? entry[0].ImportLookupTableRVA : entry[0].ImportAddressTableRVA)
              .status());
      const object::ImportDirectoryEntryRef library(entry.data(), 0, &file_);
      RETURN_IF_ERROR(AddImports(
          entry[0].NameRVA,
          has_lookup ? library.lookup_table_symbols() : library.imported_symbols(), Use::kEager));
    }
    return OkStatus();
  }

  Status ReadDelayedImports() {
    using Entry = object::delay_import_directory_table_entry;
    for (uint64_t at = Directory(coff::DELAY_IMPORT_DESCRIPTOR).offset; at != 0;
         at += sizeof(Entry)) {
      ASSIGN_OR_RETURN(const auto entry, Array<Entry>(at, 1));
      if (entry[0].Name == 0) break;
      RETURN_IF_ERROR(From(entry[0].DelayImportNameTable).status());
      const object::DelayImportDirectoryEntryRef library(entry.data(), 0, &file_);
      RETURN_IF_ERROR(AddImports(entry[0].Name, library.imported_symbols(), Use::kLazy));
    }
    return OkStatus();
  }

  StatusOr<std::string_view> NameOf(const object::ImportedSymbolRef& symbol) {
    bool by_ordinal = false;
    RETURN_IF_ERROR(ToStatus(symbol.isOrdinal(by_ordinal)));
    if (by_ordinal) {
      uint16_t ordinal = 0;
      RETURN_IF_ERROR(ToStatus(symbol.getOrdinal(ordinal)));
      return table_.Keep(Cat('#', ordinal));
    }
    uint32_t hint = 0;
    RETURN_IF_ERROR(ToStatus(symbol.getHintNameRVA(hint)));
    return Text(uint64_t{hint} + 2);  // The name follows a hint of two bytes.
  }

  Status AddImports(uint64_t name_address,
                    llvm::iterator_range<object::imported_symbol_iterator> symbols, Use use) {
    ASSIGN_OR_RETURN(const std::string_view library, Text(name_address));
    link_bytes_ += library.size();
    if (binary_.needed.size() >= limits::kLinkNames || link_bytes_ > limits::kLinkNameBytes)
      return OverLimit("its library names pass the limit of ", Grouped(limits::kLinkNames),
                       " names or ", Grouped(limits::kLinkNameBytes), " bytes");
    binary_.needed.emplace_back(library);
    binary_.need_kinds.push_back(use == Use::kLazy ? NeedKind::kDelayed : NeedKind::kPlain);
    for (const object::ImportedSymbolRef& symbol : symbols) {
      ASSIGN_OR_RETURN(const std::string_view name, NameOf(symbol));
      if (name.empty()) return Damaged("an import has no name");
      RETURN_IF_ERROR(table_.Add(Side::kImport, {name, {{.use = use}, "", library}}));
    }
    return OkStatus();
  }

  const object::COFFObjectFile& file_;
  Image& image_;
  std::vector<const object::coff_section*> sections_;
  Binary binary_;
  SymbolTable table_;
  uint64_t text_bytes_ = 0;
  uint64_t link_bytes_ = 0;
};

// LLVM refuses a file for a flaw in its debug, TLS or other directories, or in its count of debug
// symbols, none of which bears on linking. So they are blanked in this copy of the headers.
void BlankUnusedTables(std::string& head, uint64_t file_header) {
  const auto blank = [&head](uint64_t offset, size_t size) {
    if (offset + size <= head.size()) head.replace(offset, size, size, '\0');
  };
  blank(file_header + offsetof(object::coff_file_header, PointerToSymbolTable), 8);
  const uint64_t optional = file_header + sizeof(object::coff_file_header);
  const uint32_t count = StructAt<object::pe32plus_header>(head, optional).NumberOfRvaAndSize;
  for (uint32_t i = 0; i < std::min<uint32_t>(count, coff::NUM_DATA_DIRECTORIES); ++i) {
    if (std::ranges::count(kUsedDirectories, i) == 0) {
      blank(optional + sizeof(object::pe32plus_header) + i * sizeof(object::data_directory),
            sizeof(object::data_directory));
    }
  }
}

Status ReadPe(StreamReader& reader, uint64_t size, const std::vector<ByteRange>& extra,
              MemberScan& scan) {
  constexpr uint64_t kHeadersBytes = 72 << 10;  // The PE header starts within 64 kB.
  std::string head(reader.Peek(std::min(size, kHeadersBytes)));
  const uint64_t signature = StructAt<object::dos_header>(head, 0).AddressOfNewExeHeader;
  if (StructAt<uint32_t>(head, signature) != 0x4550) return OkStatus();  // No PE file after all.
  const uint64_t file_header = signature + sizeof coff::PEMagic;
  const auto header = StructAt<object::coff_file_header>(head, file_header);
  if (header.Machine != coff::IMAGE_FILE_MACHINE_AMD64 &&
      header.Machine != coff::IMAGE_FILE_MACHINE_ARM64) {
    scan.skipped = SkipReason::kOtherArch;
    return OkStatus();
  }
  if (header.NumberOfSections > limits::kSegments)
    return OverLimit("it has more than the limit of ", Grouped(limits::kSegments), " sections");

  BlankUnusedTables(head, file_header);
  ASSIGN_OR_RETURN(Image image, Image::Sparse(size, head));
  reader.SkipTo(head.size());
  ASSIGN_OR_RETURN(const std::unique_ptr<object::COFFObjectFile> file,
                   ToStatus(object::COFFObjectFile::create({image.bytes(), ""})));
  const uint64_t headers_end = file_header + sizeof header + header.SizeOfOptionalHeader +
                               header.NumberOfSections * sizeof(object::coff_section);
  if (file->getPE32PlusHeader() == nullptr || headers_end > head.size())
    return Damaged("its PE headers are malformed or cut short");

  PeReader pe(*file, image);
  std::vector<ByteRange> ranges = pe.LikelyRanges();
  ranges.insert(ranges.end(), extra.begin(), extra.end());
  RETURN_IF_ERROR(image.Keep(reader, std::move(ranges)));
  StatusOr<Binary> binary = pe.Read();
  scan.missing = image.missing();
  RETURN_IF_ERROR(binary.status());
  scan.binaries.push_back(*std::move(binary));
  return OkStatus();
}

}  // namespace

MemberScan ScanPe(StreamReader& reader, uint64_t size, const std::vector<ByteRange>& extra) {
  MemberScan scan;
  scan.problem = ReadPe(reader, size, extra, scan);
  return scan;
}

}  // namespace symdb
