// doctor's second step: one finding for each root cause.
//
// One wrong package can break a hundred modules, each for a hundred symbols. So a failure is
// examined once however many modules meet it, a few symbols stand for the rest, and findings with
// one cause and one culprit become one.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "diagnose/causes/table.h"
#include "diagnose/facts/inspection.h"
#include "judge/environment/importer.h"

namespace symdb {

struct RootCause {
  Diagnosed diagnosed;
  std::vector<const LoadFailure*> failures;  // That it explains.
  bool is_first = false;                     // One of those is the error that an import prints.
  bool at_import = false;                    // One happens before the package is used.
  std::set<std::string> known_symbols;
};

// The same for every attempt that meets the failure.
std::string FailureKey(const Attempt& attempt, const LoadFailure& failure);

class RootCauses {
 public:
  explicit RootCauses(const Inspection& inspection) : inspection_(inspection) {}

  Status Add(const Attempt& attempt, const LoadFailure& failure);  // Which must outlive it.
  // For a file that fails with no failure of the loader's.
  void Add(const Facts& facts);

  // Those that imports run into first come first, and of them those that affect the most files.
  std::vector<RootCause> Take();

 private:
  size_t Merge(Diagnosed diagnosed);
  std::string SignatureOf(const Attempt& attempt, const LoadFailure& failure) const;

  const Inspection& inspection_;
  std::vector<RootCause> causes_;
  std::map<std::pair<Cause, std::string>, size_t> by_culprit_;  // Positions in `causes_`.
  std::map<std::string, std::vector<size_t>> by_failure_;
};

}  // namespace symdb
