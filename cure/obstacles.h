// What stands in the way of a cure by packages, and the step that removes it.
#pragma once

#include "core/results/cure.h"
#include "cure/test.h"

namespace symdb::cure {

// Each sets the result's obstacle, with its detail and steps, if it finds one. The result has the
// diagnosis of `run`.

// Then no package is tried.
void NoteObstacleToTrials(const Environment& real, const TestRun& run, FixResult& result);
// Once nothing else has helped.
void NoteWhatIsLacking(const Environment& real, const Test& test, const TestRun& run,
                       FixResult& result);

}  // namespace symdb::cure
