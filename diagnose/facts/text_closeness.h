// How closely a pasted error is tied to each indexed library that exports its symbol. See home.h.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "core/results/reported_error.h"
#include "diagnose/text/clues.h"
#include "query/index.h"

namespace symdb {

// From the closest.
enum class Distance : uint8_t {
  kNeeded,   // The consumer is known to link it.
  kNamed,    // The symbol is named after it.
  kRelated,  // The text shows its package, or other packages take the symbol from it.
  kNone,
};

class Closeness {
 public:
  // All must outlive it. `needs` are those of an indexed build of the consumer, and `importers` are
  // the indexed binaries that import the symbol.
  Closeness(const ReportedError& error, const Clues& clues, Index& index,
            std::span<const std::string> needs, std::span<const Match> importers)
      : error_(error), clues_(clues), index_(index), needs_(needs), importers_(importers) {}

  StatusOr<Distance> Of(const Match& match);

  // Whether a library that is neither needed nor named only has the code linked into it.
  StatusOr<bool> HoldsCopy(const Match& match);

 private:
  bool IsShown(const Match& match) const;
  StatusOr<bool> OthersImportFrom(const Match& match);
  StatusOr<bool> IsOfItsOwnKind(const Match& match, const ArtifactContents& contents,
                                const Binary& binary);

  const ReportedError& error_;
  const Clues& clues_;
  Index& index_;
  std::span<const std::string> needs_;
  std::span<const Match> importers_;
  // The stem of each library that an importer needs, with the importer's package.
  std::optional<std::set<std::pair<std::string, std::string>>> importers_needs_;
};

}  // namespace symdb
