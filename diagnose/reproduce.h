// Finds a pasted error again in an environment on this machine, where its cause can be proved.
#pragma once

#include <optional>
#include <vector>

#include "diagnose/doctor.h"
#include "diagnose/text/clues.h"

namespace symdb {

// The environment that the errors happened in, if the text's paths lead to one here.
std::optional<EnvironmentTree> FindLocalEnvironment(const std::vector<ReportedError>& errors,
                                                    const Clues& clues, const Variables& variables);

// Puts the environment's word in place of the text's, for the errors that the model does not show.
void AddInstalledPackages(const Environment& environment, Clues& clues);

// doctor's answer, for the failures that are this error. It has no finding if there is none.
StatusOr<Diagnosis> Reproduce(EnvironmentTree& opened, Index& index, Solver& solver,
                              const ReportedError& error);

// Where a text's errors have given no cause, doctor's findings about the packages that the text
// names take their place. So do those about the environment's Python.
Status FallBackOnDoctor(std::string_view text, EnvironmentTree& opened, Index& index,
                        Solver& solver, Diagnosis& result);

}  // namespace symdb
