// The search for a change of packages with which a test passes.
//
// Each failure gives ideas (ideas.h), and the one of the lowest rank is tried next, in a copy of
// the environment. A trial that ends in another failure may have cured the first of two: tsdate
// needs a later scipy, and then a NumPy that numba takes. So that failure gives ideas too, which
// are tried on top of the change. They rank the higher, the less the change looks like progress.
#pragma once

#include <functional>
#include <list>
#include "api/console.h"
#include "cure/harm.h"
#include "cure/ideas.h"

namespace symdb::cure {

struct SearchLimits {
  uint64_t trials = 0;
  uint64_t bytes = 0;
};

// What the model makes of a failure.
using DiagnoseFailure = std::function<StatusOr<Diagnosis>(const TestRun&)>;

class CureSearch {
 public:
  struct Tools {
    const Environment& real;
    TrialCopy& copy;
    const Tester& tester;
    HarmCheck& harm;
    DiagnoseFailure diagnose;
    Console& console;
  };
  // It notes each trial in the result, and the limit that ends it.
  CureSearch(Tools tools, SearchLimits limits, FixResult& result)
      : tools_(std::move(tools)), limits_(limits), result_(result) {}

  // The test fails in the real environment, as `run` and `diagnosis` say. Gives all that was done,
  // `start` included, or nothing if no cure was found.
  StatusOr<std::optional<Proposal>> Find(const Test& test, const TestRun& run,
                                         const Diagnosis& diagnosis);
  // The same on top of the cure of another test.
  StatusOr<std::optional<Proposal>> FindAfter(const Test& test, const Proposal& start);

 private:
  // A change, and the failure that is left with it.
  struct State {
    Proposal done;
    TestRun run;
    uint64_t bytes = 0;  // Of the files that differ from the real environment's.
  };
  struct Line {
    int rank = 0;
    std::shared_ptr<const State> from;
    std::optional<Idea> idea;  // Nothing if the state's own ideas are still to be found.
  };
  struct Trial {
    TriedCure tried;
    State state;
  };

  StatusOr<std::optional<Proposal>> Run();
  void AddLines(int rank, const std::shared_ptr<const State>& state, std::vector<Idea> ideas);
  Status Expand(const Line& line);
  std::optional<Proposal> NextProposal(Line& line);
  StatusOr<Trial> Try(const State& from, Proposal proposal);
  Status Judge(const State& from, Trial& trial);
  void FollowUp(const Line& line, Trial trial);
  bool IsWithinLimits();

  Tools tools_;
  SearchLimits limits_;
  FixResult& result_;
  Test test_;
  std::list<Line> lines_;
  std::set<std::vector<std::string>> proposed_;
  std::map<std::vector<PackageChange>, std::pair<std::string, bool>>
      known_;  // The signature, and whether it was harm.
  uint64_t bytes_ = 0;
};

}  // namespace symdb::cure
