// Tries changes to an environment in the model, and offers those that work.
#pragma once

#include <set>
#include <string>

#include "diagnose/case.h"

namespace symdb {

// What fails in an environment as it is. A fix may leave other findings standing, but add none.
struct Baseline {
  std::set<std::string> problems;
  std::vector<std::string> files;  // That were loaded on request, besides the modules.

  void Add(const Failure& failure);
};

// Fills in the finding's fixes, the smallest change first.
Status FindFixes(const Case& at_hand, const Baseline& baseline, Verdict& verdict);

}  // namespace symdb
