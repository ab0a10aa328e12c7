// The questions about symbols and libraries.
#include "api/options.h"
#include "query/history.h"
#include "query/libraries.h"
#include "query/lookup.h"
#include "query/search.h"

namespace symdb {
namespace {

using enum Operand::Count;

constexpr std::string_view kSymbolsHelp =
    "Mangled, demangled or qualified, with @VERSION or not; - reads standard input";
constexpr std::string_view kLibraryHelp = "A SONAME, a library's file name, or a version node";

Options Narrowing() { return PackageFilter() + BinaryFilters() + PagingOptions(); }

template <Side Which>
StatusOr<Reply> AskSymbol(Call& call) {
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex(db::Reading::kOneLookup));
  ASSIGN_OR_RETURN(LookupResult result, Lookup(*catalog, call.arguments.Value("symbol"),
                                               {Which, call.filter, call.page}));
  const bool found = result.found.paging.total > 0;
  return Reply(found, std::move(result));
}

Command WhoExportsCommand() {
  return {.name = "who-exports",
          .summary = "Which package versions export a symbol",
          .description =
              "Also lists the versions of the same packages that do not, and the related names "
              "that they "
              "have.",
          .operands = {{"SYMBOL", kSymbolsHelp, kEach}},
          .options = Narrowing(),
          .examples = {"symdb who-exports _ZN5torch3jit17parseSchemaOrNameERKSs",
                       "symdb who-exports torch::jit::parseSchemaOrName --arch aarch64",
                       "nm -Du ext.so | symdb who-exports -"},
          .offered = kQuestion,
          .run = AskSymbol<Side::kExport>,
          .batch_side = Side::kExport,
          .agent_tool = "who_exports"};
}

Command WhoImportsCommand() {
  return {.name = "who-imports",
          .summary = "Which package versions need a symbol",
          .description = "Data that an executable takes by copy relocation counts as an import.",
          .operands = {{"SYMBOL", kSymbolsHelp, kEach}},
          .options = Narrowing(),
          .examples = {"symdb who-imports iJIT_NotifyEvent",
                       "symdb who-imports memcpy@GLIBC_2.14 --package numpy"},
          .offered = kQuestion,
          .run = AskSymbol<Side::kImport>,
          .batch_side = Side::kImport,
          .agent_tool = "who_imports"};
}

template <Side Which>
StatusOr<Reply> AskLibrary(Call& call) {
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex(db::Reading::kOneLookup));
  ASSIGN_OR_RETURN(LibraryResult result, FindLibrary(*catalog, call.arguments.Value("name"), Which,
                                                     call.filter, call.page));
  const bool found = !result.matches.empty();
  return Reply(found, std::move(result));
}

Command WhoProvidesCommand() {
  return {.name = "who-provides",
          .summary = "Which package versions hold a library or a version node",
          .description = "Also finds symlinks, and the copies that auditwheel has renamed.",
          .operands = {{"NAME", kLibraryHelp}},
          .options = Narrowing(),
          .examples = {"symdb who-provides libtiff.so.5", "symdb who-provides GLIBCXX_3.4.30"},
          .offered = kQuestion,
          .run = AskLibrary<Side::kExport>,
          .agent_tool = "who_provides"};
}

Command WhoNeedsCommand() {
  return {.name = "who-needs",
          .summary = "Which package versions need a library or a version node",
          .description = "Also finds those that need a copy that auditwheel has renamed.",
          .operands = {{"NAME", kLibraryHelp}},
          .options = Narrowing(),
          .examples = {"symdb who-needs libmkl_core.so.2"},
          .offered = kQuestion,
          .run = AskLibrary<Side::kImport>};
}

StatusOr<Reply> AskSearch(Call& call) {
  const Arguments& given = call.arguments;
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex());
  ASSIGN_OR_RETURN(
      SearchResult result,
      Search(*catalog, {given.Value("pattern"), given.Flag("regex"), given.Flag("ignore-case")},
             call.filter, call.page));
  const bool found = !result.names.empty();
  return Reply(found, std::move(result));
}

Command SearchCommand() {
  return {.name = "search",
          .summary = "Find names by a part of their text",
          .description =
              "Looks at mangled and demangled names. A pattern with *, ? or [ also matches whole "
              "names as "
              "a glob.",
          .operands = {{"PATTERN", "A substring, a glob or a regular expression"}},
          .options = Options{Flag("regex", "Read the pattern as an RE2 regular expression", 'E'),
                             Flag("ignore-case", "Disregard upper and lower case", 'i')} +
                     Narrowing(),
          .examples = {"symdb search TensorImpl::size", "symdb search 'EVP_KDF*'",
                       "symdb search --regex '^cu.*_v2$'"},
          .offered = kQuestion,
          .run = AskSearch,
          .agent_tool = "search"};
}

StatusOr<Reply> AskHistory(Call& call) {
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex(db::Reading::kOneLookup));
  ASSIGN_OR_RETURN(HistoryResult result,
                   History(*catalog, call.arguments.Value("symbol"), call.filter, call.page));
  const bool found = result.found;
  return Reply(found, std::move(result));
}

Command HistoryCommand() {
  return {
      .name = "history",
      .summary = "Follow a symbol through each package's versions",
      .description =
          "Shows which builds have it, which have a related name instead, and which leave it to a "
          "dependency.",
      .operands = {{"SYMBOL",
                    "Mangled, demangled or a qualified name; may end in @VERSION or @@VERSION"}},
      .options = PackageFilter() + BinaryFilters() +
                 Options{NumberOption("limit", "N", "At most N packages (default 100; 0 for all)")},
      .examples = {"symdb history torch::jit::parseSchemaOrName"},
      .offered = kQuestion,
      .run = AskHistory,
      .agent_tool = "history"};
}

}  // namespace

std::vector<Command> LookupCommands() {
  return {WhoExportsCommand(), WhoImportsCommand(), WhoProvidesCommand(),
          WhoNeedsCommand(),   SearchCommand(),     HistoryCommand()};
}

}  // namespace symdb
