#include <algorithm>
#include <filesystem>

#include "api/questions.h"
#include "cli/batch.h"
#include "cli/handlers.h"
#include "cli/output.h"
#include "core/limits.h"
#include "core/symbol_listing.h"
#include "query/compat.h"
#include "report/phrases.h"

namespace symdb::cli {
namespace {

// Without the options that only say where to look and how to print.
Arguments QuestionOf(const Invocation& invocation) {
  Arguments arguments = invocation;
  for (const char* name : {"db", "json", "demangle", "markdown"}) arguments.values.erase(name);
  return arguments;
}

Exit Show(const Invocation& invocation, const Reply& reply) {
  const auto text = [&]<class Result>(const Result& result) {
    if constexpr (std::is_same_v<Result, SymbolsResult>) {
      return ToText(result, invocation.Has("demangle"));
    } else if constexpr (std::is_same_v<Result, CompatResult>) {
      return invocation.Has("markdown") ? ToMarkdown(result) : ToText(result);
    } else {
      return ToText(result);
    }
  };
  Print(invocation.Has("json") ? ToJson(reply) : std::visit(text, reply));
  return IsFound(reply) ? Exit::kSuccess : Exit::kNegative;
}

StatusOr<Exit> RunListing(const Invocation& invocation, Catalog& catalog) {
  LookupOptions options{
      .side = invocation.command->name == "who-exports" ? Side::kExport : Side::kImport,
      .relatives_of_hits = false};
  ASSIGN_OR_RETURN(options.filter, FilterOf(invocation));
  ASSIGN_OR_RETURN(options.page, PageOf(invocation));
  std::vector<std::string> symbols;
  for (const std::string& operand : invocation.All("symbol")) {
    if (operand != "-") {
      symbols.push_back(operand);
      continue;
    }
    ASSIGN_OR_RETURN(const std::string text, ReadFile("-", limits::kBatchBytes));
    std::ranges::move(SymbolsInListing(text), std::back_inserter(symbols));
  }
  ASSIGN_OR_RETURN(const Searched searched, catalog.Describe(options.filter));
  PrintError(NotIndexedLines(searched));
  return RunBatch(catalog.reader().generation(), symbols, options, invocation.Has("json"));
}

}  // namespace

StatusOr<Exit> RunQuestion(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Catalog> catalog, OpenIndex(invocation));
  ASSIGN_OR_RETURN(const Reply reply,
                   Ask(*catalog, invocation.command->name, QuestionOf(invocation)));
  return Show(invocation, reply);
}

StatusOr<Exit> RunLookup(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Catalog> catalog, OpenIndex(invocation));
  const std::span<const std::string> symbols = invocation.All("symbol");
  if (std::ranges::count(symbols, "-") > 0) return RunListing(invocation, *catalog);
  Arguments one = QuestionOf(invocation);
  Exit exit = Exit::kSuccess;
  for (const std::string& symbol : symbols) {
    one.values["symbol"] = {symbol};
    ASSIGN_OR_RETURN(const Reply reply, Ask(*catalog, invocation.command->name, one));
    if (&symbol != symbols.data() && !invocation.Has("json")) Print("\n");
    exit = std::max(exit, Show(invocation, reply));
  }
  return exit;
}

StatusOr<Exit> RunCompat(const Invocation& given) {
  Invocation invocation = given;
  if (!invocation.Has("limit") && !invocation.Has("json")) invocation.values["limit"] = {"5"};
  const std::string path = invocation.Value("consumer");
  if (std::error_code ignored;
      !Contains(path, "/") &&
      !(Contains(path, ".") && std::filesystem::is_regular_file(path, ignored)))
    return RunQuestion(invocation);
  ASSIGN_OR_RETURN(const Artifact file, ReadOperandFile(invocation, path));
  CompatQuestion question{.file = &file};
  ASSIGN_OR_RETURN(question.provider, PackageSpec::Parse(invocation.Value("provider")));
  ASSIGN_OR_RETURN(question.filter, FilterOf(invocation));
  ASSIGN_OR_RETURN(question.explained, NumberOption(invocation, "limit", Page().limit));
  ASSIGN_OR_RETURN(const std::unique_ptr<Catalog> catalog, OpenIndex(invocation));
  ASSIGN_OR_RETURN(CompatResult result, Compat(*catalog, question));
  return Show(invocation, std::move(result));
}

}  // namespace symdb::cli
