// The causes of the errors in a pasted text.
#pragma once

#include <string>
#include <string_view>

#include "diagnose/doctor.h"
#include "diagnose/text/clues.h"

namespace symdb {

struct ExplainOptions {
  EnvironmentTree* environment = nullptr;  // Where the errors happened, if the user said.
  // Otherwise, if set, the environment that the text names is looked for on this machine. Without
  // either, no file is read.
  const Variables* local = nullptr;
};

StatusOr<Diagnosis> Explain(std::string_view pasted, Index& index, Solver& solver,
                            const ExplainOptions& options);

// The two steps of that, which `run` takes too. The first fills `result.errors` from a text that
// has been through Unwrap. The second needs at least one, and proves what it can in `opened`.
Status ReadErrors(std::string_view text, Index& index, Diagnosis& result);
Status ExplainErrors(Clues clues, EnvironmentTree* opened, Index& index, Solver& solver,
                     Diagnosis& result);

// Drops the errors past the limit, and says so in a note.
void KeepFirstErrors(Diagnosis& result);

// A package that tries libavutil.so.56 to libavutil.so.60 in turn needs only one. That which the
// system's packages have is kept, unless some other error shows that one was found.
void KeepOneOfAlternatives(Diagnosis& result);

}  // namespace symdb
