#include "query/compat_matrix.h"

#include <algorithm>
#include <numeric>

#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/packaging/requirement.h"
#include "judge/abi/numpy.h"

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

// A module takes no symbol from NumPy, and may refuse it all the same.
void FitNumpy(const Party& consumer, const ArtifactInfo& numpy, CompatCell& cell) {
  for (const Library& library : consumer.libraries) {
    const NumpyBuild build = library.binary.numpy;
    if (NumpyRefusal(build, numpy.version)) {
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

class Matrix {
 public:
  Matrix(Catalog& catalog, ExportFinder& finder, std::span<const Party> consumers,
         Providers& providers, uint64_t most_cells)
      : catalog_(catalog),
        finder_(finder),
        consumers_(consumers),
        suppliers_(providers),
        providers_(providers.builds()),
        most_cells_(most_cells) {}

  StatusOr<CompatResult> Run() {
    RETURN_IF_ERROR(CheckSize());
    for (const Party& party : consumers_) result_.consumers.push_back(party.build);
    for (const Party& party : providers_) {
      result_.providers.push_back(party.build);
      pythons_.push_back(Pythons(*party.build.artifact));
    }
    result_.cells.resize(consumers_.size() * providers_.size());
    for (size_t row = 0; row < consumers_.size(); ++row) RETURN_IF_ERROR(FillRow(row));
    RETURN_IF_ERROR(ListMissing());
    return std::move(result_);
  }

 private:
  uint32_t Pythons(const ArtifactInfo& artifact) {
    const auto [known, first] = pythons_by_outline_.try_emplace(db::Encode(OutlineOf(artifact)));
    if (first) known->second = PythonsOf(artifact);
    return known->second;
  }

  Status CheckSize() const {
    if (consumers_.size() * providers_.size() + missed_ / 10 > most_cells_)
      return OverLimit("the matrix passes the limit of ", Grouped(most_cells_),
                       " cells: name versions, or filter it");
    return catalog_.reader().CheckDeadline();
  }

  // Returns whether a library that is there lacks a version node, which no other can make up for.
  bool CheckLibraries(const Party& consumer, const Library& library, const Party& provider,
                      CompatCell& cell) const {
    const Os os = consumer.build.platform.os;
    const auto add = [&cell](const std::string& what) { AddOnce(cell.libraries, what); };
    for (size_t i = 0; i < library.binary.needed.size(); ++i) {
      const std::string name = LoadName(os, library.binary.needed[i]);
      if (library.binary.KindOfNeed(i) == NeedKind::kWeak ||
          !suppliers_.OwnsLibrary(LibraryKey(name)) || consumer.names.contains(name))
        continue;
      if (!provider.names.contains(name) ||
          suppliers_.IsMisplaced(provider, consumer, library.binary, name))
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
    Supply& supply = suppliers_.SupplyFor(consumer, library);
    if (!supply.linked) return OkStatus();
    std::vector<std::pair<const Import*, const std::vector<bool>*>> asked;
    for (const Import& import : library.imports) {
      if (!import.library.empty() && !suppliers_.OwnsLibrary(import.library)) continue;
      ASSIGN_OR_RETURN(const std::vector<bool>* holders, suppliers_.Holders(supply, import));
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
        raise(cell, supply.is_partial[column] && !lacks_node ? State::kUnknown : State::kFails);
    }
    for (const auto& [import, holders] : asked) {
      if (std::ranges::equal(related, *holders, std::less_equal())) continue;
      ASSIGN_OR_RETURN(const Whose whose, suppliers_.Blame(supply, consumer, library, *import));
      for (size_t column = 0; column < cells.size() && whose != Whose::kOthers; ++column) {
        if (!related[column] || (*holders)[column]) continue;
        raise(cells[column], whose == Whose::kUnsure || supply.is_partial[column] ? State::kUnknown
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
    const uint32_t pythons = Pythons(*consumer.build.artifact);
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
      ASSIGN_OR_RETURN(missing[position].name, finder_.NameOf(id));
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
    }
    for (CompatCell& cell : result_.cells) {
      for (uint32_t& position : cell.symbols) position = ranks[position];
      std::ranges::sort(cell.symbols);
    }
    return OkStatus();
  }

  Catalog& catalog_;
  ExportFinder& finder_;
  const std::span<const Party> consumers_;
  Providers& suppliers_;
  const std::span<const Party> providers_;
  const uint64_t most_cells_;
  std::vector<uint32_t> pythons_;  // By column.
  std::map<std::string, uint32_t> pythons_by_outline_;
  std::map<db::NameId, uint32_t> positions_;
  uint64_t missed_ = 0;  // Symbols, in all cells.
  CompatResult result_;
};

}  // namespace

void KeepPlatformsOf(std::span<const Party> others, std::vector<Party>& parties) {
  std::set<Platform> platforms;
  for (const Party& other : others) platforms.insert(other.build.platform);
  std::erase_if(parties,
                [&](const Party& party) { return !platforms.contains(party.build.platform); });
}

StatusOr<CompatResult> FillMatrix(Catalog& catalog, ExportFinder& finder,
                                  std::span<const Party> consumers, Providers& providers,
                                  uint64_t most_cells) {
  return Matrix(catalog, finder, consumers, providers, most_cells).Run();
}

}  // namespace symdb::compat
