// What `compat` answers: the builds of a consumer against those of a provider.
#pragma once

#include "core/records/binary.h"
#include "core/results/queries.h"

namespace symdb {

struct CompatCell {
  enum class State : uint8_t {
    kLoads,
    kFails,
    kUnknown,    // What is missing may be in a package that is not indexed, or a binary is
                 // unreadable.
    kUnrelated,  // For another platform or Python, or the consumer takes nothing from the provider.
  };
  State state = State::kUnrelated;
  std::optional<bool> allowed;         // By the consumer's requirement, if it has one.
  std::vector<uint32_t> symbols;       // That are missing: positions in CompatResult::missing.
  std::vector<std::string> libraries;  // That are missing, and version nodes as "LIBRARY NODE".
  std::optional<NumpyBuild> numpy;     // Of a module that refuses this NumPy.
  std::string consumer_path;           // Of a binary that fails.
};
constexpr auto Spellings(CompatCell::State) {
  return Spelled("loads", "fails", "unknown", "unrelated");
}

struct MissingSymbol {
  std::string name;
  uint64_t cells = 0;
  bool explained = false;           // Its relatives were looked for.
  std::vector<Relative> relatives;  // Among the provider's builds.
};

struct CompatResult {
  struct Build {
    ArtifactPtr artifact;
    Platform platform;
  };
  std::vector<Build> consumers;
  std::vector<Build> providers;
  std::vector<CompatCell> cells;       // A row for each consumer.
  std::vector<MissingSymbol> missing;  // Missed most often first.

  const CompatCell& At(size_t row, size_t column) const {
    return cells[row * providers.size() + column];
  }
};

}  // namespace symdb
