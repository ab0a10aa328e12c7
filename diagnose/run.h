// The causes of what failed while the user's own command ran.
#pragma once

#include <string>

#include "core/results/diagnosis.h"
#include "diagnose/text/loader_trace.h"
#include "judge/environment/environment_tree.h"
#include "judge/environment/solver.h"
#include "query/index.h"

namespace symdb {

// What was seen of the command.
struct Observation {
  std::string program;  // Its path.
  Ending ending;
  std::string printed;  // The end of its standard error, and then that of its output.
  LoaderTrace trace;
  std::vector<std::string> unfound_libraries;  // As ctypes.util.find_library was asked for them.
  std::vector<Unchecked> gaps;                 // In those two.
};

StatusOr<Diagnosis> DiagnoseRun(const Observation& observation, Variables variables, Index& index,
                                Solver& solver);

}  // namespace symdb
