// The questions that read only the index. The command line, C++, Python and HTTP all ask them here,
// so they cannot disagree. None opens a file that an argument names.
#pragma once

#include <variant>

#include "api/arguments.h"
#include "core/compat.h"
#include "core/maintenance_results.h"
#include "query/catalog.h"

namespace symdb {

using Reply = std::variant<LookupResult, LibraryResult, SearchResult, HistoryResult, DiffResult,
                           CompatResult, ArtifactsResult, SymbolsResult, StatsResult>;

struct Question {
  std::string_view name;
  std::string_view operands;  // Each is required. Separated by spaces, as the options are.
  std::string_view options;
  StatusOr<Reply> (*answer)(Catalog&, const Arguments&, const Filter&, const Page&);
};

std::span<const Question> Questions();
bool IsFlag(std::string_view option);

// Refuses an argument that the question does not take.
StatusOr<Reply> Ask(Catalog& catalog, std::string_view name, const Arguments& arguments);

bool IsFound(const Reply& reply);  // What the exit status says.
std::string ToJson(const Reply& reply);

}  // namespace symdb
