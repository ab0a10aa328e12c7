// The commands that bring packages into an index, and take its contents elsewhere.
#include <algorithm>
#include "api/commands/handlers.h"
#include "api/commands/table.h"
#include "api/options.h"
#include "core/packaging/secrets.h"
#include "fetch/sources.h"
#include "transfer/dump.h"
#include "transfer/merge.h"
#include "transfer/snapshot.h"

namespace symdb {
namespace {

using enum Operand::Count;

Command IndexCommand() {
  return {.name = "index",
          .summary = "Add wheels and conda packages to the index",
          .description =
              "Reads .whl, .conda and .tar.bz2 files without unpacking them to disk or running "
              "them.\nPackages that the index has are skipped, so an interrupted run can simply be "
              "repeated.",
          .operands = {{.name = "PATH",
                        .help = "A package, or a folder to search recursively",
                        .count = kOneOrMore,
                        .takes = Takes::kPath}},
          .options =
              Options{Flag(
                  "skim",
                  "Read only the ends of a wheel's large libraries, and check no CRC of theirs")} +
              ReadingOptions(),
          .examples = {"symdb index ./wheels", "symdb index -j 4 --db /srv/symdb /srv/mirror"},
          .offered = kTerminal | kLibrary,
          .run = RunIndex};
}

Command SyncCommand() {
  return {
      .name = "sync",
      .summary = "Add packages straight from an index or a channel",
      .description =
          "Keeps no packages. A second run fetches only what is new, and notes what was yanked. "
          "Requirements\nare conda's if only --channel is given, or with --ecosystem conda.",
      .operands = {{"REQUIREMENT", "As for pip or conda", kAny}},
      .options =
          Options{
              Repeating(PathOption("requirements", "FILE",
                                   "A requirements, environment or lock file; may be repeated",
                                   'r')),
              Flag("all", "Every package of the given index or channel, newest releases first"),
              Flag("indexed", "Every package that the index has already"),
              Flag("dependants", "Also the packages that require the named ones"),
              NumberOption("newest", "N", "Only the newest N versions of each package"),
              Flag("one-python", "Only one Python's build of each version and platform"),
              NumberOption("max-download", "MB",
                           "Download at most MB of packages, and leave the rest for the next run"),
              TextOption("max-hours", "HOURS", "Start no download after HOURS, such as 6 or 0.5"),
              TextOption("shard", "I/N", "Only share I of N, from 1; a file's share never changes"),
              Flag("dry-run", "Only count the files and bytes; --json lists them", 'n')} +
          ReadingOptions() + ArtifactFilters() + SourceOptions(),
      .examples = {"symdb sync 'torch>=2.1' --os linux --python 3.11 --dry-run",
                   "symdb sync -c conda-forge mkl --newest 5"},
      .offered = kTerminal | kLibrary,
      .run = RunSync};
}

StatusOr<Reply> RunExport(Call& call) {
  ASSIGN_OR_RETURN(db::Generation index, call.OpenOneIndex());
  Catalog catalog(std::move(index));
  ASSIGN_OR_RETURN(ExportResult result, Export(catalog, call.filter, call.arguments.Value("file")));
  return Reply(true, std::move(result));
}

Command ExportCommand() {
  return {.name = "export",
          .summary = "Write a snapshot",
          .description = "One compact file with checksums, which `symdb merge` takes.",
          .operands = {{.name = "FILE", .help = "The snapshot to write", .takes = Takes::kPath}},
          .options = PackageFilter() + ArtifactFilters(),
          .examples = {"symdb export torch.symdb --package torch"},
          .run = RunExport};
}

StatusOr<Reply> RunDump(Call& call) {
  ASSIGN_OR_RETURN(db::Generation index, call.OpenOneIndex());
  Catalog catalog(std::move(index));
  ASSIGN_OR_RETURN(ExportResult result, Dump(catalog, call.filter, call.arguments.Value("dir")));
  return Reply(true, std::move(result));
}

Command DumpCommand() {
  return {
      .name = "dump",
      .summary = "Write the index as CSV tables",
      .description = "Gzipped, for DuckDB, pandas and their like.",
      .operands = {{.name = "DIR", .help = "The folder to write them in", .takes = Takes::kPath}},
      .options = PackageFilter() + BinaryFilters(),
      .examples = {"symdb dump tables --package torch"},
      .run = RunDump};
}

bool IsAddress(const std::string& source) { return Contains(source, "://"); }

StatusOr<Reply> RunMerge(Call& call) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(call.arguments));
  // Downloads come first, so that the index is not held while they run.
  std::vector<File> downloads;
  for (const std::string& source : call.arguments.All("source")) {
    if (!IsAddress(source)) continue;
    StatusOr<File> file = DownloadOperand(call.arguments, source);
    RETURN_IF_ERROR(InContext(PublicAddress(source), file.status()));
    downloads.push_back(*std::move(file));
  }
  const std::span<const std::string> given = call.arguments.All("source");
  std::vector<std::string> sources(given.begin(), given.end());
  if (std::ranges::count(sources, kBuiltinName) > 0) {
    ASSIGN_OR_RETURN(const db::Generation builtin, OpenBuiltinIndex());
    std::ranges::replace(sources, kBuiltinName, builtin.index_folder);
  }
  auto next = downloads.begin();
  const auto take_download = [&next](const std::string&) { return std::move(*next++); };
  ASSIGN_OR_RETURN(MergeResult result, Merge(folder, sources, take_download));
  return Reply(true, std::move(result));
}

Command MergeCommand() {
  return {.name = "merge",
          .summary = "Add snapshots or other indexes",
          .description = "Adds all or, on any error, nothing. Their order changes no answer.",
          .operands = {{.name = "SOURCE",
                        .help = "A snapshot, its URL, an index folder, or @builtin",
                        .count = kOneOrMore,
                        .takes = Takes::kPath}},
          .options = NetworkOptions(),
          .examples = {"symdb merge torch.symdb /srv/other-index"},
          .run = RunMerge};
}

Command PublishCommand() {
  return {
      .name = "publish",
      .summary = "Write the index as static files, which --db URL can ask",
      .description =
          "For any web server or object store. Publishing again writes only what changed, and "
          "readers\nsee the old index or the new one, never a mix.",
      .operands = {{.name = "DIR", .help = "The folder to write them in", .takes = Takes::kPath}},
      .options = {SigningKeyOption(),
                  NumberOption("prune", "DAYS",
                               "Delete what only editions that were replaced DAYS ago need")},
      .examples = {"symdb publish site", "symdb publish site --key minisign.key --prune 7"},
      .run = RunPublish};
}

}  // namespace

std::vector<Command> IndexingCommands() {
  return {IndexCommand(), SyncCommand(),  ExportCommand(),
          DumpCommand(),  MergeCommand(), PublishCommand()};
}

}  // namespace symdb
