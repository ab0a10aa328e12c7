// The cures that change a variable. They are tried in the real environment, since they change
// nothing there, and are left to the user: symdb cannot change the shell that started it.
#pragma once

#include "core/results/cure.h"
#include "cure/test.h"

namespace symdb::cure {

// Leaves out each variable that brings in something from outside the environment, and those that
// the packages have read.
StatusOr<std::optional<Cure>> CureByUnsetting(const Environment& real, const Tester& tester,
                                              const Test& test, const TestRun& run);
// Sets or leaves out those that the failure's message names.
StatusOr<std::optional<Cure>> CureByNamedVariable(const Environment& real, const Tester& tester,
                                                  const Test& test, const TestRun& run);
// Some conda packages need the variables that activating their environment sets.
StatusOr<std::optional<Cure>> CureByActivating(const Environment& real, const Tester& tester,
                                               Test test);
// Those of the diagnosis's fixes that set one.
StatusOr<std::optional<Cure>> CureBySetting(const Environment& real, const Tester& tester,
                                            const Test& test, const Diagnosis& diagnosis);

}  // namespace symdb::cure
