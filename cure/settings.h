// The cures that change a variable. They are tried in the real environment, since they change
// nothing there, and are left to the user: symdb cannot change the shell that started it.
//
// A variable may be what keeps the user's own program from doing harm, as DRY_RUN is. So a test
// that does more than import is run only with changes to Python's and the loader's variables, and
// only if the user allows it.
#pragma once

#include "core/results/cure.h"
#include "cure/test.h"

namespace symdb::cure {

class VariableTrials {
 public:
  // `ask` is called at most once. All must outlive it.
  VariableTrials(const Environment& real, const Tester& tester, const Test& test,
                 std::function<bool()> ask)
      : real_(real), tester_(tester), test_(test), ask_(std::move(ask)) {}

  // Leaves out each variable that brings in something from outside the environment, and those that
  // the packages have read.
  StatusOr<std::optional<Cure>> ByUnsetting(const TestRun& run);
  // Sets or leaves out those that the failure's message names.
  StatusOr<std::optional<Cure>> ByNamedVariable(const TestRun& run);
  // Some conda packages need the variables that activating their environment sets.
  StatusOr<std::optional<Cure>> ByActivating();
  // Those of the diagnosis's fixes that set one.
  StatusOr<std::optional<Cure>> BySetting(const Diagnosis& diagnosis);

  bool was_refused() const { return is_allowed_ == false; }

 private:
  bool MayRun();
  // `steps` are a shell's `export` and `unset`.
  StatusOr<std::optional<Cure>> FirstThatWorks(const std::vector<Step>& steps);

  const Environment& real_;
  const Tester& tester_;
  const Test& test_;
  std::function<bool()> ask_;
  std::optional<bool> is_allowed_;
};

}  // namespace symdb::cure
