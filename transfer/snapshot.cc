#include "transfer/snapshot.h"

#include <zstd.h>

#include <algorithm>
#include <set>

#include "core/abi/library_name.h"
#include "core/base/limits.h"
#include "core/records/library_roles.h"
#include "db/coding.h"
#include "query/tables.h"

namespace symdb {
namespace {

constexpr std::string_view kMagic = "symdb snapshot ";
constexpr int kWindowLog = 25;
constexpr size_t kBufferBytes = size_t{128} << 10;

using FamilyKey = std::pair<Platform, std::string>;

FamilyKey FamilyOf(const Binary& binary) {
  return {binary.platform, std::string(LibraryStem(binary.path))};
}

class Packer {
 public:
  explicit Packer(File& file) : file_(file) {
    for (const auto& [name, value] : {std::pair(ZSTD_c_compressionLevel, 17),
                                      {ZSTD_c_checksumFlag, 1},
                                      {ZSTD_c_windowLog, kWindowLog},
                                      {ZSTD_c_enableLongDistanceMatching, 1}})
      ZSTD_CCtx_setParameter(context_.get(), name, value);
  }

  // An empty record ends the file.
  Status Record(std::string_view bytes) {
    std::string size;
    db::PutVarint(size, bytes.size());
    RETURN_IF_ERROR(Write(size, ZSTD_e_continue));
    return Write(bytes, bytes.empty() ? ZSTD_e_end : ZSTD_e_continue);
  }

 private:
  Status Write(std::string_view bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    for (size_t left = 1; directive == ZSTD_e_end ? left != 0 : input.pos < input.size;) {
      ZSTD_outBuffer output{buffer_.data(), buffer_.size(), 0};
      left = ZSTD_compressStream2(context_.get(), &output, &input, directive);
      if (ZSTD_isError(left) != 0) return absl::UnknownError(ZSTD_getErrorName(left));
      RETURN_IF_ERROR(file_.Write({buffer_.data(), output.pos}));
    }
    return OkStatus();
  }

  File& file_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string buffer_ = std::string(kBufferBytes, '\0');
};

class Unpacker {
 public:
  explicit Unpacker(File& file) : file_(file) {
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kWindowLog);
  }

  Status Record(uint64_t limit, std::string& bytes) {
    uint64_t size = 0;
    for (int shift = 0;; shift += 7) {
      char byte = 0;
      RETURN_IF_ERROR(Read(&byte, 1));
      size |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (size > limit || shift > 35)
        return OverLimit("a record passes the limit of ", Grouped(limit), " bytes");
      if ((byte & 0x80) == 0) break;
    }
    // It grows as the bytes arrive, so that a false size costs nothing.
    for (bytes.clear(); bytes.size() < size;) {
      const size_t step = std::min<uint64_t>(size - bytes.size(), 16 * limits::kMiB);
      bytes.resize(bytes.size() + step);
      RETURN_IF_ERROR(Read(bytes.data() + bytes.size() - step, step));
    }
    return OkStatus();
  }

  // The checksum is at the very end.
  Status Finish() {
    char byte = 0;
    ZSTD_outBuffer output{&byte, 1, 0};
    while (in_frame_ && output.pos == 0) RETURN_IF_ERROR(Step(output));
    ASSIGN_OR_RETURN(const size_t more, file_.Read(&byte, 1));
    return output.pos == 0 && input_.pos == input_.size && more == 0
               ? OkStatus()
               : Damaged("something follows its end");
  }

 private:
  Status Step(ZSTD_outBuffer& output) {
    if (input_.pos == input_.size) {
      ASSIGN_OR_RETURN(const size_t count, file_.Read(buffer_.data(), buffer_.size()));
      input_ = {buffer_.data(), count, 0};
    }
    const size_t before = output.pos;
    const size_t left = ZSTD_decompressStream(context_.get(), &output, &input_);
    if (ZSTD_isError(left) != 0) return Damaged("it is damaged: ", ZSTD_getErrorName(left));
    in_frame_ = left != 0;
    return input_.size == 0 && output.pos == before ? Damaged("it is cut short") : OkStatus();
  }

  Status Read(char* out, size_t size) {  // NOLINT(readability-non-const-parameter)
    for (ZSTD_outBuffer output{out, size, 0}; output.pos < size;) RETURN_IF_ERROR(Step(output));
    return OkStatus();
  }

  File& file_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string buffer_ = std::string(kBufferBytes, '\0');
  ZSTD_inBuffer input_{};
  bool in_frame_ = true;
};

// One side of a family's latest table, by name id.
struct Written {
  Arena arena;
  std::vector<db::Entry> entries;
};

// Runs of "keep so many, drop so many, add these".
Status WriteChanges(db::JointReader& reader, std::vector<db::Entry> entries, Written& written,
                    db::Encoder& out) {
  const auto key = [](const db::Entry& entry) { return std::tie(entry.name, entry.attributes); };
  const std::vector<db::Entry>& old = written.entries;
  std::string previous;
  for (size_t i = 0, j = 0; j < entries.size();) {
    const size_t first = j;
    while (i < old.size() && j < entries.size() && key(old[i]) == key(entries[j])) ++i, ++j;
    const size_t kept_end = i;
    const size_t added_begin = j;
    while (j < entries.size() && i < old.size() && key(old[i]) < key(entries[j])) ++i;
    while (j < entries.size() && (i == old.size() || key(entries[j]) < key(old[i]))) ++j;
    out(added_begin - first, i - kept_end, j - added_begin);
    for (const db::Entry& entry : std::span(entries).subspan(added_begin, j - added_begin)) {
      ASSIGN_OR_RETURN(const std::string_view name, reader.ReadName(entry.name));
      const size_t shared = std::ranges::mismatch(name, previous).in1 - name.begin();
      out(shared, name.substr(shared), entry.attributes.traits.Pack(), entry.attributes.version,
          entry.attributes.origin);
      previous = name;
    }
  }
  out(0, 0, 0);
  Written next{{}, std::move(entries)};
  for (db::Entry& entry : next.entries)
    entry.attributes = {entry.attributes.traits, next.arena.Copy(entry.attributes.version),
                        next.arena.Copy(entry.attributes.origin)};
  written = std::move(next);
  return OkStatus();
}

Status WritePackage(Catalog& catalog, const Selection& selection, Packer& packer, Totals& totals) {
  const PackageView& package = *selection.package;
  ASSIGN_OR_RETURN(const std::vector<TableRef> tables, FindTables(catalog, selection, {}));
  std::map<std::tuple<uint32_t, std::string_view, Platform>, const TableRef*> places;
  for (const TableRef& table : tables)
    places[{table.artifact, table.placement->path,
            package.directory.families[table.family].platform}] = &table;
  struct Family {
    std::array<TableReader, 2> readers;
    std::array<Written, 2> written;
  };
  std::map<uint32_t, Family> families;
  ++totals.packages;
  for (const uint32_t rank : selection.Ranks()) {
    Artifact artifact{*package.artifacts[rank]};
    ASSIGN_OR_RETURN(artifact.contents, catalog.reader().ReadContents(package.Ref(rank)));
    RETURN_IF_ERROR(packer.Record(db::Encode(artifact.info)));
    RETURN_IF_ERROR(packer.Record(db::Encode(artifact.contents)));
    totals.Count(artifact, +1);
    for (const Binary& binary : artifact.contents.binaries) {
      const TableRef* table = places[{rank, binary.path, binary.platform}];
      if (table == nullptr) return db::IndexDamaged("a binary has no table");
      Family& family =
          families
              .try_emplace(table->family, Family{{TableReader(catalog, package, Side::kExport),
                                                  TableReader(catalog, package, Side::kImport)}})
              .first->second;
      db::Encoder changes;
      for (size_t side = 0; side < kSides.size(); ++side) {
        ASSIGN_OR_RETURN(std::vector<db::Entry> entries, family.readers[side].Entries(*table));
        RETURN_IF_ERROR(
            WriteChanges(catalog.reader(), std::move(entries), family.written[side], changes));
      }
      RETURN_IF_ERROR(packer.Record(changes.bytes()));
    }
  }
  return OkStatus();
}

Status KeepWanted(Catalog& catalog, const ArtifactTest& wanted, Selection& selection) {
  const PackageView& package = *selection.package;
  for (const uint32_t rank : selection.Ranks()) {
    Artifact artifact{*package.artifacts[rank]};
    ASSIGN_OR_RETURN(artifact.contents, catalog.reader().ReadContents(package.Ref(rank)));
    ASSIGN_OR_RETURN(selection.chosen[rank], wanted(artifact));
  }
  return OkStatus();
}

bool HasNul(std::string_view text) { return text.find('\0') != std::string_view::npos; }

Status ReadChanges(db::Decoder& in, Side side, const SymbolTable* previous, SymbolTable& table) {
  std::span<const Symbol> old =
      previous != nullptr ? previous->symbols(side) : std::span<const Symbol>();
  const auto add = [&](std::string_view name, const SymbolAttributes& attributes) {
    return table.Add(
        side, {table.Keep(name),
               {attributes.traits, table.Keep(attributes.version), table.Keep(attributes.origin)}});
  };
  for (std::string name; in.ok();) {
    const uint64_t kept = in.Below(old.size() + 1);
    const uint64_t dropped = in.Below(old.size() - kept + 1);
    const uint64_t added = in.Varint();
    if (kept == 0 && dropped == 0 && added == 0) break;
    for (const Symbol& symbol : old.first(kept))
      RETURN_IF_ERROR(add(symbol.name, symbol.attributes));
    old = old.subspan(kept + dropped);
    for (uint64_t i = 0; i < added; ++i) {
      name.resize(in.Below(name.size() + 1));
      name += in.Text();
      const std::optional<SymbolTraits> traits = SymbolTraits::Unpack(in.Varint());
      const SymbolAttributes attributes{traits.value_or(SymbolTraits()), in.Text(), in.Text()};
      if (!in.ok() || !traits || name.empty() || HasNul(name))
        return Damaged("a symbol is malformed");
      RETURN_IF_ERROR(add(name, attributes));
    }
  }
  return in.ok() ? OkStatus() : Damaged("a table is malformed");
}

// Whether the store's keys and counts can rely on it.
bool IsSound(const Artifact& artifact) {
  const ArtifactInfo& info = artifact.info;
  bool sound =
      info.sha256.size() == 32 && !info.name.empty() && !HasNul(info.name) &&
      info.name.size() <= limits::kIdentityBytes && info.version.size() <= limits::kIdentityBytes &&
      info.binary_count == artifact.contents.binaries.size() &&
      info.unreadable_count == artifact.contents.unreadable.size() &&
      std::ranges::adjacent_find(info.platforms, std::greater_equal()) == info.platforms.end();
  std::set<std::pair<std::string_view, Platform>> places;
  for (const Binary& binary : artifact.contents.binaries) {
    sound = sound && !HasNul(binary.path) && places.emplace(binary.path, binary.platform).second &&
            std::ranges::count(info.platforms, binary.platform) == 1;
  }
  ForEachLibraryName(artifact.contents,
                     [&sound](const LibraryName& one) { sound = sound && !HasNul(one.name); });
  return sound;
}

Status ReadHeader(File& file) {
  std::string line;
  for (char c = 0; line.size() < 32 && file.Read(&c, 1).value_or(0) == 1 && c != '\n';) line += c;
  std::string_view rest = line;
  const std::optional<uint64_t> version =
      ConsumePrefix(rest, kMagic) ? ParseUnsigned(rest) : std::nullopt;
  if (!version)
    return Damaged("it is no symdb snapshot",
                   Trim(line).starts_with('<') ? ", but HTML or XML (a failed download?)" : "");
  return *version >= 1 && *version <= kSnapshotVersion
             ? OkStatus()
             : Damaged("it has format ", *version, " and this symdb reads format ",
                       kSnapshotVersion, ": use a newer symdb");
}

}  // namespace

StatusOr<Totals> WriteSnapshot(Catalog& catalog, const Filter& filter, File& file,
                               const ArtifactTest& wanted) {
  RETURN_IF_ERROR(file.Write(Cat(kMagic, kSnapshotVersion, '\n')));
  Packer packer(file);
  Totals totals;
  RETURN_IF_ERROR(catalog.ForEachPackage(filter, "", [&](Selection selection) -> StatusOr<bool> {
    if (wanted) RETURN_IF_ERROR(KeepWanted(catalog, wanted, selection));
    if (!selection.Ranks().empty())
      RETURN_IF_ERROR(WritePackage(catalog, selection, packer, totals));
    return true;
  }));
  RETURN_IF_ERROR(packer.Record(""));
  return totals;
}

StatusOr<ExportResult> Export(Catalog& catalog, const Filter& filter, const std::string& path) {
  ASSIGN_OR_RETURN(const Searched searched, catalog.Describe(filter));
  if (!searched.unknown_packages.empty())
    return Invalid(searched.unknown_packages[0],
                   " is not in this index; `symdb list` shows what is");
  ExportResult result{path};
  RETURN_IF_ERROR(ReplaceContent(path, [&](File& file) -> Status {
    ASSIGN_OR_RETURN(result.totals, WriteSnapshot(catalog, filter, file));
    ASSIGN_OR_RETURN(result.bytes, file.Size());
    return OkStatus();
  }));
  return result;
}

Status ReadSnapshot(File& file, const std::function<Status(const Artifact&)>& visit) {
  RETURN_IF_ERROR(ReadHeader(file));
  Unpacker unpacker(file);
  db::PackageKey package;
  std::map<FamilyKey, std::shared_ptr<const SymbolTable>> latest;
  uint64_t held_bytes = 0;
  for (std::string record;;) {
    RETURN_IF_ERROR(unpacker.Record(limits::kMetadataBytes, record));
    if (record.empty()) return unpacker.Finish();
    StatusOr<ArtifactInfo> info = db::Decode<ArtifactInfo>(record);
    RETURN_IF_ERROR(unpacker.Record(limits::kRecordBytes, record));
    StatusOr<ArtifactContents> contents = db::Decode<ArtifactContents>(record);
    if (!info.ok() || !contents.ok()) return Damaged("it is damaged: a record cannot be decoded");
    Artifact artifact{*std::move(info), *std::move(contents)};
    if (!IsSound(artifact)) return Damaged("it is damaged: a record contradicts itself");
    if (const db::PackageKey key = db::MakePackageKey(artifact.info.ecosystem, artifact.info.name);
        std::exchange(package, key) != key) {
      latest.clear();
      held_bytes = 0;
    }
    uint64_t own_bytes = 0;
    for (Binary& binary : artifact.contents.binaries) {
      RETURN_IF_ERROR(unpacker.Record(limits::kTableBytes, record));
      db::Decoder changes(record);
      std::shared_ptr<const SymbolTable>& previous = latest[FamilyOf(binary)];
      SymbolTable table;
      for (const Side side : kSides)
        RETURN_IF_ERROR(
            InContext("it is damaged", ReadChanges(changes, side, previous.get(), table)));
      const TableHash stated = binary.table_hash;
      binary.Attach(std::move(table));
      if (binary.table_hash != stated)
        return Damaged("it is damaged: the symbols of ", binary.path, " do not have their hash");
      own_bytes += binary.table->memory_bytes();
      held_bytes += binary.table->memory_bytes() - (previous ? previous->memory_bytes() : 0);
      if (std::max(own_bytes, held_bytes) > 2 * limits::kPackageSymbolBytes)
        return OverLimit("the tables of ", artifact.info.name, " pass the limit of ",
                         Grouped(2 * limits::kPackageSymbolBytes), " bytes");
      previous = binary.table;
    }
    RETURN_IF_ERROR(visit(artifact));
  }
}

}  // namespace symdb
