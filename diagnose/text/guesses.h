// The state that the ranking of one error's causes shares.
#pragma once

#include <string>
#include <vector>

#include "core/diagnosis.h"
#include "core/results.h"
#include "diagnose/text/clues.h"
#include "query/catalog.h"

namespace symdb {

struct Guesses {
  // From this score on, a cause is called likely.
  static constexpr int kLikely = 70;

  const ReportedError& error;
  const Clues& clues;
  Catalog* catalog;
  std::vector<WantedPackage>& wanted;
  std::vector<std::pair<int, Finding>> scored;
  std::string caveat;  // Evidence that goes with every finding.

  // The result is valid until the next call.
  Finding& Add(int score, Cause cause, std::string summary);
  // Not put into any model, and marked so.
  Fix Suggest(const ArtifactInfo& build) const;
  Filter SamePlatform() const { return {.os = error.os, .arch = clues.arch}; }
  Arch UsualArch() const {
    return clues.arch.value_or(error.os == Os::kMacos ? Arch::kArm : Arch::kX86);
  }
  std::string Consumer() const;
  // Says so, if the builds that the findings go by may be for another architecture than the text.
  void NoteArch(Arch used);
};

Status GuessAtSymbol(Guesses& guesses);

// Whether the path lies outside every Python environment that the text shows.
bool OutsideEnvironment(const Clues& clues, std::string_view path);

}  // namespace symdb
