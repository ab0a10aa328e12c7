#include <filesystem>
#include "cli/arguments.h"
#include "cli/batch.h"
#include "cli/handlers.h"
#include "cli/output.h"
#include "core/limits.h"
#include "query/compat.h"
#include "query/diff.h"
#include "query/history.h"
#include "query/libraries.h"
#include "query/search.h"
#include "query/subject.h"

namespace symdb::cli {
namespace {

StatusOr<std::vector<std::string>> ExpandStandardInput(std::span<const std::string> operands) {
  std::vector<std::string> symbols;
  for (const std::string& operand : operands) {
    if (operand != "-") {
      symbols.push_back(operand);
      continue;
    }
    ASSIGN_OR_RETURN(const std::string text, ReadFile("-", limits::kBatchBytes));
    std::ranges::move(SymbolsInListing(text), std::back_inserter(symbols));
  }
  return symbols;
}

StatusOr<Exit> RunLookup(const Invocation& invocation, Side side) {
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  LookupOptions options{side, question.filter, question.page};
  const std::span<const std::string> operands = invocation.All("SYMBOL");
  if (std::ranges::count(operands, "-") > 0) {
    ASSIGN_OR_RETURN(const std::vector<std::string> symbols, ExpandStandardInput(operands));
    options.relatives_of_hits = false;
    return RunBatch(question.generation, symbols, options, invocation.Has("json"));
  }
  Catalog catalog(question.generation);
  Exit exit = Exit::kSuccess;
  for (const std::string& symbol : operands) {
    ASSIGN_OR_RETURN(const LookupResult result, Lookup(catalog, symbol, options));
    if (&symbol != operands.data() && !invocation.Has("json")) Print("\n");
    exit = std::max(exit, Answer(invocation, result.found.paging.total > 0, result));
  }
  return exit;
}

StatusOr<Exit> RunLibrary(const Invocation& invocation, Side side) {
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  Catalog catalog(question.generation);
  ASSIGN_OR_RETURN(const LibraryResult result, FindLibrary(catalog, invocation.Value("NAME"), side,
                                                           question.filter, question.page));
  return Answer(invocation, !result.matches.empty(), result);
}

}  // namespace

StatusOr<Exit> RunWhoExports(const Invocation& invocation) {
  return RunLookup(invocation, Side::kExport);
}
StatusOr<Exit> RunWhoImports(const Invocation& invocation) {
  return RunLookup(invocation, Side::kImport);
}
StatusOr<Exit> RunWhoProvides(const Invocation& invocation) {
  return RunLibrary(invocation, Side::kExport);
}
StatusOr<Exit> RunWhoNeeds(const Invocation& invocation) {
  return RunLibrary(invocation, Side::kImport);
}

StatusOr<Exit> RunHistory(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  Catalog catalog(question.generation);
  ASSIGN_OR_RETURN(const HistoryResult result,
                   History(catalog, invocation.Value("SYMBOL"), question.filter, question.page));
  return Answer(invocation, result.found, result);
}

StatusOr<Exit> RunSearch(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  Catalog catalog(question.generation);
  const Pattern pattern{invocation.Value("PATTERN"), invocation.Has("regex"),
                        invocation.Has("ignore-case")};
  ASSIGN_OR_RETURN(const SearchResult result,
                   Search(catalog, pattern, question.filter, question.page));
  return Answer(invocation, !result.names.empty(), result);
}

StatusOr<Exit> RunCompat(const Invocation& invocation) {
  const std::string consumer = invocation.Value("CONSUMER");
  std::optional<Artifact> file;
  if (std::error_code ignored;
      Contains(consumer, "/") ||
      (Contains(consumer, ".") && std::filesystem::is_regular_file(consumer, ignored))) {
    ASSIGN_OR_RETURN(file, ReadOperandFile(invocation, consumer));
  }
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  CompatQuestion compat{.file = file ? &*file : nullptr, .filter = question.filter};
  if (!file) {
    ASSIGN_OR_RETURN(compat.consumer, PackageSpec::Parse(consumer));
  }
  ASSIGN_OR_RETURN(compat.provider, PackageSpec::Parse(invocation.Value("PROVIDER")));
  ASSIGN_OR_RETURN(compat.explained,
                   NumberOption(invocation, "limit", invocation.Has("json") ? 0 : 5));
  Catalog catalog(question.generation);
  ASSIGN_OR_RETURN(const CompatResult result, Compat(catalog, compat));
  const bool any = std::ranges::any_of(
      result.cells, [](const CompatCell& cell) { return cell.state == CompatCell::State::kLoads; });
  if (!invocation.Has("markdown") || invocation.Has("json")) return Answer(invocation, any, result);
  Print(ToMarkdown(result));
  return any ? Exit::kSuccess : Exit::kNegative;
}

StatusOr<Exit> RunDiff(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const PackageSpec old_spec, PackageSpec::Parse(invocation.Value("OLD")));
  ASSIGN_OR_RETURN(const PackageSpec new_spec, PackageSpec::Parse(invocation.Value("NEW")));
  ASSIGN_OR_RETURN(const Question question, QuestionOf(invocation));
  Catalog catalog(question.generation);
  ASSIGN_OR_RETURN(const DiffResult result,
                   Diff(catalog, old_spec, new_spec, question.filter, question.page));
  return Answer(invocation, true, result);
}

}  // namespace symdb::cli
