// One line of the search: what has been ruled out so far, and why.
#pragma once

#include <map>
#include <set>

#include "core/results/pick.h"

namespace symdb::pick {

struct Branch {
  std::map<std::string, std::set<std::string>> clauses;  // By package, such as "!=2.11.0".
  std::set<std::string> added_hosts;  // That a package needs, and does not require.
  std::set<std::string> taken_unindexed;

  std::vector<PickResult::Rejected> rejected;
  std::vector<Finding> clashes;  // One for each step that led here.
  std::vector<Unchecked> unindexed;
};

}  // namespace symdb::pick
