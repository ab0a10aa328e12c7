// The test that a cure has to pass: a real import, or the user's own command.
#pragma once

#include <set>
#include "cure/runner.h"
#include "diagnose/run.h"
#include "judge/environment/environment.h"

namespace symdb::cure {

struct Test {
  std::vector<std::string> modules;  // Imported in this order, in one process.
  Step command;                      // In their place.
  bool activates = false;            // conda's scripts for `conda activate` run before it.

  Step StepIn(const Environment& real) const;
  // Otherwise it is the user's own program, which may do anything.
  bool OnlyImports() const;
};

// What one run of a test showed.
struct TestRun {
  bool passed = false;
  std::vector<std::string> modules;  // Of the test.
  Observation observation;
  // The exception, the crash, or else the last line that was printed.
  std::string error;
  // Every exception of the chain, with the lines that follow it.
  std::string messages;
  std::vector<std::string> frames;  // The files of the traceback, the innermost first.
  // These are as in probe.py.
  std::vector<std::string> related;
  std::vector<std::string> loaded;
  std::vector<std::string> hidden;
  std::vector<std::string> libraries;
  std::vector<std::string> variables;
  std::set<std::string> imported;

  // The same for one failure with any versions, and in any copy of the environment.
  std::string Signature() const;
};

// Fills in `error`, `messages` and `frames` from what Python printed.
void ReadTraceback(std::string_view printed, TestRun& run);
void ReadProbeNotes(std::string_view notes, TestRun& run);

class Tester {
 public:
  // Both must outlive it.
  Tester(const Runner& runner, const Environment& real, std::chrono::seconds limit)
      : runner_(runner), real_(real), limit_(limit) {}

  // `prefix` is that of the real environment, in which it writes no bytecode, or of a copy.
  StatusOr<TestRun> Run(const Test& test, const std::string& prefix,
                        ChildVariables variables = ChildVariables::OfUser()) const;
  // Those that cannot be imported in a process of their own.
  StatusOr<std::vector<std::string>> Failing(const std::vector<std::string>& modules,
                                             const std::string& prefix) const;

 private:
  Step StepOf(const Test& test, const std::string& prefix, const ChildVariables& variables) const;
  std::string Moved(const std::string& word, const std::string& prefix) const;

  const Runner& runner_;
  const Environment& real_;
  std::chrono::seconds limit_;
};

// As in `import a.b`.
bool IsModuleName(std::string_view name);

}  // namespace symdb::cure
