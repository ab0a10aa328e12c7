#include "cli/arguments.h"
#include "cli/handlers.h"
#include "cli/output.h"
#include "db/verify.h"
#include "query/inventory.h"
#include "query/remove.h"
#include "query/tables.h"

namespace symdb::cli {
namespace {

StatusOr<Exit> RunArtifacts(const Invocation& invocation, bool with_contents) {
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  Catalog catalog(question.generation);
  ASSIGN_OR_RETURN(const ArtifactsResult result,
                   ListArtifacts(catalog, with_contents, question.filter, question.page));
  return Answer(invocation, !result.artifacts.empty(), result);
}

}  // namespace

StatusOr<Exit> RunShow(const Invocation& invocation) { return RunArtifacts(invocation, true); }
StatusOr<Exit> RunList(const Invocation& invocation) { return RunArtifacts(invocation, false); }

StatusOr<Exit> RunSymbols(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  Catalog catalog(question.generation);
  const Side side = invocation.Has("imports") ? Side::kImport : Side::kExport;
  ASSIGN_OR_RETURN(const SymbolsResult result,
                   ListSymbols(catalog, side, question.filter, question.page));
  return Answer(invocation, !result.matches.empty(), result, invocation.Has("demangle"));
}

StatusOr<Exit> RunStats(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  return Answer(invocation, true, Stats(question.generation));
}

StatusOr<Exit> RunRemove(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Filter filter, FilterOf(invocation));
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  ASSIGN_OR_RETURN(const RemoveResult result,
                   RemoveArtifacts(folder, filter, invocation.Has("dry-run")));
  return Answer(invocation, !result.removed.empty(), result);
}

StatusOr<Exit> RunVerify(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  ASSIGN_OR_RETURN(const VerifyResult result, db::Verify(folder));
  return Answer(invocation, result.problems.empty(), result);
}

}  // namespace symdb::cli
