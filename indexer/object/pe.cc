// LLVM's COFFObjectFile wants the whole file in memory, does not bound its strings, and searches
// the whole name table for each export. So this walks LLVM's structures with checks of its own.
#include "indexer/object/pe.h"

#include <llvm/Object/COFF.h>

#include <algorithm>

#include "core/bytes.h"
#include "core/limits.h"

namespace symdb {
namespace {

namespace coff = llvm::COFF;
namespace object = llvm::object;

struct Section {
  uint64_t address;
  ByteRange bytes;
  bool code;
};

class PeReader {
 public:
  // Sets nothing in `scan` if it is no PE file after all.
  Status ReadHeaders(std::string_view head, MemberScan& scan) {
    const uint64_t start = StructAt<object::dos_header>(head, 0).AddressOfNewExeHeader;
    if (StructAt<uint32_t>(head, start) != 0x4550) return OkStatus();
    const auto file = StructAt<object::coff_file_header>(head, start + 4);
    const uint64_t optional = start + 4 + sizeof file;
    const auto header = StructAt<object::pe32plus_header>(head, optional);
    if (file.Machine != coff::IMAGE_FILE_MACHINE_AMD64 &&
        file.Machine != coff::IMAGE_FILE_MACHINE_ARM64) {
      scan.skipped = SkipReason::kOtherArch;
      return OkStatus();
    }
    const uint64_t table = optional + file.SizeOfOptionalHeader;
    if (header.Magic != coff::PE32Header::PE32_PLUS ||
        table + file.NumberOfSections * sizeof(object::coff_section) > head.size())
      return Damaged("its PE headers are malformed or cut short");
    binary_.platform = {Os::kWindows,
                        file.Machine == coff::IMAGE_FILE_MACHINE_ARM64 ? Arch::kArm : Arch::kX86};
    binary_.kind = (file.Characteristics & coff::IMAGE_FILE_DLL) != 0 ? BinaryKind::kShared
                                                                      : BinaryKind::kExecutable;
    for (uint32_t i = 0; i < std::min<uint32_t>(header.NumberOfRvaAndSize, directories_.size());
         ++i) {
      const auto directory = StructAt<object::data_directory>(
          head, optional + sizeof header + i * sizeof(object::data_directory));
      directories_[i] = {directory.RelativeVirtualAddress, directory.Size};
    }
    for (uint32_t i = 0; i < file.NumberOfSections; ++i) {
      const auto section =
          StructAt<object::coff_section>(head, table + i * sizeof(object::coff_section));
      sections_.push_back({section.VirtualAddress,
                           {section.PointerToRawData, section.SizeOfRawData},
                           (section.Characteristics & coff::IMAGE_SCN_MEM_EXECUTE) != 0});
    }
    std::ranges::sort(sections_, {}, &Section::address);
    is_pe_ = true;
    return OkStatus();
  }

  bool is_pe() const { return is_pe_; }

  // The sections that hold a directory, and small ones, such as tools add for renamed DLLs.
  std::vector<ByteRange> LikelyRanges() const {
    std::vector<ByteRange> ranges;
    for (const int index :
         {coff::EXPORT_TABLE, coff::IMPORT_TABLE, coff::DELAY_IMPORT_DESCRIPTOR}) {
      if (const Section* section = SectionAt(directories_[index].offset))
        ranges.push_back(section->bytes);
    }
    for (const Section& section : sections_) {
      if (section.bytes.size < limits::kMiB / 4) ranges.push_back(section.bytes);
    }
    return ranges;
  }

  StatusOr<Binary> Read(Image& image) {
    image_ = &image;
    RETURN_IF_ERROR(ReadExports());
    for (uint64_t at = directories_[coff::IMPORT_TABLE].offset; at != 0;
         at += sizeof(object::coff_import_directory_table_entry)) {
      ASSIGN_OR_RETURN(const auto entry, Struct<object::coff_import_directory_table_entry>(at));
      if (entry.NameRVA == 0) break;
      RETURN_IF_ERROR(ReadImports(entry.NameRVA,
                                  entry.ImportLookupTableRVA != 0 ? entry.ImportLookupTableRVA
                                                                  : entry.ImportAddressTableRVA,
                                  Use::kEager));
    }
    for (uint64_t at = directories_[coff::DELAY_IMPORT_DESCRIPTOR].offset; at != 0;
         at += sizeof(object::delay_import_directory_table_entry)) {
      ASSIGN_OR_RETURN(const auto entry, Struct<object::delay_import_directory_table_entry>(at));
      if (entry.Name == 0) break;
      RETURN_IF_ERROR(ReadImports(entry.Name, entry.DelayImportNameTable, Use::kLazy));
    }
    binary_.Attach(std::move(table_));
    return std::move(binary_);
  }

 private:
  const Section* SectionAt(uint64_t address) const {
    const auto after = std::ranges::upper_bound(sections_, address, {}, &Section::address);
    return after != sections_.begin() && address - after[-1].address < after[-1].bytes.size
               ? &after[-1]
               : nullptr;
  }

  // From there to the end of its section.
  StatusOr<std::string_view> From(uint64_t address, uint64_t least = 1) {
    const Section* section = SectionAt(address);
    if (section == nullptr || least > section->bytes.size - (address - section->address))
      return Damaged("a table or a name lies outside its sections");
    ASSIGN_OR_RETURN(const std::string_view bytes,
                     image_->Get(section->bytes.offset, section->bytes.size, "a section"));
    return bytes.substr(address - section->address);
  }

  template <class T>
  StatusOr<T> Struct(uint64_t address) {
    ASSIGN_OR_RETURN(const std::string_view bytes, From(address, sizeof(T)));
    return StructAt<T>(bytes, 0);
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
    const ByteRange& directory = directories_[coff::EXPORT_TABLE];
    attributes.traits.forwarded = address - directory.offset < directory.size;
    if (attributes.traits.forwarded) {
      ASSIGN_OR_RETURN(attributes.origin, Text(address));
    } else {
      attributes.traits.type = SectionAt(address) != nullptr && SectionAt(address)->code
                                   ? SymbolType::kFunction
                                   : SymbolType::kObject;
    }
    return name.empty() ? OkStatus() : table_.Add(Side::kExport, {name, attributes});
  }

  Status ReadExports() {
    if (directories_[coff::EXPORT_TABLE].offset == 0) return OkStatus();
    ASSIGN_OR_RETURN(const auto directory, Struct<object::export_directory_table_entry>(
                                               directories_[coff::EXPORT_TABLE].offset));
    const auto array = [this](uint64_t address, uint64_t bytes) {
      return bytes == 0 ? std::string_view() : From(address, bytes);
    };
    ASSIGN_OR_RETURN(
        const std::string_view addresses,
        array(directory.ExportAddressTableRVA, uint64_t{4} * directory.AddressTableEntries));
    ASSIGN_OR_RETURN(const std::string_view names,
                     array(directory.NamePointerRVA, uint64_t{4} * directory.NumberOfNamePointers));
    ASSIGN_OR_RETURN(
        const std::string_view positions,
        array(directory.OrdinalTableRVA, uint64_t{2} * directory.NumberOfNamePointers));
    std::vector<bool> named(directory.AddressTableEntries);
    for (uint64_t i = 0; i < directory.NumberOfNamePointers; ++i) {
      const uint64_t position = StructAt<uint16_t>(positions, 2 * i);
      if (position >= named.size()) return Damaged("an export's name has no address");
      named[position] = true;
      ASSIGN_OR_RETURN(const std::string_view name, Text(StructAt<uint32_t>(names, 4 * i)));
      RETURN_IF_ERROR(AddExport(name, StructAt<uint32_t>(addresses, 4 * position)));
    }
    for (uint64_t i = 0; i < named.size(); ++i) {
      const auto address = StructAt<uint32_t>(addresses, 4 * i);
      if (!named[i] && address != 0)
        RETURN_IF_ERROR(AddExport(table_.Keep(Cat('#', directory.OrdinalBase + i)), address));
    }
    return OkStatus();
  }

  Status ReadImports(uint64_t name_address, uint64_t table, Use use) {
    ASSIGN_OR_RETURN(const std::string_view library, Text(name_address));
    link_bytes_ += library.size();
    if (binary_.needed.size() >= limits::kLinkNames || link_bytes_ > limits::kLinkNameBytes)
      return OverLimit("its library names pass the limit of ", Grouped(limits::kLinkNames),
                       " names or ", Grouped(limits::kLinkNameBytes), " bytes");
    binary_.needed.emplace_back(library);
    for (;; table += 8) {
      ASSIGN_OR_RETURN(const auto entry, Struct<uint64_t>(table));
      if (entry == 0) return OkStatus();
      // A name follows a hint of two bytes.
      ASSIGN_OR_RETURN(const std::string_view name,
                       entry >> 63 != 0 ? table_.Keep(Cat('#', entry & 0xffff)) : Text(entry + 2));
      if (name.empty()) return Damaged("an import has no name");
      RETURN_IF_ERROR(table_.Add(Side::kImport, {name, {{.use = use}, "", library}}));
    }
  }

  bool is_pe_ = false;
  Binary binary_;
  std::array<ByteRange, coff::NUM_DATA_DIRECTORIES> directories_{};  // By address.
  std::vector<Section> sections_;
  Image* image_ = nullptr;
  SymbolTable table_;
  uint64_t text_bytes_ = 0;
  uint64_t link_bytes_ = 0;
};

}  // namespace

MemberScan ScanPe(StreamReader& reader, uint64_t size, const std::vector<ByteRange>& extra) {
  constexpr uint64_t kHeadBytes = 72 << 10;  // The PE header starts within 64 kB.
  const std::string head(reader.Peek(std::min(size, kHeadBytes)));
  MemberScan scan;
  PeReader pe;
  scan.problem = pe.ReadHeaders(head, scan);
  if (!pe.is_pe()) return scan;
  reader.SkipTo(head.size());
  std::vector<ByteRange> ranges = pe.LikelyRanges();
  ranges.insert(ranges.end(), extra.begin(), extra.end());
  StatusOr<Image> image = Image::Capture(reader, size, head, std::move(ranges));
  if (!image.ok()) return {.problem = image.status()};
  StatusOr<Binary> binary = pe.Read(*image);
  if (!binary.ok()) return {.problem = binary.status(), .missing = image->missing()};
  scan.binaries.push_back(*std::move(binary));
  return scan;
}

}  // namespace symdb
