#include "api/dump.h"
#include "cli/handlers.h"
#include "cli/output.h"
#include "core/url.h"
#include "db/verify.h"
#include "query/remove.h"
#include "query/transfer.h"

namespace symdb::cli {
namespace {

StatusOr<Exit> WriteOut(const Invocation& invocation, const std::string& path,
                        decltype(Export) write) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Catalog> catalog, OpenIndex(invocation));
  ASSIGN_OR_RETURN(const Filter filter, FilterOf(invocation));
  ASSIGN_OR_RETURN(const ExportResult result, write(*catalog, filter, path));
  return Answer(invocation, true, result);
}

}  // namespace

StatusOr<Exit> RunExport(const Invocation& invocation) {
  return WriteOut(invocation, invocation.Value("file"), Export);
}
StatusOr<Exit> RunDump(const Invocation& invocation) {
  return WriteOut(invocation, invocation.Value("dir"), Dump);
}

StatusOr<Exit> RunMerge(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  // Downloads come first, so that the index is not held while they run.
  std::vector<File> downloads;
  for (const std::string& source : invocation.All("source")) {
    if (!Contains(source, "://")) continue;
    StatusOr<File> file = DownloadOperand(invocation, source);
    RETURN_IF_ERROR(InContext(WithoutCredentials(source), file.status()));
    downloads.push_back(*std::move(file));
  }
  auto next = downloads.begin();
  ASSIGN_OR_RETURN(const MergeResult result,
                   Merge(folder, invocation.All("source"),
                         [&next](const std::string&) { return std::move(*next++); }));
  return Answer(invocation, true, result);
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
