// The two sides of a compat matrix, as name ids and bits.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/results/compat.h"
#include "query/catalog.h"
#include "query/tables.h"

namespace symdb::compat {

// A name that the index lacks gets an id from here on.
inline constexpr db::NameId kFirstLocalId = db::NameId{1} << 62;

struct Import {
  db::NameId name;
  std::string version;
  std::string library;  // As LibraryKey gives it; empty if the import names none.
};

struct Library {
  Binary binary;
  std::shared_ptr<PackageView> package;  // Null for one of a file.
  TableRef table{};
  std::vector<Import> imports;  // Of a consumer: those that must be bound.
};

// One build on one platform.
struct Party {
  CompatResult::Build build;
  std::vector<std::string> dependencies;
  std::vector<Library> libraries;
  std::map<std::string, size_t> names;  // That its libraries answer to; see LoadName.
  std::set<std::string>
      files;  // Where its libraries and the links to them lie, from the prefix on.
  bool has_unreadable = false;
  bool lacks_part = false;  // A package that is released along with it is not indexed.
};

// It installs on every platform, and has no binaries.
inline bool IsEmptyAnywhere(const ArtifactInfo& build) {
  return build.portable && build.platforms.empty();
}

// A library's name as the platform's loader compares it.
std::string LoadName(Os os, std::string_view name);

std::string KeyOf(const Party& party, std::string_view name);  // What the library's releases share.

// Remembers which tables have which names.
class ExportFinder {
 public:
  explicit ExportFinder(Catalog& catalog) : reader_(catalog.reader()) {}
  StatusOr<bool> Has(const Library& library, const Import& import);
  StatusOr<std::string> NameOf(db::NameId id);
  StatusOr<db::NameId> IdOf(std::string_view name);  // A local one, if the index lacks it.

 private:
  StatusOr<bool> FileHas(const Binary& binary, const Import& import);

  db::Reader& reader_;
  std::vector<std::string> local_names_;
  absl::flat_hash_map<std::string, db::NameId> ids_;
  std::map<const SymbolTable*, std::multimap<std::string_view, SymbolAttributes>> file_exports_;
  Arena arena_;
  absl::flat_hash_map<std::tuple<const PackageView*, uint32_t, uint32_t, db::NameId>,
                      std::vector<db::Entry>>
      entries_;
};

// The paths at which a Linux binary's own search path looks for a library, from the prefix on.
std::vector<std::string> SearchedPlaces(const Party& party, const Binary& binary,
                                        std::string_view name);

// The builds that the filter lets through, without their imports.
StatusOr<std::vector<Party>> ReadParties(Catalog& catalog, const Filter& filter);
// The same, with each build that has no binaries, on the platforms where others have some.
StatusOr<std::vector<Party>> ReadProviders(Catalog& catalog, const Filter& filter);

// Adds the libraries of the dependencies that are released along with the provider, as libtorch is
// with pytorch.
Status AddSplitParts(Catalog& catalog, const std::set<std::string>& wanted_keys, Party& provider);

Status ReadImports(Catalog& catalog, ExportFinder& finder, std::vector<Party>& consumers);

// Without their imports.
std::vector<Party> PartiesOfFile(const Artifact& file, const Filter& filter);

// The party's libraries that `start` needs, at any depth.
std::vector<size_t> Reachable(const Party& party, std::span<const std::string> start);

}  // namespace symdb::compat
