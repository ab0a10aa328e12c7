// symdb's own process: its program, its variables, its threads and its signals.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <string>
#include <vector>
#include "core/base/status.h"

namespace symdb {

// Call it first. On Linux, passing the limit on a file's size is then an error like a full disk,
// and no signal. On Windows the three streams pass their bytes unchanged.
void PrepareProcess();

std::string PathOfOwnProgram();
// As NAME=VALUE. On Windows, where their case makes no difference, the names are in capitals.
std::vector<std::string> AllVariables();

// These two are for the launcher of a source build, which Windows does not have.
// Runs another program in this process, so that signals and the exit status need no forwarding.
// Returns only if it cannot.
Status BecomeProgram(const std::string& path, char** argv);
// Moves the variable's value, if it has one, to another name.
void RenameVariable(const std::string& name, const std::string& new_name);

uint64_t OwnThreadId();  // No other running thread of any process has it.
void LowerThreadPriority();

// Whether writing to a pipe that nobody reads ends the process, as it does at the start.
void SetBrokenPipeFatal(bool is_fatal);
void SetCtrlCFatal(bool is_fatal);

// From now on the first Ctrl-C or request to end only sets this flag.
const std::atomic<bool>& CatchInterruption();
bool WasInterrupted();
// Ends the process as that signal would have.
void DieOfInterruption();

// Call it before any thread starts. Ctrl-C and a request to end then wait for the second function,
// which returns whether one came.
void HoldInterruptions();
bool AwaitInterruption(std::chrono::seconds limit);

struct Crash {
  bool is_illegal_instruction = false;
  std::string description;  // Such as "Segmentation fault".
};
// Nothing for a signal that comes from outside a process.
std::optional<Crash> CrashOfSignal(int signal);

// Keeps the C library from opening the host's modules to look up names. A static program would get
// a second, other C library with them.
void UseBuiltInNameServices();

}  // namespace symdb
