// Options that several commands share, as values.
#pragma once

#include "cli/command.h"
#include "core/filter.h"
#include "db/generations.h"

namespace symdb::cli {

StatusOr<std::string> IndexFolder(const Invocation& invocation);
StatusOr<uint64_t> NumberOption(const Invocation& invocation, std::string_view name,
                                uint64_t fallback);
// From the filter options, and the operand PACKAGE.
StatusOr<Filter> FilterOf(const Invocation& invocation);

struct Question {
  Filter filter;
  Page page;
  db::Generation generation;
};

// Checks the options, and then opens the index.
StatusOr<Question> QuestionOf(const Invocation& invocation);

}  // namespace symdb::cli
