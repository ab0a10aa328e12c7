// What the search for a cause works with, and what it yields.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/diagnosis.h"
#include "diagnose/environment/ownership.h"
#include "diagnose/importer.h"
#include "query/catalog.h"

namespace symdb {

struct Case {
  Tree& tree;
  Environment& environment;
  const Ownership& owners;
  Catalog* catalog;  // Null if there is no index.

  // The file's name and, in brackets, its package or its folder.
  std::string Describe(const std::string& path) const;
  Filter SamePlatform() const;
};

// Something to do other than to install a package. It is offered only if the model bears it out.
struct Adjustment {
  std::string summary;
  std::optional<std::string> library_path;  // The variable's new value.
  std::optional<std::string> preload;
  std::string patched;  // A file that is given one more library to load.
  std::string added_need;
};

// A finding whose fixes are still to be tried.
struct Verdict {
  Finding finding;
  std::vector<Symbol> symbols;
  std::vector<const InstalledPackage*> providers;  // Whose other builds may have what is missing.
  std::vector<ArtifactPtr> offers;                 // Indexed builds that have it.
  const InstalledPackage* consumer = nullptr;      // Whose other builds may not need it.
  std::vector<Adjustment> adjustments;
  std::vector<Fix> advice;                                         // What the model cannot try.
  std::set<std::pair<Ecosystem, std::string>> missing_companions;  // That an offer would need too.
  std::vector<const Failure*> failures;
};

// One verdict for each cause that the failure has.
StatusOr<std::vector<Verdict>> FindCauses(const Case& at_hand, const Attempt& attempt,
                                          const Failure& failure);

// For a module whose file name shows that it is for another interpreter.
Verdict ForeignModuleCause(const Case& at_hand, const std::string& path);

// The parts of FindCauses. Each fills in a verdict that has its consumer and its message.
Status ExplainMissingLibrary(const Case& at_hand, const Failure& failure, Verdict& verdict);
Status ExplainMissingSymbol(const Case& at_hand, const Attempt& attempt, const Failure& failure,
                            const std::optional<Symbol>& symbol, Verdict& verdict);

// Returns whether the file at `path` is not what its package installed, and if so says it.
bool ExplainClobbered(const Case& at_hand, const std::string& path, bool unowned_too,
                      Verdict& verdict);

void Conclude(Verdict& verdict, Cause cause, Confidence confidence, std::string summary);

// The name as people read it, cut to fit in a sentence.
std::string ShortName(std::string_view symbol);

// "1.0, 1.1", or for many "1.0 to 1.9 (7 indexed versions)".
std::string VersionsPhrase(Ecosystem ecosystem, std::vector<std::string> versions);

}  // namespace symdb
