// A DLL that has all its imports, and crashes all the same.
//
// From toolset 14.40 on, the compiler fills in a std::mutex itself. An earlier msvcp140.dll expects
// to have done that, and follows a null pointer as it locks the mutex. If that happens while the
// DLL starts, Python says "initialization routine failed". A build may opt out, so the toolset's
// version alone does not tell; its imports do.
#pragma once

#include "judge/loader/graph.h"

namespace symdb::windows {

std::optional<FailedStart> CheckCppRuntime(const ProcessGraph& graph, const Loaded& object);

}  // namespace symdb::windows
