#include "cli/arguments.h"
#include "cli/handlers.h"
#include "cli/output.h"
#include "query/lookup.h"

namespace symdb::cli {
namespace {

StatusOr<Exit> RunLookup(const Invocation& invocation, Side side) {
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  Catalog catalog(question.generation);
  Exit exit = Exit::kSuccess;
  bool first = true;
  for (const std::string& symbol : invocation.All("SYMBOL")) {
    ASSIGN_OR_RETURN(const LookupResult result,
                     Lookup(catalog, symbol, side, question.filter, question.page));
    if (!std::exchange(first, false) && !invocation.Has("json")) Print("\n");
    exit = std::max(exit, Answer(invocation, result.found.paging.total > 0, result));
  }
  return exit;
}

}  // namespace

StatusOr<Exit> RunWhoExports(const Invocation& invocation) {
  return RunLookup(invocation, Side::kExport);
}
StatusOr<Exit> RunWhoImports(const Invocation& invocation) {
  return RunLookup(invocation, Side::kImport);
}

}  // namespace symdb::cli
