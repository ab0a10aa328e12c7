// The commands index and sync.
#include "api/full/indexing.h"

#include "api/full/sources.h"
#include "api/full_handlers.h"

namespace symdb {
namespace {

// The caller ends the console's progress.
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

Status ReadShard(const Arguments& arguments, SyncChoice& choice) {
  if (!arguments.Has("shard")) return OkStatus();
  const std::string text = arguments.Value("shard");
  const std::vector<std::string_view> parts = Split(text, '/');
  choice.shard = ParseUnsigned(parts.front()).value_or(0) - 1;
  choice.shards = ParseUnsigned(parts.back()).value_or(0);
  if (parts.size() != 2 || choice.shard >= choice.shards)
    return Invalid("--shard takes I/N, with I from 1 to N");
  return OkStatus();
}

StatusOr<RequirementList> RequirementsToSync(const Call& call) {
  const Arguments& given = call.arguments;
  const bool wheel_source = given.Has("index-url") || given.Has("find-links");
  if (given.Flag("all") == (given.Has("requirement") || given.Has("requirements")))
    return Invalid("name some requirements, or pass --all");
  if (given.Flag("all") && !wheel_source && !given.Has("channel"))
    return Invalid("--all needs the address as a flag, since a whole registry is terabytes");
  const bool conda = call.filter.ecosystem ? call.filter.ecosystem == Ecosystem::kConda
                                           : given.Has("channel") && !wheel_source;
  RequirementList list;
  (conda ? list.conda : list.wheels) = given.List("requirement");
  for (const std::string& path : given.All("requirements"))
    RETURN_IF_ERROR(ReadRequirementList(path, conda, list));
  for (const std::string& line : list.passed_over)
    call.console.Warn(line + " is in no index, and is passed over");
  return list;
}

}  // namespace

StatusOr<Reply> RunIndex(Call& call) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(call.arguments));
  ASSIGN_OR_RETURN(IndexOptions options, BeginIndexing(call));
  options.paths = call.arguments.List("path");
  StatusOr<IndexResult> result = IndexPackages(folder, options);
  call.console.EndProgress();
  RETURN_IF_ERROR(result.status());
  const bool done = result->failed.empty();
  return Reply(done, *std::move(result));
}

StatusOr<SyncResult> SyncWithProgress(Call& call, SyncOptions& options) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(call.arguments));
  ASSIGN_OR_RETURN(options.index, BeginIndexing(call));
  if (!call.arguments.Flag("quiet"))
    options.on_plan = [&call](const SyncPlan& plan) {
      call.console.Tell(Cat("Fetching ", ToText(plan), '.'));
    };
  StatusOr<SyncResult> result = Sync(folder, options);
  call.console.EndProgress();
  return result;
}

StatusOr<Reply> RunSync(Call& call) {
  SyncOptions options{.choice = {.all = call.arguments.Flag("all"), .filter = call.filter},
                      .dry_run = call.arguments.Flag("dry-run")};
  ASSIGN_OR_RETURN(options.choice.newest, NumberOf(call.arguments, "newest", 0));
  RETURN_IF_ERROR(ReadShard(call.arguments, options.choice));
  ASSIGN_OR_RETURN(RequirementList list, RequirementsToSync(call));
  RETURN_IF_ERROR(ChooseSources(call, std::move(list), "", options));
  ASSIGN_OR_RETURN(SyncResult result, SyncWithProgress(call, options));
  const bool done = result.index.failed.empty();
  return Reply(done, std::move(result));
}

}  // namespace symdb
