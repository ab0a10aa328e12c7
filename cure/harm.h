// Whether a change that passes the test breaks something else. The model says where to look, and a
// real import decides.
#pragma once

#include "cure/test.h"
#include "cure/trial_copy.h"

namespace symdb::cure {

class HarmCheck {
 public:
  // Both must outlive it.
  HarmCheck(const Environment& real, const Tester& tester) : real_(real), tester_(tester) {}

  // The first failure that is new in the copy. `passing` is the run of the test there.
  StatusOr<std::optional<TestRun>> Find(TrialCopy& copy, const std::vector<PackageChange>& changes,
                                        const TestRun& passing);

  // From now on it has to import, though it does not in the real environment.
  void Keep(const std::string& module) { kept_.insert(module); }
  // Those that imported in the last copy without harm.
  const std::vector<std::string>& working() const { return working_; }

 private:
  StatusOr<bool> WorkedBefore(const std::string& module);

  const Environment& real_;
  const Tester& tester_;
  std::set<std::string> kept_;
  std::map<std::string, bool> worked_;
  std::vector<std::string> working_;
};

// Those that the model says must load, and cannot.
StatusOr<std::vector<std::string>> FilesThatFailInModel(EnvironmentTree& opened);

}  // namespace symdb::cure
