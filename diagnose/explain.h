// The causes of the errors in a pasted text.
#pragma once

#include <string>
#include <string_view>

#include "diagnose/doctor.h"

namespace symdb {

struct ExplainOptions {
  EnvironmentTree* environment = nullptr;  // Where the errors happened, if the user said.
  // Otherwise, if set, the environment that the text names is looked for on this machine. Without
  // either, no file is read.
  const Variables* local = nullptr;
};

StatusOr<Diagnosis> Explain(std::string_view pasted, Index& index, const ExplainOptions& options);

}  // namespace symdb
