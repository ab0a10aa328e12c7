// The commands that show and maintain what an index holds.
#include "query/inventory.h"
#include "api/commands/published.h"
#include "api/commands/table.h"
#include "api/options.h"
#include "core/base/add_once.h"
#include "db/verify.h"
#include "judge/data/packages.h"
#include "query/tables.h"
#include "transfer/remove.h"

namespace symdb {
namespace {

using enum Operand::Count;

template <bool WithContents>
StatusOr<Reply> AskArtifacts(Call& call) {
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex());
  ASSIGN_OR_RETURN(ArtifactsResult result,
                   ListArtifacts(*catalog, WithContents, call.filter, call.page));
  // People know scikit-learn by its module, sklearn.
  if (result.artifacts.empty() && call.filter.packages.size() == 1) {
    const std::string package(PackageOfModule(call.filter.packages[0].text));
    if (!package.empty() && package != call.filter.packages[0].name) {
      ASSIGN_OR_RETURN(
          const ArtifactsResult of_module,
          ListArtifacts(*catalog, false, {.packages = {{.name = package}}}, {.limit = 1}));
      if (!of_module.artifacts.empty()) AddOnce(result.similar, package);
      for (const std::string& name : of_module.similar) AddOnce(result.similar, name);
    }
  }
  const bool found = !result.artifacts.empty();
  return Reply(found, std::move(result));
}

// Whether the built-in index would add to a listing of the user's own.
bool BuiltinLists(Call& call, const Searched& own) {
  if (own.indexes[0].origin.kind != IndexOrigin::Kind::kFolder) return false;
  Catalog* const all = call.OpenIndex().value_or(nullptr);
  if (all == nullptr) return false;
  const db::Generation& last = all->reader().readers().back().generation();
  if (last.origin.kind != IndexOrigin::Kind::kBuiltin) return false;
  Catalog builtin(last);
  const StatusOr<ArtifactsResult> listed = ListArtifacts(builtin, false, call.filter, {.limit = 1});
  return listed.ok() && !listed->artifacts.empty();
}

StatusOr<Reply> AskList(Call& call) {
  const bool is_single = call.catalog != nullptr && call.catalog->reader().readers().size() == 1;
  if (call.arguments.Flag("all") || is_single) return AskArtifacts<false>(call);
  ASSIGN_OR_RETURN(db::Generation index, call.OpenOneIndex());
  Catalog own(std::move(index));
  ASSIGN_OR_RETURN(ArtifactsResult result, ListArtifacts(own, false, call.filter, call.page));
  const bool found = !result.artifacts.empty();
  result.searched.builtin_answers = !found && BuiltinLists(call, result.searched);
  return Reply(found, std::move(result));
}

Command ListCommand() {
  return {
      .name = "list",
      .summary = "List the indexed artifacts",
      .description =
          "By ecosystem, package and version. Once you have an index of your own, it lists that.",
      .operands = {{.name = "PACKAGE", .help = kPackageHelp, .count = kAny, .offered = kTerminal}},
      .options = Options{Flag("all", "Also those of the built-in and the published index")} +
                 PackageFilter() + BinaryFilters() + PagingOptions(),
      .examples = {"symdb list", "symdb list torch --arch aarch64"},
      .offered = kQuestion,
      .run = AskList,
      .agent_tool = "list_builds"};
}

Command ShowCommand() {
  return {.name = "show",
          .summary = "Describe a package's artifacts and binaries",
          .description =
              "Gives dependencies and symlinks, and each binary's SONAME, needed libraries, search "
              "paths,\nversions, flags and string ABI.",
          .operands = {{"PACKAGE", kPackageHelp}},
          .options = BinaryFilters() + PagingOptions(),
          .examples = {"symdb show mkl==2024.0.0"},
          .offered = kQuestion,
          .run = AskArtifacts<true>};
}

StatusOr<Reply> AskSymbols(Call& call) {
  const Side side = call.arguments.Flag("imports") ? Side::kImport : Side::kExport;
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex());
  ASSIGN_OR_RETURN(SymbolsResult result, ListSymbols(*catalog, side, call.filter, call.page));
  const bool found = !result.matches.empty();
  if (call.arguments.Flag("demangle")) return Reply(found, std::move(result), ToDemangledText);
  return Reply(found, std::move(result));
}

Command SymbolsCommand() {
  return {
      .name = "symbols",
      .summary = "List a package's exports or imports",
      .description =
          "Each line has the type, the binding, for an import when it is bound, and the name.",
      .operands = {{"PACKAGE", kPackageHelp}},
      .options = Options{Flag("imports", "List imports instead of exports"),
                         Only(kTerminal, Flag("demangle", "Print C++ names demangled", 'C'))} +
                 BinaryFilters() + PagingOptions(),
      .examples = {"symdb symbols torch==2.3.1 --limit 0", "symdb symbols torchtext --imports -C"},
      .offered = kQuestion,
      .run = AskSymbols};
}

StatusOr<Reply> AskStats(Call& call) {
  ASSIGN_OR_RETURN(const db::Generation index, call.OpenOneIndex());
  StatsResult result = Stats(index);
  result.origin = DatedOrigin(index);
  if (call.front_end == kHttp) result.folder.clear();  // The server's own files are its secret.
  return Reply(true, std::move(result));
}

Command StatsCommand() {
  return {.name = "stats",
          .summary = "Count what the index holds",
          .description = "Also gives its place, age, size and format.",
          .examples = {"symdb stats"},
          .offered = kQuestion,
          .run = AskStats};
}

StatusOr<Reply> RunRemove(Call& call) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(call.arguments));
  ASSIGN_OR_RETURN(RemoveResult result,
                   RemoveArtifacts(folder, call.filter, call.arguments.Flag("dry-run")));
  const bool done = !result.removed.empty();
  return Reply(done, std::move(result));
}

Command RemoveCommand() {
  return {
      .name = "remove",
      .summary = "Take artifacts out of the index",
      .description =
          "Removes what `symdb list` shows for the same arguments, all at once. If one PACKAGE is "
          "not\nindexed, nothing is removed.",
      .operands = {{"PACKAGE", kPackageHelp, kOneOrMore}},
      .options =
          Options{Flag("dry-run", "Only say what would be removed", 'n')} + ArtifactFilters(),
      .examples = {"symdb remove torch==1.0.0", "symdb remove numpy --arch aarch64 --dry-run"},
      .run = RunRemove};
}

StatusOr<Reply> RunVerify(Call& call) {
  ASSIGN_OR_RETURN(const IndexChoice choice, ChooseIndex(call.arguments));
  ASSIGN_OR_RETURN(VerifyResult result, db::Verify(OpenChosenIndex(choice, call.console)));
  if (result.folder.empty()) result.folder = choice.folder;
  const bool sound = result.problems.empty();
  return Reply(sound, std::move(result));
}

Command VerifyCommand() {
  return {
      .name = "verify",
      .summary = "Check the index for damage",
      .description =
          "Checks every block's checksum, and rebuilds every symbol table to compare it with its "
          "hash.",
      .examples = {"symdb verify"},
      .run = RunVerify};
}

}  // namespace

std::vector<Command> InventoryCommands() {
  return {ListCommand(),  ShowCommand(),   SymbolsCommand(),
          StatsCommand(), RemoveCommand(), VerifyCommand()};
}

}  // namespace symdb
