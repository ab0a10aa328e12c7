#include "query/compat.h"

#include <algorithm>
#include <numeric>

#include "core/abi/library_name.h"
#include "core/abi/signature.h"
#include "core/base/add_once.h"
#include "core/packaging/requirement.h"
#include "query/compat_needs.h"
#include "query/occurrences.h"
#include "query/relatives.h"

namespace symdb::compat {
namespace {

using State = CompatCell::State;

// A bit for each Python 3 that the build installs for.
uint32_t PythonsOf(const ArtifactInfo& artifact) {
  uint32_t bits = 0;
  const bool any =
      artifact.tags.empty() && artifact.requires_python.empty() && artifact.name != "python";
  for (uint32_t minor = 0; minor < 24; ++minor)
    bits |= uint32_t{any || SupportsPython(artifact, 3, minor)} << minor;
  return bits == 0 ? 1U << 31 : bits;  // Python 2.
}

// The outermost namespace of a C++ name, or the first word of a C one. Empty for the runtime's.
std::string Family(std::string_view name) {
  const Signature signature = Signature::Of(name);
  const std::string& first = signature.path[0].name;
  if (signature.cxx && (signature.path.size() > 1 || !signature.special.empty()))
    return first == "std" || first.starts_with("__") ? "" : first;
  const size_t mark = first.find('_', 2);
  return mark == std::string::npos ? "" : first.substr(0, mark + 1);
}

// A module takes no symbol from NumPy, and may refuse it all the same.
void FitNumpy(const Party& consumer, const ArtifactInfo& numpy, CompatCell& cell) {
  for (const Library& library : consumer.libraries) {
    const NumpyBuild build = library.binary.numpy();
    if (FitOfNumpy(build, numpy.version) != NumpyFit::kFits) {
      cell.state = State::kFails;
      cell.numpy = build;
      cell.consumer_path = library.binary.path;
      return;
    }
    if (build.UsesNumpy() && cell.state == State::kUnrelated) cell.state = State::kLoads;
    if (build.headers == NumpyBuild::Headers::kUnknown && cell.state != State::kFails)
      cell.state = State::kUnknown;
  }
}

void KeepPlatformsOf(const std::vector<Party>& others, std::vector<Party>& parties) {
  std::set<Platform> platforms;
  for (const Party& other : others) platforms.insert(other.build.platform);
  std::erase_if(parties,
                [&](const Party& party) { return !platforms.contains(party.build.platform); });
}

class Matrix {
 public:
  Matrix(Catalog& catalog, const CompatQuestion& question)
      : catalog_(catalog), question_(question), finder_(catalog) {}

  StatusOr<CompatResult> Run() {
    RETURN_IF_ERROR(ReadSides());
    result_.cells.resize(consumers_.size() * providers_.size());
    for (size_t row = 0; row < consumers_.size(); ++row) RETURN_IF_ERROR(FillRow(row));
    RETURN_IF_ERROR(ListMissing());
    return std::move(result_);
  }

 private:
  enum class Whose : uint8_t { kOthers, kProviders, kUnsure };

  StatusOr<std::vector<Party>> PartiesOf(const PackageSpec& spec, Filter filter) {
    const std::string narrowed = Join(filter.Flags(), " ");
    filter.packages = {spec};
    ASSIGN_OR_RETURN(std::vector<Party> parties, ReadParties(catalog_, filter));
    if (parties.empty())
      return Invalid("no indexed artifact with binaries matches ", spec.text,
                     narrowed.empty() ? "" : " and ", narrowed,
                     "; `symdb list` shows what is indexed");
    return parties;
  }

  Status CheckSize() const {
    if (consumers_.size() * providers_.size() + missed_ / 10 > question_.most_cells)
      return OverLimit("the matrix passes the limit of ", Grouped(question_.most_cells),
                       " cells: name versions, or filter it");
    return catalog_.reader().CheckDeadline();
  }

  Status ReadSides() {
    if (question_.file != nullptr) {
      ASSIGN_OR_RETURN(consumers_,
                       PartiesOfFile(catalog_, *question_.file, question_.filter, local_names_));
    } else {
      ASSIGN_OR_RETURN(consumers_, PartiesOf(question_.consumer, question_.filter));
      RETURN_IF_ERROR(ReadImports(catalog_, finder_, consumers_));
    }
    ASSIGN_OR_RETURN(providers_, PartiesOf(question_.provider, question_.filter));
    KeepPlatformsOf(consumers_, providers_);
    KeepPlatformsOf(providers_, consumers_);
    if (providers_.empty()) return Invalid("the two have no builds for the same platform");
    RETURN_IF_ERROR(CheckSize());

    std::set<std::string> needed;
    for (const Party& party : consumers_) {
      result_.consumers.push_back(party.build);
      for (const Library& library : party.libraries) {
        for (const std::string& name : library.binary.needed) needed.insert(KeyOf(party, name));
      }
    }
    for (Party& party : providers_) {
      RETURN_IF_ERROR(AddSplitParts(catalog_, needed, party));
      result_.providers.push_back(party.build);
      pythons_.push_back(PythonsOf(*party.build.artifact));
      for (const auto& [name, index] : party.names) {
        // A copy that is renamed is the provider's own affair.
        if (WithoutVendorHash(name) == name || needed.contains(name))
          keys_.insert(LibraryKey(name));
      }
    }
    // The builds that were asked for may lack a library or a name that the others have.
    if (!question_.provider.version.empty() || !question_.provider.file_name.empty() ||
        !question_.provider.sha256.empty() || question_.filter.python) {
      ASSIGN_OR_RETURN(witnesses_,
                       PartiesOf({.ecosystem = providers_[0].build.artifact->ecosystem,
                                  .name = providers_[0].build.artifact->name},
                                 {.os = question_.filter.os, .arch = question_.filter.arch}));
      for (const Party& party : witnesses_) {
        for (const auto& [name, index] : party.names) {
          if (WithoutVendorHash(name) == name) keys_.insert(LibraryKey(name));
        }
      }
    }
    return OkStatus();
  }

  static std::string KeyOf(const Party& party, std::string_view name) {
    return LibraryKey(LoadName(party.build.platform.os, name));
  }

  StatusOr<std::string> NameOf(db::NameId id) {
    if (id >= kFirstLocalId) return local_names_[id - kFirstLocalId];
    ASSIGN_OR_RETURN(const std::string_view name, catalog_.reader().ReadName(id));
    return std::string(name);
  }

  using Scope = std::vector<const Library*>;

  StatusOr<bool> AnyHas(const Scope& scope, const Import& import) {
    // On macOS and Windows an import must be in the library that it names, or in one that this
    // re-exports.
    const auto named = [&import](const Library* one) {
      return LibraryKey(compat::LoadName(one->binary.platform.os, one->binary.path)) ==
                 import.library ||
             LibraryKey(BaseName(one->binary.soname)) == import.library;
    };
    const bool reexports = std::ranges::any_of(
        scope, [&](const Library* one) { return named(one) && !one->binary.filtees.empty(); });
    for (const Library* library : scope) {
      if (library->binary.platform.os != Os::kLinux && !import.library.empty() && !named(library) &&
          !reexports)
        continue;
      ASSIGN_OR_RETURN(const bool has, finder_.Has(*library, import));
      if (has) return true;
    }
    return false;
  }

  // One that links nothing of the provider's can still be a plug-in of its program.
  static Scope ScopeOf(const Party& provider, std::span<const std::string> needed) {
    std::vector<std::string> start(needed.begin(), needed.end());
    for (const auto& [name, index] : provider.names) {
      const bool other_release = std::ranges::any_of(needed, [&](const std::string& one) {
        return KeyOf(provider, one) == LibraryKey(name) && WithoutVendorHash(name) == name;
      });
      if (other_release || (provider.libraries[index].binary.kind == BinaryKind::kExecutable &&
                            provider.build.artifact->name == "python"))
        start.push_back(name);
    }
    Scope scope;
    for (const size_t index : Reachable(provider, start))
      scope.push_back(&provider.libraries[index]);
    return scope;
  }

  // What the provider's builds have for one list of needs.
  struct Supply {
    std::vector<Scope> scopes;  // By column, and then for the witnesses.
    bool linked = false;
    // By name and version: which of `scopes` have it.
    std::map<std::pair<db::NameId, std::string>, std::vector<bool>> holders;
    std::set<std::string> families;
    std::set<db::NameId> in_families;
    std::map<db::NameId, Whose> strays;
  };

  Supply& SupplyFor(const Party& consumer, const Library& library) {
    std::vector<std::string> needed = library.binary.needed;
    for (const size_t index : Reachable(consumer, needed))
      std::ranges::copy(consumer.libraries[index].binary.needed, std::back_inserter(needed));
    std::erase_if(needed, [&](const std::string& name) {
      return !keys_.contains(KeyOf(consumer, name)) ||
             consumer.names.contains(LoadName(consumer.build.platform.os, name));
    });
    std::ranges::sort(needed);
    const auto [supply, first] = supplies_.try_emplace({consumer.build.platform, needed});
    for (const std::vector<Party>* parties : {&providers_, &witnesses_}) {
      for (size_t i = 0; first && i < parties->size(); ++i) {
        supply->second.scopes.push_back((*parties)[i].build.platform == consumer.build.platform
                                            ? ScopeOf((*parties)[i], needed)
                                            : Scope());
        supply->second.linked = supply->second.linked || !supply->second.scopes.back().empty();
      }
    }
    return supply->second;
  }

  StatusOr<const std::vector<bool>*> Holders(Supply& supply, const Import& import) {
    const auto [holders, first] =
        supply.holders.try_emplace({import.name, Cat(import.version, ' ', import.library)});
    for (size_t i = 0; first && i < supply.scopes.size(); ++i) {
      ASSIGN_OR_RETURN(const bool has, AnyHas(supply.scopes[i], import));
      holders->second.push_back(has);
    }
    return &holders->second;
  }

  // Whether it needs a library that is not the provider's or its own, and whose names would come
  // without a version.
  bool MayComeFromOthers(const Party& consumer, const Binary& binary) const {
    return binary.platform.os != Os::kLinux ||
           std::ranges::any_of(binary.needed, [&](const std::string& need) {
             return !keys_.contains(KeyOf(consumer, need)) && !consumer.names.contains(need) &&
                    std::ranges::count(binary.versions_needed, need, &VersionNeed::library) == 0;
           });
  }

  // For an import that no build of the provider has.
  StatusOr<Whose> Attribute(Supply& supply, const Party& consumer, const Library& library,
                            const Import& import) {
    if (!import.library.empty()) {
      // An export that has a name is stored without its ordinal.
      ASSIGN_OR_RETURN(const std::string name, NameOf(import.name));
      return name.starts_with('#') ? Whose::kUnsure : Whose::kProviders;
    }
    if (const auto known = supply.strays.find(import.name); known != supply.strays.end())
      return known->second;
    Whose& whose = supply.strays[import.name];
    ASSIGN_OR_RETURN(const std::string name, NameOf(import.name));
    const std::string family = Family(name);
    for (auto one = supply.holders.begin();
         one != supply.holders.end() && !family.empty() && !supply.families.contains(family);
         ++one) {
      if (std::ranges::count(one->second, true) == 0 ||
          !supply.in_families.insert(one->first.first).second)
        continue;
      ASSIGN_OR_RETURN(const std::string other, NameOf(one->first.first));
      supply.families.insert(Family(other));
    }
    const Filter same{.os = consumer.build.platform.os, .arch = consumer.build.platform.arch};
    if (family.empty() || !supply.families.contains(family)) {
      if (IsPythonApi(name) || MayComeFromOthers(consumer, library.binary))
        return whose = Whose::kOthers;
      ASSIGN_OR_RETURN(const bool exported, Occurs(catalog_, {{name}}, Side::kExport, same));
      return whose = exported ? Whose::kOthers : Whose::kUnsure;
    }
    ASSIGN_OR_RETURN(const Occurrences found,
                     FindOccurrences(catalog_, {{name}}, Side::kExport, same, {.limit = 1000}));
    whose = Whose::kProviders;
    for (const std::string& need : library.binary.needed) {
      const std::string key = KeyOf(consumer, need);
      if (keys_.contains(key)) continue;
      if (std::ranges::any_of(found.matches, [&](const Match& match) {
            return KeyOf(consumer, match.path) == key;
          }))
        return whose = Whose::kOthers;
      // A needed library of the same project, such as libtorch_python beside libtorch, may have it.
      if (std::ranges::any_of(keys_,
                              [&](const std::string& own) {
                                return key.starts_with(own + '_') || key.starts_with(own + '-');
                              }) &&
          found.matches.empty())
        whose = Whose::kUnsure;
    }
    return whose;
  }

  // Returns whether a library that is there lacks a version node, which no other can make up for.
  bool CheckLibraries(const Party& consumer, const Library& library, const Party& provider,
                      CompatCell& cell) const {
    const Os os = consumer.build.platform.os;
    const auto add = [&cell](const std::string& what) { AddOnce(cell.libraries, what); };
    for (const std::string& need : library.binary.needed) {
      const std::string name = LoadName(os, need);
      if (keys_.contains(LibraryKey(name)) && !consumer.names.contains(name) &&
          !provider.names.contains(name))
        add(name);
    }
    bool lacks_node = false;
    for (const VersionNeed& need : library.binary.versions_needed) {
      const auto found = provider.names.find(need.library);
      if (found == provider.names.end() || need.weak || consumer.names.contains(need.library))
        continue;
      const std::vector<std::string>& nodes =
          provider.libraries[found->second].binary.versions_defined;
      if (nodes.empty() || std::ranges::count(nodes, need.version) > 0) continue;
      add(Cat(need.library, ' ', need.version));
      lacks_node = true;
    }
    return lacks_node;
  }

  Status FillLibrary(const Party& consumer, const Library& library, std::span<CompatCell> cells,
                     const std::vector<bool>& related) {
    Supply& supply = SupplyFor(consumer, library);
    if (!supply.linked) return OkStatus();
    std::vector<std::pair<const Import*, const std::vector<bool>*>> asked;
    for (const Import& import : library.imports) {
      if (!import.library.empty() && !keys_.contains(import.library)) continue;
      ASSIGN_OR_RETURN(const std::vector<bool>* holders, Holders(supply, import));
      asked.emplace_back(&import, holders);
    }
    const auto raise = [&](CompatCell& cell, State state) {
      if (cell.state != State::kFails) cell.state = state;
      if (cell.consumer_path.empty()) cell.consumer_path = library.binary.path;
    };
    for (size_t column = 0; column < cells.size(); ++column) {
      if (!related[column]) continue;
      CompatCell& cell = cells[column];
      if (cell.state == State::kUnrelated) cell.state = State::kLoads;
      const bool lacks_node = CheckLibraries(consumer, library, providers_[column], cell);
      if (!cell.libraries.empty())
        raise(cell, providers_[column].incomplete && !lacks_node ? State::kUnknown : State::kFails);
    }
    for (const auto& [import, holders] : asked) {
      Whose whose = Whose::kProviders;
      if (std::ranges::count(*holders, true) == 0) {
        ASSIGN_OR_RETURN(whose, Attribute(supply, consumer, library, *import));
      }
      for (size_t column = 0; column < cells.size() && whose != Whose::kOthers; ++column) {
        if (!related[column] || (*holders)[column]) continue;
        raise(cells[column], whose == Whose::kUnsure || providers_[column].incomplete
                                 ? State::kUnknown
                                 : State::kFails);
        cells[column].symbols.push_back(
            positions_.try_emplace(import->name, positions_.size()).first->second);
        ++missed_;
      }
      RETURN_IF_ERROR(CheckSize());
    }
    return OkStatus();
  }

  Status FillRow(size_t row) {
    RETURN_IF_ERROR(CheckSize());
    const Party& consumer = consumers_[row];
    const std::span<CompatCell> cells =
        std::span(result_.cells).subspan(row * providers_.size(), providers_.size());
    const uint32_t pythons = PythonsOf(*consumer.build.artifact);
    const std::vector<Requirement> requirements =
        ParseRequirements(consumer.build.artifact->ecosystem, consumer.dependencies);
    std::vector<bool> related;
    for (size_t column = 0; column < cells.size(); ++column) {
      const ArtifactInfo& provider = *providers_[column].build.artifact;
      related.push_back(providers_[column].build.platform == consumer.build.platform &&
                        (pythons & pythons_[column]) != 0);
      for (const Requirement& one : requirements) {
        if (one.name == provider.name && one.ecosystem == provider.ecosystem && one.marker.empty())
          cells[column].allowed = cells[column].allowed.value_or(true) && one.Allows(provider);
      }
    }
    for (const Library& library : consumer.libraries)
      RETURN_IF_ERROR(FillLibrary(consumer, library, cells, related));
    for (size_t column = 0; column < cells.size(); ++column) {
      const ArtifactInfo& provider = *providers_[column].build.artifact;
      if (related[column] && provider.name == kNumpy) FitNumpy(consumer, provider, cells[column]);
    }
    return OkStatus();
  }

  Status ListMissing() {
    std::vector<MissingSymbol> missing(positions_.size());
    for (const auto& [id, position] : positions_) {
      ASSIGN_OR_RETURN(missing[position].name, NameOf(id));
    }
    for (CompatCell& cell : result_.cells) {
      std::ranges::sort(cell.symbols);
      cell.symbols.erase(std::unique(cell.symbols.begin(), cell.symbols.end()), cell.symbols.end());
      for (const uint32_t position : cell.symbols) ++missing[position].cells;
    }
    std::vector<uint32_t> order(missing.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](uint32_t i) {
      return std::pair(UINT64_MAX - missing[i].cells, std::string_view(missing[i].name));
    });
    std::vector<uint32_t> ranks(order.size());
    for (uint32_t rank = 0; rank < order.size(); ++rank) {
      ranks[order[rank]] = rank;
      result_.missing.push_back(std::move(missing[order[rank]]));
      if (question_.explained == 0 || rank < question_.explained)
        RETURN_IF_ERROR(Explain(result_.missing.back()));
    }
    for (CompatCell& cell : result_.cells) {
      for (uint32_t& position : cell.symbols) position = ranks[position];
      std::ranges::sort(cell.symbols);
    }
    return OkStatus();
  }

  Status Explain(MissingSymbol& symbol) {
    constexpr size_t kMostRelatives = 3;
    symbol.explained = true;
    Filter filter{.os = providers_[0].build.platform.os};
    if (std::ranges::all_of(providers_, [&](const Party& one) {
          return one.build.platform == providers_[0].build.platform;
        }))
      filter.arch = providers_[0].build.platform.arch;
    for (const Party& party : providers_) {
      for (const Library& library : party.libraries) {
        const std::string& name = library.package->artifacts[0]->name;
        if (std::ranges::count(filter.packages, name, &PackageSpec::name) == 0)
          filter.packages.push_back({.ecosystem = party.build.artifact->ecosystem, .name = name});
      }
    }
    ASSIGN_OR_RETURN(std::vector<Relative> relatives, FindRelatives(catalog_, symbol.name));
    for (size_t i = 0; i < relatives.size() && symbol.relatives.size() < kMostRelatives; ++i) {
      const auto same = [&](const Relative& other) {
        return other.comparison.changes == relatives[i].comparison.changes;
      };
      if (relatives[i].comparison.Only(Difference::kVariant) ||
          std::ranges::any_of(symbol.relatives, same))
        continue;
      ASSIGN_OR_RETURN(relatives[i].found,
                       FindOccurrences(catalog_, {{relatives[i].name}}, Side::kExport, filter, {}));
      if (!relatives[i].found.matches.empty()) symbol.relatives.push_back(std::move(relatives[i]));
    }
    return OkStatus();
  }

  Catalog& catalog_;
  const CompatQuestion& question_;
  ExportFinder finder_;
  std::vector<Party> consumers_;
  std::vector<Party> providers_;
  std::vector<Party> witnesses_;   // Other builds of the provider, which show whose a name is.
  std::vector<uint32_t> pythons_;  // By column.
  std::set<std::string> keys_;     // Of the provider's libraries.
  std::vector<std::string> local_names_;
  std::map<std::pair<Platform, std::vector<std::string>>, Supply> supplies_;
  std::map<db::NameId, uint32_t> positions_;
  uint64_t missed_ = 0;  // Symbols, in all cells.
  CompatResult result_;
};

}  // namespace
}  // namespace symdb::compat

namespace symdb {

StatusOr<CompatResult> Compat(Catalog& catalog, const CompatQuestion& question) {
  return compat::Matrix(catalog, question).Run();
}

}  // namespace symdb
