// The cure for a package that no release of its own makes work with this Python: the same packages
// in a new venv of another one. Only the Pythons that the machine already has are tried.
#pragma once

#include "cure/test.h"
#include "cure/trial_copy.h"

namespace symdb::cure {

struct FoundPython {
  PythonVersion version;
  std::string program;
};

// Whether another Python could make a difference: no library of the system is missing, and the
// failure is of a kind that a change of the language or its standard library causes.
bool SpeaksOfPythonItself(const TestRun& run, const Diagnosis& diagnosis);

// The nearest versions come first. None unless `real` is a venv whose packages can be listed again.
std::vector<FoundPython> OtherPythonsFor(const Environment& real);

// It is tried in the place of the copy, and left to the user.
StatusOr<std::optional<Cure>> CureByOtherPython(const Environment& real, const FoundPython& python,
                                                TrialCopy& copy, const Tester& tester,
                                                const std::vector<Test>& tests);

}  // namespace symdb::cure
