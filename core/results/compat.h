// What `compat` answers: the builds of a consumer against those of a provider.
#pragma once

#include "core/records/binary.h"
#include "core/results/queries.h"

namespace symdb {

// The release of a provider that a build was made for, which is more than that the two link.
struct MadeFor {
  enum class Basis : uint8_t {
    kPin,
    kFileName,
    kDate,             // A guess.
    kStableInterface,  // It takes only C names, so it suits every release that has them.
    kUnknown,          // And it matters, since the provider's ABI lasts for one minor release.
  };
  Basis basis = Basis::kUnknown;
  std::string series;  // Such as "2.8". Empty for the last two.
};
constexpr auto Spellings(MadeFor::Basis) {
  return Spelled("pin", "file-name", "date", "stable-interface", "unknown");
}

struct CompatCell {
  enum class State : uint8_t {
    kLoads,
    kFails,
    kUnknown,    // What is missing may be in a package that is not indexed, or a binary is
                 // unreadable.
    kUnrelated,  // For another platform or Python, or the consumer takes nothing from the provider.
  };
  State state = State::kUnrelated;
  std::optional<bool> allowed;  // By the consumer's requirement, if it has one.
  std::optional<bool>
      made_for;  // Whether the consumer was made for this release, if that is known.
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
  std::vector<std::optional<MadeFor>>
      made_for;                        // By consumer. Nothing if there is no such thing to say.
  std::vector<CompatCell> cells;       // A row for each consumer.
  std::vector<MissingSymbol> missing;  // Missed most often first.

  const CompatCell& At(size_t row, size_t column) const {
    return cells[row * providers.size() + column];
  }
};

}  // namespace symdb
