// The cures that change a variable. They are tried in the real environment, since they change
// nothing there, and are left to the user: symdb cannot change the shell that started it.
#pragma once

#include "core/results/cure.h"
#include "cure/test.h"

namespace symdb::cure {

// Each variable that brings in something from outside the environment is left out in turn.
StatusOr<std::optional<Cure>> CureByUnsetting(const Environment& real, const Tester& tester,
                                              const Test& test);
// Those that the failure's message names.
StatusOr<std::optional<Cure>> CureByNamedVariable(const Environment& real, const Tester& tester,
                                                  const Test& test, const TestRun& run);
// Those of the diagnosis's fixes that set one.
StatusOr<std::optional<Cure>> CureBySetting(const Environment& real, const Tester& tester,
                                            const Test& test, const Diagnosis& diagnosis);

}  // namespace symdb::cure
