#include "fetch/progress.h"

#include "api/options.h"
#include "fetch/sources.h"

namespace symdb {

StatusOr<IndexOptions> BeginIndexing(const Call& call) {
  ASSIGN_OR_RETURN(const int threads, JobsOf(call.arguments));
  Console& console = call.console;
  return IndexOptions{
      .threads = threads,
      .interrupt = console.BeginProgress(),
      .on_file = [&console](
                     const FileOutcome& outcome,
                     const IndexProgress& progress) { console.ShowOutcome(outcome, progress); },
      .on_progress = [&console](const IndexProgress& progress) { console.ShowProgress(progress); }};
}

StatusOr<SyncResult> SyncWithProgress(Call& call, SyncOptions& options) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(call.arguments));
  ASSIGN_OR_RETURN(options.index, BeginIndexing(call));
  options.index.skim = options.index.by_ranges = !call.arguments.Flag("whole");
  options.http.on_pause = [&call](const std::string& cause, int64_t seconds) {
    call.console.Tell(
        Cat("The server answers ", cause, ", and asks for a pause of ", seconds, " s."));
  };
  if (!call.arguments.Flag("quiet"))
    options.on_plan = [&call](const SyncPlan& plan) {
      call.console.Tell(Cat("Fetching ", ToText(plan), '.'));
    };
  StatusOr<SyncResult> result = Sync(folder, options);
  call.console.EndProgress();
  return result;
}

}  // namespace symdb
