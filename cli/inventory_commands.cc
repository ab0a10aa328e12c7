#include "cli/arguments.h"
#include "cli/handlers.h"
#include "cli/output.h"
#include "core/url.h"
#include "db/verify.h"
#include "query/inventory.h"
#include "query/remove.h"
#include "query/tables.h"
#include "query/transfer.h"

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

StatusOr<Exit> RunExport(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  Catalog catalog(question.generation);
  ASSIGN_OR_RETURN(const ExportResult result,
                   Export(catalog, question.filter, invocation.Value("FILE")));
  return Answer(invocation, true, result);
}

StatusOr<Exit> RunMerge(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  // Downloads come first, so that the index is not held while they run.
  std::vector<File> downloads;
  for (const std::string& source : invocation.All("SOURCE")) {
    if (!Contains(source, "://")) continue;
    StatusOr<File> file = DownloadOperand(invocation, source);
    RETURN_IF_ERROR(InContext(WithoutCredentials(source), file.status()));
    downloads.push_back(*std::move(file));
  }
  auto next = downloads.begin();
  ASSIGN_OR_RETURN(const MergeResult result,
                   Merge(folder, invocation.All("SOURCE"),
                         [&next](const std::string&) { return std::move(*next++); }));
  return Answer(invocation, true, result);
}

StatusOr<Exit> RunVerify(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  ASSIGN_OR_RETURN(const VerifyResult result, db::Verify(folder));
  return Answer(invocation, result.problems.empty(), result);
}

}  // namespace symdb::cli
