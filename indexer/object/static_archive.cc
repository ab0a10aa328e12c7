// llvm::object::Archive reads ahead of the member that it is at, which a stream does not allow, and
// CUDA's archives are too large to keep whole. So the member headers are read here, from the
// stream, and LLVM gets one object at a time.
#include "indexer/object/static_archive.h"

#include <llvm/Support/Endian.h>

#include <map>

#include "core/base/limits.h"
#include "indexer/object/elf.h"

namespace symdb {
namespace {

constexpr uint64_t kMagicBytes = 8;
constexpr uint64_t kHeaderBytes = 60;

// The architecture of the target that LLVM bitcode names. Its symbol table block, near the end, has
// the target triple as plain text.
std::optional<Arch> BitcodeArch(std::string_view bytes) {
  for (const Arch arch : {Arch::kX86, Arch::kArm}) {
    for (const std::string_view vendor : {"unknown", "pc", "conda", "redhat", "alpine"}) {
      if (Contains(bytes, Cat(Name(arch), '-', vendor, "-linux"))) return arch;
    }
  }
  return std::nullopt;
}

class ArchiveReader {
 public:
  ArchiveReader(StreamReader& reader, uint64_t size) : reader_(reader), size_(size) {}

  Status Read(MemberScan& scan) {
    for (uint64_t offset = kMagicBytes; offset < size_; offset = (reader_.position() + 1) & ~1ULL) {
      RETURN_IF_ERROR(ReadMember(offset));
    }
    for (auto& [arch, table] : tables_) {
      Binary& binary = scan.binaries.emplace_back();
      binary.platform = {Os::kLinux, arch};
      binary.kind = BinaryKind::kStatic;
      binary.Attach(std::move(table));
    }
    if (tables_.empty()) scan.skipped = skipped_;
    return OkStatus();
  }

 private:
  Status ReadMember(uint64_t offset) {
    char buffer[kHeaderBytes];
    if (!reader_.SkipTo(offset) || !reader_.Read(buffer, kHeaderBytes)) {
      return Damaged("it is truncated inside a member's header");
    }
    const std::string_view header(buffer, kHeaderBytes);
    const std::string_view label = Trim(header.substr(0, 16));
    const std::optional<uint64_t> size = ParseUnsigned(Trim(header.substr(48, 10)));
    if (!size || !header.ends_with("`\n")) {
      return Damaged("the member header at byte ", offset, " is malformed");
    }
    if (*size > size_ - reader_.position()) return Damaged("it is truncated inside a member");
    if (*size > limits::kTableBytes) {
      return OverLimit("a member passes the limit of ", Grouped(limits::kTableBytes), " bytes");
    }
    ASSIGN_OR_RETURN(Image member, Image::Sparse(*size, ""));
    RETURN_IF_ERROR(member.Keep(reader_, {{0, *size}}));
    std::string_view bytes = member.bytes();

    if (label == "//") {
      long_names_ = bytes;
    } else if (label == "/" || label == "/SYM64/") {
      if (symbol_map_.empty()) symbol_map_ = bytes;
      map_word_ = label == "/" ? 4 : 8;
    } else {
      ASSIGN_OR_RETURN(const std::string_view name, MemberName(label, bytes));
      return InContext(Cat("member ", name), ReadObject(offset, name, bytes));
    }
    return OkStatus();
  }

  // GNU: "name/", or "/N" for offset N in the table of long names. BSD: "#1/N" for a name in the
  // member's first N bytes.
  StatusOr<std::string_view> MemberName(std::string_view label, std::string_view& bytes) const {
    std::string_view name = label;
    if (ConsumePrefix(label, "#1/") && AllDigits(label)) {
      name = bytes.substr(0, ParseUnsigned(label).value_or(0));
      bytes.remove_prefix(name.size());
    } else if (ConsumePrefix(label, "/") && AllDigits(label)) {
      const uint64_t at = ParseUnsigned(label).value_or(UINT64_MAX);
      if (at >= long_names_.size()) return Damaged("a member's name lies outside the name table");
      name = std::string_view(long_names_).substr(at);
    }
    name = name.substr(0, limits::kMemberPathBytes);
    name = name.substr(0, name.find_first_of(std::string_view("\n\0", 2)));
    ConsumeSuffix(name, "/");
    return name;
  }

  Status ReadObject(uint64_t offset, std::string_view name, std::string_view bytes) {
    name_bytes_ += name.size();
    if (name_bytes_ > limits::kAllNameBytes)
      return OverLimit("its members' names pass the limit of ", Grouped(limits::kAllNameBytes),
                       " bytes");
    if (IsElf(bytes)) {
      ASSIGN_OR_RETURN(const ElfTarget target, ReadElfTarget(bytes));
      if (const auto* reason = std::get_if<SkipReason>(&target)) {
        skipped_ = *reason;
        return OkStatus();
      }
      SymbolTable& table = tables_[std::get<Arch>(target)];
      ASSIGN_OR_RETURN(const bool listed, ReadElfObject(bytes, table.Keep(name), table));
      return listed ? OkStatus() : AddFromSymbolMap(offset, name, table);
    }
    const std::optional<Arch> arch =
        bytes.starts_with("BC\xc0\xde") ? BitcodeArch(bytes) : std::nullopt;
    if (arch) return AddFromSymbolMap(offset, name, tables_[*arch]);
    if (!skipped_) skipped_ = SkipReason::kOtherFormat;
    return OkStatus();
  }

  // An object for link-time optimisation has its names in the archive's map alone, without type or
  // binding. The map is a count, that many member offsets, and that many names.
  Status AddFromSymbolMap(uint64_t offset, std::string_view member, SymbolTable& table) {
    if (mapped_.empty()) RETURN_IF_ERROR(ParseSymbolMap());
    member = table.Keep(member);
    const auto [begin, end] = mapped_.equal_range(offset);
    for (auto entry = begin; entry != end; ++entry) {
      if (entry->second.starts_with("__gnu_lto_")) continue;
      RETURN_IF_ERROR(table.Add(Side::kExport, {table.Keep(entry->second), {{}, "", member}}));
    }
    return OkStatus();
  }

  Status ParseSymbolMap() {
    const auto word = [this](uint64_t index) -> uint64_t {
      const char* at = symbol_map_.data() + index * map_word_;
      return map_word_ == 4 ? llvm::support::endian::read32be(at)
                            : llvm::support::endian::read64be(at);
    };
    if (symbol_map_.size() < map_word_) {
      return Damaged("it holds only link-time code, and the archive has no symbol map");
    }
    const uint64_t count = word(0);
    if (count >= symbol_map_.size() / map_word_ || count > limits::kSymbols) {
      return Damaged("the archive's symbol map has an impossible count");
    }
    std::string_view names = std::string_view(symbol_map_).substr((count + 1) * map_word_);
    for (uint64_t i = 1; i <= count; ++i) {
      mapped_.emplace(word(i), ConsumeWhile(names, [](char c) { return c != '\0'; }));
      ConsumePrefix(names, std::string_view("\0", 1));
    }
    return OkStatus();
  }

  StreamReader& reader_;
  const uint64_t size_;
  std::string long_names_;
  uint64_t name_bytes_ = 0;
  std::string symbol_map_;
  uint64_t map_word_ = 4;
  std::multimap<uint64_t, std::string_view> mapped_;  // By the offset of the member's header.
  std::map<Arch, SymbolTable> tables_;
  std::optional<SkipReason> skipped_;
};

}  // namespace

MemberScan ScanStaticArchive(StreamReader& reader, uint64_t size) {
  MemberScan scan;
  scan.problem = ArchiveReader(reader, size).Read(scan);
  return scan;
}

}  // namespace symdb
