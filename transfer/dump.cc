#include "transfer/dump.h"

#include <zlib.h>

#include <algorithm>
#include "absl/container/flat_hash_set.h"
#include "core/base/escape.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "query/tables.h"

namespace symdb {
namespace {

// A spreadsheet computes a cell that starts with a sign, even in quotes, so the sign is escaped
// like a control character. A Mach-O path such as @rpath/libz.dylib can compute nothing, and stays.
std::string AsText(std::string_view value) {
  const auto in_path = [](char c) { return IsWordChar(c) || Contains("./-+", {&c, 1}); };
  const bool is_path = value.starts_with('@') && Contains(value, "path/") &&
                       std::ranges::all_of(value.substr(1), in_path);
  if (is_path || !Contains("=+-@ ", value.substr(0, 1))) return Printable(value);
  return Cat("\\x", ToHex(value.substr(0, 1)), Printable(value.substr(1)));
}

class Table {
 public:
  Table(const std::string& folder, std::string_view name, std::string_view columns)
      : path_(Cat(folder, '/', name, ".csv.gz")),
        file_(gzopen(Draft().c_str(), "wb2e"), gzclose),
        buffer_(Cat(columns, '\n')) {}
  Table(const Table&) = delete;
  ~Table() {
    file_.reset();
    RemoveFile(Draft());
  }

  template <class... Cells>
  void Row(const Cells&... cells) {
    (Cell(cells), ...);
    buffer_.back() = '\n';
    if (buffer_.size() > (1 << 18)) Flush();
  }

  // Returns its size.
  StatusOr<uint64_t> Finish() {
    Flush();
    if (!ok_ || gzclose(file_.release()) != Z_OK || !RenamePath(Draft(), path_))
      return SystemError("cannot write ", path_);
    return FactsOfFile(path_).value_or(FileFacts()).size;
  }

 private:
  std::string Draft() const { return path_ + ".tmp"; }

  template <class T>
  void Cell(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      buffer_ += value ? "true" : "false";
    } else if constexpr (std::is_enum_v<T>) {
      buffer_ += Name(value);
    } else if constexpr (std::integral<T>) {
      Append(buffer_, value);
    } else if (!value.empty()) {
      Append(buffer_, '"', ReplaceAll(AsText(value), "\"", "\"\""), '"');
    }
    buffer_ += ',';
  }

  void Flush() {
    ok_ =
        ok_ && file_ && gzfwrite(buffer_.data(), 1, buffer_.size(), file_.get()) == buffer_.size();
    buffer_.clear();
  }

  const std::string path_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  std::string buffer_;
  bool ok_ = true;
};

}  // namespace

StatusOr<ExportResult> Dump(Catalog& catalog, const Filter& filter, const std::string& folder) {
  if (!MakeFolders(folder)) return SystemError("cannot create ", folder);
  Table artifacts(folder, "artifacts",
                  "sha256,ecosystem,package,version,build,artifact,size,source,yanked");
  Table binaries(folder, "binaries", "sha256,path,os,arch,kind,soname,string_abi,table_hash");
  Table needs(folder, "needs", "sha256,path,library");
  Table symbols(folder, "symbols",
                "table_hash,side,name,symbol_version,default_version,binding,type,origin");
  absl::flat_hash_set<TableHash> written;
  ExportResult result{folder};
  RETURN_IF_ERROR(
      catalog.ForEachPackage(filter, "", [&](const Selection& selection) -> StatusOr<bool> {
        PackageView& package = *selection.package;
        for (const uint32_t rank : selection.Ranks()) {
          const ArtifactInfo& info = *package.artifacts[rank];
          const std::string sha256 = ToHex(info.sha256);
          ++result.totals.artifacts;
          artifacts.Row(sha256, info.ecosystem, info.name, info.version, info.build, info.file_name,
                        info.size, info.source, info.yanked);
          ASSIGN_OR_RETURN(const ArtifactContents contents,
                           catalog.reader().ReadContents(package.Ref(rank)));
          for (const Binary& binary : contents.binaries) {
            if (!filter.Allows(binary)) continue;
            binaries.Row(sha256, binary.path, binary.platform.os, binary.platform.arch, binary.kind,
                         binary.soname, binary.string_abi,
                         ToHex({binary.table_hash.data(), binary.table_hash.size()}));
            for (const std::string& library : binary.needed)
              needs.Row(sha256, binary.path, library);
          }
        }
        ASSIGN_OR_RETURN(const std::vector<TableRef> tables,
                         FindTables(catalog, selection, filter));
        std::array readers = {TableReader(catalog, package, Side::kExport),
                              TableReader(catalog, package, Side::kImport)};
        for (const TableRef& table : tables) {
          ASSIGN_OR_RETURN(const db::Band* band, catalog.Band(package, table.family, table.band));
          const TableHash& hash = band->tables[table.bit].hash;
          if (!written.insert(hash).second) continue;
          const std::string hex = ToHex({hash.data(), hash.size()});
          for (const Side side : kSides) {
            Arena arena;
            ASSIGN_OR_RETURN(const std::vector<Symbol> list,
                             readers[static_cast<size_t>(side)].Symbols(table, arena));
            for (const auto& [name, about] : list) {
              symbols.Row(hex, side, name, about.version, about.IsDefault(side),
                          about.traits.binding, about.traits.type, about.origin);
            }
          }
        }
        return true;
      }));
  for (Table* table : {&artifacts, &binaries, &needs, &symbols}) {
    ASSIGN_OR_RETURN(const uint64_t bytes, table->Finish());
    result.bytes += bytes;
  }
  return result;
}

}  // namespace symdb
