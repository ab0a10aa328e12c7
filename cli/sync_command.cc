#include "cli/handlers.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/sources.h"
#include "report/escape.h"

namespace symdb::cli {
namespace {

Status ReadShard(const Invocation& invocation, Wishes& wishes) {
  if (!invocation.Has("shard")) return OkStatus();
  const std::string text = invocation.Value("shard");
  const std::vector<std::string_view> parts = Split(text, '/');
  wishes.shard = ParseUnsigned(parts.front()).value_or(0) - 1;
  wishes.shards = ParseUnsigned(parts.back()).value_or(0);
  return parts.size() == 2 && wishes.shard < wishes.shards
             ? OkStatus()
             : Invalid("--shard takes I/N, with I from 1 to N");
}

}  // namespace

StatusOr<Exit> RunSync(const Invocation& invocation) {
  SyncOptions options{.dry_run = invocation.Has("dry-run")};
  Wishes& wishes = options.wishes;
  ASSIGN_OR_RETURN(wishes.filter, FilterOf(invocation));
  ASSIGN_OR_RETURN(wishes.newest, NumberOption(invocation, "newest", 0));
  RETURN_IF_ERROR(ReadShard(invocation, wishes));
  wishes.all = invocation.Has("all");
  const bool wheel_source = invocation.Has("index-url") || invocation.Has("find-links");
  if (wishes.all == (invocation.Has("requirement") || invocation.Has("requirements")))
    return Invalid("name some requirements, or pass --all");
  if (wishes.all && !wheel_source && !invocation.Has("channel"))
    return Invalid("--all needs the address as a flag, since a whole registry is terabytes");
  const bool conda = wishes.filter.ecosystem ? wishes.filter.ecosystem == Ecosystem::kConda
                                             : invocation.Has("channel") && !wheel_source;
  WishList list;
  (conda ? list.conda : list.wheels)
      .assign(invocation.All("requirement").begin(), invocation.All("requirement").end());
  for (const std::string& path : invocation.All("requirements"))
    RETURN_IF_ERROR(ReadWishList(path, conda, list));
  for (const std::string& line : list.passed_over)
    PrintError(Cat("warning: ", Printable(line), " is in no index, and is passed over\n"));
  RETURN_IF_ERROR(ChooseSources(invocation, list, "", options));
  ASSIGN_OR_RETURN(const SyncResult result, SyncWithProgress(invocation, options));
  const Exit exit = Answer(invocation, result.index.failed.empty(), result);
  DieIfInterrupted();
  return exit;
}

}  // namespace symdb::cli
