#include "query/compat_needs.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "core/abi/binding.h"
#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/packaging/requirement.h"
#include "core/records/library_roles.h"
#include "core/records/places.h"

namespace symdb::compat {
namespace {

bool MustBind(const SymbolAttributes& attributes) {
  return attributes.traits.use != Use::kNever && attributes.traits.binding != Binding::kWeak;
}

Import MakeImport(Os os, db::NameId name, const SymbolAttributes& attributes) {
  return {name, std::string(attributes.version),
          attributes.origin.empty() ? "" : LibraryKey(LoadName(os, attributes.origin))};
}

Status ReadImportsOfFile(ExportFinder& finder, Library& library) {
  for (const Symbol& symbol : library.binary.table->symbols(Side::kImport)) {
    if (!MustBind(symbol.attributes)) continue;
    ASSIGN_OR_RETURN(const db::NameId id, finder.IdOf(symbol.name));
    library.imports.push_back(MakeImport(library.binary.platform.os, id, symbol.attributes));
  }
  return OkStatus();
}

void AddLibrary(Library library, std::span<const Symlink> links, Party& party) {
  const Binary& binary = library.binary;
  const auto add = [&](std::string_view name) {
    party.names.emplace(LoadName(binary.platform.os, name), party.libraries.size());
  };
  add(binary.path);
  party.files.insert(PlaceInPrefix(binary.installed_path));
  if (!binary.soname.empty()) add(binary.soname);
  for (const Symlink& link : links) {
    if (LibraryStem(link.target) == LibraryStem(binary.path))
      party.files.insert(PlaceInPrefix(link.path));
    if (LibraryStem(link.target) == LibraryStem(binary.path) &&
        DirName(LinkTarget(link)) == DirName(binary.path))
      add(link.path);
  }
  party.libraries.push_back(std::move(library));
}

Status AddBuild(Catalog& catalog, const std::shared_ptr<PackageView>& package, uint32_t rank,
                std::span<const TableRef> tables, Party& party) {
  ASSIGN_OR_RETURN(ArtifactContents contents, catalog.reader().ReadContents(package->Ref(rank)));
  for (const TableRef& table : tables) {
    if (table.artifact != rank || table.placement->kind == BinaryKind::kStatic ||
        package->directory.families[table.family].platform != party.build.platform)
      continue;
    const auto binary = std::ranges::find_if(contents.binaries, [&](const Binary& one) {
      return one.path == table.placement->path && one.platform == party.build.platform;
    });
    if (binary != contents.binaries.end())
      AddLibrary({*binary, package, table}, contents.symlinks, party);
  }
  if (party.dependencies.empty()) party.dependencies = std::move(contents.dependencies);
  party.has_unreadable = party.has_unreadable || !contents.unreadable.empty();
  return OkStatus();
}

}  // namespace

std::string LoadName(Os os, std::string_view name) {
  return os == Os::kWindows ? Lower(BaseName(name)) : std::string(BaseName(name));
}

std::string KeyOf(const Party& party, std::string_view name) {
  return LibraryKey(LoadName(party.build.platform.os, name));
}

StatusOr<std::string> ExportFinder::NameOf(db::NameId id) {
  if (id >= kFirstLocalId) return local_names_[id - kFirstLocalId];
  ASSIGN_OR_RETURN(const std::string_view name, reader_.ReadName(id));
  return std::string(name);
}

StatusOr<db::NameId> ExportFinder::IdOf(std::string_view name) {
  const auto [id, first] = ids_.try_emplace(std::string(name));
  if (!first) return id->second;
  ASSIGN_OR_RETURN(const std::optional<db::NameId> indexed, reader_.FindName(name));
  id->second = indexed.value_or(kFirstLocalId + local_names_.size());
  if (!indexed) local_names_.emplace_back(name);
  return id->second;
}

StatusOr<bool> ExportFinder::FileHas(const Binary& binary, const Import& import) {
  const auto [exports, first] = file_exports_.try_emplace(binary.table.get());
  if (first) {
    for (const Symbol& symbol : binary.table->symbols(Side::kExport))
      exports->second.emplace(symbol.name, symbol.attributes);
  }
  ASSIGN_OR_RETURN(const std::string name, NameOf(import.name));
  absl::InlinedVector<SymbolAttributes, 2> definitions;
  for (auto [one, end] = exports->second.equal_range(name); one != end; ++one)
    definitions.push_back(one->second);
  return Satisfies({definitions, binary.versions_defined}, import.version, Libc::kGlibc);
}

StatusOr<bool> ExportFinder::Has(const Library& library, const Import& import) {
  if (!library.package) return FileHas(library.binary, import);
  if (import.name >= kFirstLocalId) return false;
  const TableRef& table = library.table;
  const auto [entries, first] =
      entries_.try_emplace({library.package.get(), table.family, table.band, import.name});
  if (first)
    RETURN_IF_ERROR(
        reader_.ReadEntries({library.package->key, table.family, table.band, Side::kExport},
                            import.name, arena_, entries->second));
  absl::InlinedVector<SymbolAttributes, 2> definitions;
  for (const db::Entry& entry : entries->second) {
    if ((entry.tables >> table.bit & 1) != 0) definitions.push_back(entry.attributes);
  }
  return Satisfies({definitions, library.binary.versions_defined}, import.version, Libc::kGlibc);
}

std::vector<std::string> SearchedPlaces(const Party& party, const Binary& binary,
                                        std::string_view name) {
  std::vector<std::string> places;
  if (binary.platform.os != Os::kLinux) return places;
  // conda's programs have the prefix's lib on their RPATH.
  if (party.build.artifact->ecosystem == Ecosystem::kConda) places.push_back(Cat("lib/", name));
  const std::string list = binary.runpath.value_or(binary.rpath.value_or(""));
  for (const std::string_view entry : Split(list, ':')) {
    if (const std::optional<std::string> folder = FolderFromOrigin(binary.installed_path, entry))
      places.push_back(NormalPath(JoinPath(*folder, name)));
  }
  return places;
}

StatusOr<std::vector<Party>> ReadProviders(Catalog& catalog, const Filter& filter) {
  std::vector<Party> parties;
  RETURN_IF_ERROR(
      catalog.ForEachPackage(filter, "", [&](const Selection& selection) -> StatusOr<bool> {
        ASSIGN_OR_RETURN(const std::vector<TableRef> tables,
                         FindTables(catalog, selection, filter));
        std::map<uint32_t, std::vector<TableRef>> by_build;
        for (const TableRef& table : tables) by_build[table.artifact].push_back(table);
        std::vector<Platform> of_package;
        for (const auto& family : selection.package->directory.families)
          AddOnce(of_package, family.platform);
        for (const uint32_t rank : selection.Ranks()) {
          const ArtifactPtr& artifact = selection.package->artifacts[rank];
          for (const Platform platform :
               IsEmptyAnywhere(*artifact) ? of_package : artifact->platforms) {
            if (filter.Allows(platform))
              RETURN_IF_ERROR(AddBuild(catalog, selection.package, rank, by_build[rank],
                                       parties.emplace_back(Party{{artifact, platform}})));
          }
        }
        return true;
      }));
  return parties;
}

StatusOr<std::vector<Party>> ReadParties(Catalog& catalog, const Filter& filter) {
  ASSIGN_OR_RETURN(std::vector<Party> parties, ReadProviders(catalog, filter));
  std::erase_if(parties, [](const Party& party) { return IsEmptyAnywhere(*party.build.artifact); });
  return parties;
}

Status AddSplitParts(Catalog& catalog, const std::set<std::string>& wanted_keys, Party& provider) {
  const ArtifactInfo& info = *provider.build.artifact;
  const auto holds = [&provider](const std::string& key) {
    return std::ranges::any_of(provider.names,
                               [&](const auto& name) { return LibraryKey(name.first) == key; });
  };
  if (std::ranges::all_of(wanted_keys, holds)) return OkStatus();
  for (const Requirement& part : ParseRequirements(info.ecosystem, provider.dependencies)) {
    if (!part.IsPinnedTo(info.version) || Contains(part.marker, "extra")) continue;
    const Filter same{.os = provider.build.platform.os, .arch = provider.build.platform.arch};
    ASSIGN_OR_RETURN(const Selection selection,
                     catalog.Select(db::MakePackageKey(info.ecosystem, part.name), same));
    std::vector<uint32_t> ranks = selection.Ranks();
    std::erase_if(ranks,
                  [&](uint32_t rank) { return !part.Allows(*selection.package->artifacts[rank]); });
    provider.lacks_part = provider.lacks_part || ranks.empty();
    if (ranks.empty()) continue;
    ASSIGN_OR_RETURN(const std::vector<TableRef> tables, FindTables(catalog, selection, same));
    RETURN_IF_ERROR(AddBuild(catalog, selection.package, ranks.back(), tables, provider));
  }
  return OkStatus();
}

std::vector<size_t> Reachable(const Party& party, std::span<const std::string> start) {
  std::vector<size_t> reached;
  const auto add = [&](std::span<const std::string> needed) {
    for (const std::string& name : needed) {
      const auto found = party.names.find(LoadName(party.build.platform.os, name));
      if (found != party.names.end() && std::ranges::count(reached, found->second) == 0)
        reached.push_back(found->second);
    }
  };
  add(start);
  for (size_t next = 0; next < reached.size(); ++next)
    add(party.libraries[reached[next]].binary.needed);  // NOLINT(modernize-loop-convert)
  return reached;
}

Status ReadImports(Catalog& catalog, ExportFinder& finder, std::vector<Party>& consumers) {
  std::map<std::tuple<const PackageView*, uint32_t, uint32_t>, TableReader> readers;
  for (Party& party : consumers) {
    for (Library& library : party.libraries) {
      const Os os = party.build.platform.os;
      if (!library.package) {
        RETURN_IF_ERROR(ReadImportsOfFile(finder, library));
        continue;
      }
      const std::tuple band(library.package.get(), library.table.family, library.table.band);
      TableReader& reader =
          readers.try_emplace(band, catalog, *library.package, Side::kImport).first->second;
      ASSIGN_OR_RETURN(const std::vector<db::Entry> entries, reader.Entries(library.table));
      for (const db::Entry& entry : entries) {
        if (MustBind(entry.attributes))
          library.imports.push_back(MakeImport(os, entry.name, entry.attributes));
      }
    }
  }
  return OkStatus();
}

std::vector<Party> PartiesOfFile(const Artifact& file, const Filter& filter) {
  std::vector<Party> parties;
  for (const Platform platform : file.info.platforms) {
    if (!filter.Allows(platform)) continue;
    Party& party = parties.emplace_back(Party{
        {std::make_shared<const ArtifactInfo>(file.info), platform}, file.contents.dependencies});
    party.has_unreadable = !file.contents.unreadable.empty();
    for (const Binary& binary : file.contents.binaries) {
      if (binary.platform == platform && binary.kind != BinaryKind::kStatic)
        AddLibrary({binary}, file.contents.symlinks, party);
    }
  }
  return parties;
}

}  // namespace symdb::compat
