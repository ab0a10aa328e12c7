// LLVM's ELFFile maps addresses to the file, and its types decode every entry. It cannot do the
// rest for a file whose section headers are absent or stale:
//
//   - its symbol, relocation and version tables are found only by section header;
//   - dynamicEntries() goes by the segment's offset, where the loader goes by its address;
//   - getDynSymtabSize() follows the hash chains without checking their bounds.
#include "indexer/object/elf_dynamic.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "core/base/limits.h"
#include "indexer/object/elf_hashes.h"

namespace symdb {
namespace {

// Android's packed relocations are not read; no loader that Python packages target takes them.
struct RelocationTags {
  int64_t address;
  int64_t size;
};
constexpr RelocationTags kRelocationTables[] = {{elf::DT_RELA, elf::DT_RELASZ},
                                                {elf::DT_JMPREL, elf::DT_PLTRELSZ}};

class DynamicReader {
 public:
  DynamicReader(Image& image, const ElfFile& file, std::span<const Elf::Phdr> segments,
                Purpose purpose, Binary& binary)
      : image_(image),
        file_(file),
        segments_(segments),
        loading_(purpose == Purpose::kLoading),
        binary_(binary) {}

  Status Read(const Elf::Phdr& dynamic) {
    RETURN_IF_ERROR(ReadTags(dynamic));
    WantTables();
    ASSIGN_OR_RETURN(const std::string_view strings,
                     Bytes(Tag(elf::DT_STRTAB), Tag(elf::DT_STRSZ), "the dynamic string table"));
    strings_ = loading_ ? strings : table_.Keep(strings);
    RETURN_IF_ERROR(ReadLinkNames());
    ReadFlags();
    RETURN_IF_ERROR(ReadVersionDefinitions());
    RETURN_IF_ERROR(ReadVersionNeeds());
    RETURN_IF_ERROR(ReadRelocations());
    RETURN_IF_ERROR(ReadHashRange());
    RETURN_IF_ERROR(ReadSymbols());
    if (image_.is_unchecked()) RETURN_IF_ERROR(CheckNamesByHashes());
    if (loading_) {
      for (const auto& [index, kind] : references_) {
        if (imports_.contains(index)) binary_.references.push_back({imports_[index], kind});
      }
      binary_.table = std::make_shared<const SymbolTable>(std::move(table_));
    } else {
      binary_.Attach(std::move(table_));
    }
    return OkStatus();
  }

 private:
  struct Version {
    std::string_view name;
    std::string_view library;  // Empty for a version that the binary defines.
  };

  bool Has(int64_t tag) const { return tags_.contains(tag); }
  uint64_t Tag(int64_t tag) const { return Has(tag) ? tags_.at(tag) : 0; }

  std::optional<uint64_t> OffsetOf(uint64_t address) const {
    // patchelf leaves segments out of order, which the loader accepts.
    const auto ignore_warning = [](const llvm::Twine&) { return llvm::Error::success(); };
    const StatusOr<const uint8_t*> place = ToStatus(file_.toMappedAddr(address, ignore_warning));
    return place.ok() ? image_.OffsetOf(*place) : OffsetPastSegment(address);
  }

  // The loader maps whole pages, and patchelf may leave a table just past a segment's end. If the
  // segment is longer in memory than in the file, the rest of its page is zeroed.
  std::optional<uint64_t> OffsetPastSegment(uint64_t address) const {
    constexpr uint64_t kSmallestPage = 4096;
    for (const Elf::Phdr& segment : segments_) {
      if (segment.p_type != elf::PT_LOAD || segment.p_filesz == 0 ||
          segment.p_memsz != segment.p_filesz)
        continue;
      const uint64_t last = segment.p_vaddr + segment.p_filesz - 1;
      if (address > last && address / kSmallestPage == last / kSmallestPage)
        return segment.p_offset + (address - segment.p_vaddr);
    }
    return std::nullopt;
  }

  StatusOr<std::string_view> Bytes(uint64_t address, uint64_t size, std::string_view what) {
    if (size == 0) return std::string_view();
    const std::optional<uint64_t> offset = OffsetOf(address);
    if (!offset) return Damaged(what, " lies outside the loaded segments");
    return image_.Get(*offset, size, what);
  }

  template <class T>
  StatusOr<std::span<const T>> Array(uint64_t address, uint64_t count, std::string_view what) {
    ASSIGN_OR_RETURN(const std::string_view bytes, Bytes(address, count * sizeof(T), what));
    return AsArray<T>(bytes);
  }

  StatusOr<std::string_view> LinkName(uint64_t offset) {
    ASSIGN_OR_RETURN(const std::string_view name, StringAt(strings_, offset));
    link_name_bytes_ += name.size();
    if (++link_names_ > limits::kLinkNames || link_name_bytes_ > limits::kLinkNameBytes) {
      return OverLimit("its library and version names pass the limit of ",
                       Grouped(limits::kLinkNames), " names or ", Grouped(limits::kLinkNameBytes),
                       " bytes");
    }
    return name;
  }

  Status ReadTags(const Elf::Phdr& dynamic) {
    const uint64_t count =
        std::min<uint64_t>(dynamic.p_filesz / sizeof(Elf::Dyn), limits::kLinkNames);
    ASSIGN_OR_RETURN(entries_, Array<Elf::Dyn>(dynamic.p_vaddr, count, "the dynamic table"));
    const auto end = std::find_if(entries_.begin(), entries_.end(), [](const Elf::Dyn& entry) {
      return entry.d_tag == elf::DT_NULL;
    });
    entries_ = entries_.first(end - entries_.begin());
    for (const Elf::Dyn& entry : entries_) tags_[entry.d_tag] = entry.getVal();
    if (!Has(elf::DT_STRTAB) || !Has(elf::DT_SYMTAB)) {
      return Damaged("the dynamic table names no string table or no symbol table");
    }
    return OkStatus();
  }

  // Where a table's size is not stated, asks for its start.
  void WantTables() {
    const auto want = [this](int64_t tag, uint64_t size) {
      const std::optional<uint64_t> offset = Has(tag) ? OffsetOf(Tag(tag)) : std::nullopt;
      if (offset) image_.Want({*offset, size});
    };
    want(elf::DT_STRTAB, Tag(elf::DT_STRSZ));
    for (const RelocationTags& tags : kRelocationTables) want(tags.address, Tag(tags.size));
    for (const int64_t tag : {elf::DT_SYMTAB, elf::DT_GNU_HASH, elf::DT_HASH, elf::DT_VERSYM,
                              elf::DT_VERDEF, elf::DT_VERNEED}) {
      want(tag, std::min(Tag(elf::DT_STRSZ) * 2 + 4096, 16 * limits::kMiB));
    }
  }

  Status ReadLinkNames() {
    for (const Elf::Dyn& entry : entries_) {
      const int64_t tag = entry.d_tag;
      const bool filtee = tag == elf::DT_FILTER || tag == elf::DT_AUXILIARY;
      if (!filtee && tag != elf::DT_NEEDED && tag != elf::DT_SONAME && tag != elf::DT_RPATH &&
          tag != elf::DT_RUNPATH) {
        continue;
      }
      ASSIGN_OR_RETURN(const std::string_view name, LinkName(entry.getVal()));
      if (tag == elf::DT_NEEDED) binary_.needed.emplace_back(name);
      if (tag == elf::DT_SONAME) binary_.soname = name;
      if (tag == elf::DT_RPATH) binary_.rpath = name;
      if (tag == elf::DT_RUNPATH) binary_.runpath = name;
      if (filtee) binary_.filtees.push_back({std::string(name), tag == elf::DT_AUXILIARY});
    }
    return OkStatus();
  }

  void ReadFlags() {
    const auto flag = [this](uint64_t bit) { return (Tag(elf::DT_FLAGS) & bit) != 0; };
    const auto flag_1 = [this](uint64_t bit) { return (Tag(elf::DT_FLAGS_1) & bit) != 0; };
    if (Has(elf::DT_BIND_NOW) || flag(elf::DF_BIND_NOW) || flag_1(elf::DF_1_NOW)) {
      binary_.Set(BinaryFlag::kBindNow);
    }
    if (Has(elf::DT_SYMBOLIC) || flag(elf::DF_SYMBOLIC)) binary_.Set(BinaryFlag::kSymbolic);
    if (flag(elf::DF_STATIC_TLS)) binary_.Set(BinaryFlag::kStaticTls);
    if (flag_1(elf::DF_1_NODEFLIB)) binary_.Set(BinaryFlag::kNoDefaultPaths);
    if (flag_1(elf::DF_1_NOOPEN)) binary_.Set(BinaryFlag::kNoOpen);
    if (flag_1(elf::DF_1_PIE)) binary_.Set(BinaryFlag::kPositionIndependent);
    if (Has(elf::DT_VERSYM)) binary_.Set(BinaryFlag::kVersionTables);
    // Linkers older than DF_1_PIE still gave DT_DEBUG to executables alone. An interpreter is not
    // enough: libc.so.6 has one.
    if (flag_1(elf::DF_1_PIE) || (Has(elf::DT_DEBUG) && !binary_.interpreter.empty())) {
      binary_.kind = BinaryKind::kExecutable;
    }
  }

  void SetVersion(uint16_t index, Version version) {
    index &= elf::VERSYM_VERSION;
    if (index >= versions_.size()) versions_.resize(index + 1);
    versions_[index] = version;
  }

  // Both version tables are chains that end at a zero offset. LinkName bounds their length.
  Status ReadVersionDefinitions() {
    constexpr std::string_view kWhat = "a version definition";
    if (!Has(elf::DT_VERDEF)) return OkStatus();
    for (uint64_t address = Tag(elf::DT_VERDEF);;) {
      ASSIGN_OR_RETURN(const auto entry, Array<Elf::Verdef>(address, 1, kWhat));
      ASSIGN_OR_RETURN(const auto aux, Array<Elf::Verdaux>(address + entry[0].vd_aux, 1, kWhat));
      ASSIGN_OR_RETURN(const std::string_view name, LinkName(aux[0].vda_name));
      const bool base = (entry[0].vd_flags & elf::VER_FLG_BASE) != 0;
      SetVersion(entry[0].vd_ndx, {base ? "" : name, ""});
      if (entry[0].vd_next == 0) break;
      address += entry[0].vd_next;
    }
    for (const std::optional<Version>& version : versions_) {
      if (version && !version->name.empty()) binary_.versions_defined.emplace_back(version->name);
    }
    return OkStatus();
  }

  Status ReadVersionNeeds() {
    constexpr std::string_view kWhat = "a version requirement";
    if (!Has(elf::DT_VERNEED)) return OkStatus();
    for (uint64_t address = Tag(elf::DT_VERNEED);;) {
      ASSIGN_OR_RETURN(const auto entry, Array<Elf::Verneed>(address, 1, kWhat));
      ASSIGN_OR_RETURN(const std::string_view library, LinkName(entry[0].vn_file));
      for (uint64_t at = address + entry[0].vn_aux; entry[0].vn_cnt != 0;) {
        ASSIGN_OR_RETURN(const auto aux, Array<Elf::Vernaux>(at, 1, kWhat));
        ASSIGN_OR_RETURN(const std::string_view name, LinkName(aux[0].vna_name));
        link_name_bytes_ += library.size();
        SetVersion(aux[0].vna_other, {name, library});
        binary_.versions_needed.push_back(
            {std::string(library), std::string(name), (aux[0].vna_flags & elf::VER_FLG_WEAK) != 0});
        if (aux[0].vna_next == 0) break;
        at += aux[0].vna_next;
      }
      if (entry[0].vn_next == 0) return OkStatus();
      address += entry[0].vn_next;
    }
  }

  Status ReadRelocations() {
    const bool arm = binary_.platform.arch == Arch::kArm;
    const auto pick = [arm](uint32_t on_arm, uint32_t on_x86) { return arm ? on_arm : on_x86; };
    const uint32_t slot = pick(elf::R_AARCH64_JUMP_SLOT, elf::R_X86_64_JUMP_SLOT);
    const uint32_t copy = pick(elf::R_AARCH64_COPY, elf::R_X86_64_COPY);
    const uint32_t static_tls = pick(elf::R_AARCH64_TLS_TPREL64, elf::R_X86_64_TPOFF64);
    const uint32_t address_slot = pick(elf::R_AARCH64_GLOB_DAT, elf::R_X86_64_GLOB_DAT);
    std::vector<uint8_t> kinds_seen;  // By symbol index.
    for (const RelocationTags& tags : kRelocationTables) {
      if (!Has(tags.address)) continue;
      ASSIGN_OR_RETURN(const auto relocations,
                       Array<Elf::Rela>(Tag(tags.address), Tag(tags.size) / sizeof(Elf::Rela),
                                        "a relocation table"));
      for (const Elf::Rela& relocation : relocations) {
        const uint32_t index = relocation.getSymbol(false);
        const uint32_t type = relocation.getType(false);
        // Not every linker sets DF_STATIC_TLS; this relocation is what takes the space.
        if (type == static_tls) {
          binary_.Set(BinaryFlag::kStaticTls);
          static_tls_symbols_.insert(index);
        }
        if (index == 0 || type == 0) continue;
        RETURN_IF_ERROR(CheckSymbolCount(index));
        if (index >= uses_.size()) uses_.resize(index + 1, Use::kNever);
        uses_[index] = std::max(uses_[index], type == slot ? Use::kLazy : Use::kEager);
        if (type == copy) copies_.insert(relocation.r_offset);
        if (!loading_) continue;
        Reference::Kind kind = type == slot ? Reference::Kind::kCallSlot : Reference::Kind::kData;
        if (type == address_slot) kind = Reference::Kind::kAddressSlot;
        kinds_seen.resize(uses_.size());
        const uint8_t bit = 1U << static_cast<int>(kind);
        if ((kinds_seen[index] & bit) == 0) references_.emplace_back(index, kind);
        kinds_seen[index] |= bit;
      }
    }
    return OkStatus();
  }

  static Status CheckSymbolCount(uint64_t count) {
    if (count <= limits::kSymbols) return OkStatus();
    return OverLimit("more than the limit of ", Grouped(limits::kSymbols), " symbols");
  }

  // Nothing states the size of the symbol table. It ends with the last hash chain, and only the
  // symbols on a chain can be found by the loader.
  Status ReadHashRange() {
    constexpr std::string_view kWhat = "the symbol hash table";
    if (Has(elf::DT_GNU_HASH)) {
      const uint64_t address = Tag(elf::DT_GNU_HASH);
      ASSIGN_OR_RETURN(const auto header, Array<Elf::GnuHash>(address, 1, kWhat));
      const uint64_t buckets_at =
          address + sizeof(Elf::GnuHash) + uint64_t{8} * header[0].maskwords;
      ASSIGN_OR_RETURN(const auto buckets, Array<Elf::Word>(buckets_at, header[0].nbuckets, kWhat));
      first_hashed_ = header[0].symndx;
      chains_at_ = buckets_at + 4 * buckets.size();
      uint64_t index = 0;
      for (const uint32_t bucket : buckets) index = std::max<uint64_t>(index, bucket);
      if (index != 0 && index < first_hashed_) return Damaged(kWhat, " has a bucket out of range");
      hashed_end_ = first_hashed_;
      for (bool last = index == 0; !last; hashed_end_ = ++index) {
        const uint64_t at = chains_at_ + 4 * (index - first_hashed_);
        ASSIGN_OR_RETURN(const auto link, Array<Elf::Word>(at, 1, kWhat));
        RETURN_IF_ERROR(CheckSymbolCount(index));
        last = (link[0] & 1) != 0;
      }
      count_ = hashed_end_;
    }
    if (Has(elf::DT_HASH)) {
      ASSIGN_OR_RETURN(const auto header, Array<Elf::Hash>(Tag(elf::DT_HASH), 1, kWhat));
      count_ = std::max<uint64_t>(count_, header[0].nchain);
      if (!Has(elf::DT_GNU_HASH)) hashed_end_ = count_;
    }
    count_ = std::max<uint64_t>(count_, uses_.size());
    return CheckSymbolCount(count_);
  }

  Status ReadSymbols() {
    ASSIGN_OR_RETURN(const auto symbols,
                     Array<Elf::Sym>(Tag(elf::DT_SYMTAB), count_, "the dynamic symbol table"));
    ASSIGN_OR_RETURN(const auto versions,
                     Array<Elf::Versym>(Tag(elf::DT_VERSYM), Has(elf::DT_VERSYM) ? count_ : 0,
                                        "the symbol version table"));
    uses_.resize(count_, Use::kNever);
    const auto is_own = [&](uint32_t index) {
      return index == 0 || (index < symbols.size() && symbols[index].isDefined());
    };
    const bool own_tls = std::ranges::any_of(static_tls_symbols_, is_own);
    for (const Elf::Phdr& segment : segments_) {
      if (segment.p_type == elf::PT_TLS && own_tls) binary_.static_tls_bytes = segment.p_memsz;
    }
    for (size_t i = 1; i < symbols.size(); ++i) {
      RETURN_IF_ERROR(
          ReadSymbol(i, symbols[i], versions.empty() ? 1 : uint16_t{versions[i].vs_index}));
    }
    return OkStatus();
  }

  // The hash tables, the symbols and their names lie apart, so they agree only if each is in its
  // right place and whole.
  Status CheckNamesByHashes() {
    constexpr std::string_view kWhat = "the symbol hash table";
    ASSIGN_OR_RETURN(const auto symbols, Array<Elf::Sym>(Tag(elf::DT_SYMTAB), count_, kWhat));
    if (Has(elf::DT_GNU_HASH) && hashed_end_ > first_hashed_) {
      ASSIGN_OR_RETURN(const auto chains,
                       Array<Elf::Word>(chains_at_, hashed_end_ - first_hashed_, kWhat));
      return CheckGnuHashes(chains, symbols.subspan(first_hashed_), strings_);
    }
    if (!Has(elf::DT_HASH)) return Damaged("no hash table vouches for its names");
    ASSIGN_OR_RETURN(const auto header, Array<Elf::Hash>(Tag(elf::DT_HASH), 1, kWhat));
    const uint64_t buckets = header[0].nbucket;
    ASSIGN_OR_RETURN(const auto words, Array<Elf::Word>(Tag(elf::DT_HASH) + sizeof(Elf::Hash),
                                                        buckets + header[0].nchain, kWhat));
    return CheckSystemVHashes(words.first(buckets), words.subspan(buckets), symbols, strings_);
  }

  bool CanBeFound(size_t index, const Elf::Sym& entry) const {
    const uint8_t visibility = entry.getVisibility();
    return index >= first_hashed_ && index < hashed_end_ &&
           (visibility == elf::STV_DEFAULT || visibility == elf::STV_PROTECTED) &&
           (entry.st_value != 0 || entry.isAbsolute() || entry.getType() == elf::STT_TLS);
  }

  Status ReadSymbol(size_t index, const Elf::Sym& entry, uint16_t version_field) {
    std::optional<SymbolTraits> traits = LinkableTraits(entry);
    if (!traits) return OkStatus();
    ASSIGN_OR_RETURN(const std::string_view name, StringAt(strings_, entry.st_name));
    if (name.empty()) return OkStatus();
    name_bytes_ += name.size();  // Also of those that are left out.
    if (name_bytes_ > limits::kAllNameBytes)
      return OverLimit("symbol names pass the limit of ", Grouped(limits::kAllNameBytes), " bytes");

    Version version;
    const uint16_t version_index = version_field & elf::VERSYM_VERSION;
    if (version_index > elf::VER_NDX_GLOBAL) {
      const std::optional<Version> known =
          version_index < versions_.size() ? versions_[version_index] : std::nullopt;
      if (!known) return Damaged("symbol ", index, " has a version that no table describes");
      version = *known;
    }
    traits->hidden_version = (version_field & elf::VERSYM_HIDDEN) != 0;
    // Copied data looks defined, under each of its names, but a library has to supply it.
    traits->copied = entry.isDefined() && traits->type != SymbolType::kTls && entry.st_size != 0 &&
                     copies_.contains(entry.st_value);

    if (entry.isUndefined() || traits->copied) {
      constexpr uint8_t kVariantCallingConvention = elf::STO_AARCH64_VARIANT_PCS;
      const bool never_lazy =
          binary_.platform.arch == Arch::kArm && (entry.st_other & kVariantCallingConvention) != 0;
      traits->use = never_lazy && uses_[index] == Use::kLazy ? Use::kEager : uses_[index];
      const Symbol symbol{name, {*traits, version.name, version.library}};
      if (loading_) imports_[index] = symbol;
      return table_.Add(Side::kImport, symbol);
    }
    if (!CanBeFound(index, entry)) return OkStatus();
    traits->version_node = entry.isAbsolute() && name == version.name;
    return table_.Add(Side::kExport, {name, {*traits, version.name, ""}});
  }

  Image& image_;
  const ElfFile& file_;
  const std::span<const Elf::Phdr> segments_;
  const bool loading_;
  Binary& binary_;
  SymbolTable table_;
  uint64_t name_bytes_ = 0;

  std::span<const Elf::Dyn> entries_;
  std::map<int64_t, uint64_t> tags_;  // The last entry of each kind, as for the loader.
  std::string_view strings_;
  uint64_t link_names_ = 0;
  uint64_t link_name_bytes_ = 0;
  std::vector<std::optional<Version>> versions_;  // By version index.
  std::vector<Use> uses_;                         // By symbol index.
  std::set<uint64_t> copies_;                     // Addresses that copy relocations fill.
  std::set<uint32_t> static_tls_symbols_;
  std::vector<std::pair<uint32_t, Reference::Kind>> references_;
  absl::flat_hash_map<uint32_t, Symbol> imports_;  // By symbol index.
  uint64_t chains_at_ = 0;                         // Of the GNU hash table.
  uint64_t first_hashed_ = 0;
  uint64_t hashed_end_ = 0;
  uint64_t count_ = 0;
};

}  // namespace

Status ReadElfDynamic(Image& image, const ElfFile& file, std::span<const Elf::Phdr> segments,
                      const Elf::Phdr& dynamic, Purpose purpose, Binary& binary) {
  return DynamicReader(image, file, segments, purpose, binary).Read(dynamic);
}

}  // namespace symdb
