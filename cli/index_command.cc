#include "cli/handlers.h"
#include "cli/output.h"
#include "cli/progress.h"

namespace symdb::cli {

StatusOr<Exit> RunIndex(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  ProgressDisplay display(invocation.Has("quiet"));
  ASSIGN_OR_RETURN(IndexOptions options, display.Options(invocation));
  options.paths.assign(invocation.All("path").begin(), invocation.All("path").end());
  ASSIGN_OR_RETURN(const IndexResult result, IndexPackages(folder, options));
  display.Erase();
  const Exit exit = Answer(invocation, result.failed.empty(), result);
  DieIfInterrupted();
  return exit;
}

}  // namespace symdb::cli
