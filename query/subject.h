// From the text of a question to the names that it means.
#pragma once

#include "core/base/status.h"
#include "core/results/queries.h"
#include "query/symbol_spec.h"

namespace symdb {

class Catalog;

struct Subject {
  Reading reading;
  SymbolSpec spec;
  std::optional<Signature> typed;  // For C++ text.
};

// Text that is an indexed name is taken as it is. Otherwise quotes and the like come off, and C++
// text stands for the indexed names that it describes.
StatusOr<Subject> Understand(Catalog& catalog, std::string_view text);

}  // namespace symdb
