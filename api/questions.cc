#include "api/questions.h"

#include <algorithm>

#include "query/compat.h"
#include "query/diff.h"
#include "query/history.h"
#include "query/inventory.h"
#include "query/libraries.h"
#include "query/lookup.h"
#include "query/search.h"
#include "query/tables.h"
#include "report/report.h"

namespace symdb {
namespace {

template <class Result>
StatusOr<Reply> Wrap(StatusOr<Result> result) {
  RETURN_IF_ERROR(result.status());
  return Reply(*std::move(result));
}

template <Side Which>
StatusOr<Reply> AskSymbol(Catalog& catalog, const Arguments& given, const Filter& filter,
                          const Page& page) {
  return Wrap(Lookup(catalog, given.Value("symbol"), {Which, filter, page}));
}

template <Side Which>
StatusOr<Reply> AskLibrary(Catalog& catalog, const Arguments& given, const Filter& filter,
                           const Page& page) {
  return Wrap(FindLibrary(catalog, given.Value("name"), Which, filter, page));
}

template <bool WithContents>
StatusOr<Reply> AskArtifacts(Catalog& catalog, const Arguments& /*given*/, const Filter& filter,
                             const Page& page) {
  return Wrap(ListArtifacts(catalog, WithContents, filter, page));
}

StatusOr<Reply> AskSearch(Catalog& catalog, const Arguments& given, const Filter& filter,
                          const Page& page) {
  return Wrap(Search(catalog,
                     {given.Value("pattern"), given.Flag("regex"), given.Flag("ignore-case")},
                     filter, page));
}

StatusOr<Reply> AskHistory(Catalog& catalog, const Arguments& given, const Filter& filter,
                           const Page& page) {
  return Wrap(History(catalog, given.Value("symbol"), filter, page));
}

StatusOr<Reply> AskDiff(Catalog& catalog, const Arguments& given, const Filter& filter,
                        const Page& page) {
  ASSIGN_OR_RETURN(const PackageSpec old_spec, PackageSpec::Parse(given.Value("old")));
  ASSIGN_OR_RETURN(const PackageSpec new_spec, PackageSpec::Parse(given.Value("new")));
  return Wrap(Diff(catalog, old_spec, new_spec, filter, page));
}

StatusOr<Reply> AskCompat(Catalog& catalog, const Arguments& given, const Filter& filter,
                          const Page& page) {
  CompatQuestion question{.filter = filter, .explained = page.limit};
  ASSIGN_OR_RETURN(question.consumer, PackageSpec::Parse(given.Value("consumer")));
  ASSIGN_OR_RETURN(question.provider, PackageSpec::Parse(given.Value("provider")));
  return Wrap(Compat(catalog, question));
}

StatusOr<Reply> AskSymbols(Catalog& catalog, const Arguments& given, const Filter& filter,
                           const Page& page) {
  return Wrap(
      ListSymbols(catalog, given.Flag("imports") ? Side::kImport : Side::kExport, filter, page));
}

StatusOr<Reply> AskStats(Catalog& catalog, const Arguments& /*given*/, const Filter& /*filter*/,
                         const Page& /*page*/) {
  return Reply(Stats(catalog.reader().generation()));
}

constexpr std::string_view kNarrowing = "package ecosystem os arch python kind limit after";
constexpr Question kQuestions[] = {
    {"who-exports", "symbol", kNarrowing, AskSymbol<Side::kExport>},
    {"who-imports", "symbol", kNarrowing, AskSymbol<Side::kImport>},
    {"who-provides", "name", kNarrowing, AskLibrary<Side::kExport>},
    {"who-needs", "name", kNarrowing, AskLibrary<Side::kImport>},
    {"search", "pattern", "regex ignore-case package ecosystem os arch python kind limit after",
     AskSearch},
    {"history", "symbol", "package ecosystem os arch python kind limit", AskHistory},
    {"diff", "old new", "ecosystem os arch python kind limit", AskDiff},
    {"compat", "consumer provider", "ecosystem os arch python limit", AskCompat},
    {"list", "", kNarrowing, AskArtifacts<false>},
    {"show", "package", "ecosystem os arch python kind limit after", AskArtifacts<true>},
    {"symbols", "package", "imports ecosystem os arch python kind limit after", AskSymbols},
    {"stats", "", "", AskStats},
};

bool Found(const LookupResult& result) { return result.found.paging.total > 0; }
bool Found(const LibraryResult& result) { return !result.matches.empty(); }
bool Found(const SearchResult& result) { return !result.names.empty(); }
bool Found(const HistoryResult& result) { return result.found; }
bool Found(const ArtifactsResult& result) { return !result.artifacts.empty(); }
bool Found(const SymbolsResult& result) { return !result.matches.empty(); }
bool Found(const CompatResult& result) {
  return std::ranges::count(result.cells, CompatCell::State::kLoads, &CompatCell::state) > 0;
}
bool Found(const DiffResult& /*result*/) { return true; }
bool Found(const StatsResult& /*result*/) { return true; }

}  // namespace

std::span<const Question> Questions() { return kQuestions; }

bool IsFlag(std::string_view option) {
  return option == "regex" || option == "ignore-case" || option == "imports";
}

StatusOr<Reply> Ask(Catalog& catalog, std::string_view name, const Arguments& arguments) {
  const Question* question = std::ranges::find(kQuestions, name, &Question::name);
  if (question == std::end(kQuestions)) {
    std::vector<std::string> names;
    for (const Question& known : kQuestions) names.emplace_back(known.name);
    return Invalid("'", name, "' is none of the questions ", Join(names, ", "));
  }
  const std::vector<std::string_view> operands = Words(question->operands);
  for (const std::string_view operand : operands) {
    if (arguments.All(operand).size() != 1) return Invalid(name, " takes one ", operand);
  }
  const std::vector<std::string_view> options = Words(question->options);
  for (const auto& [key, values] : arguments.values) {
    if (!values.empty() &&
        std::ranges::count(operands, key) + std::ranges::count(options, key) == 0)
      return Invalid(name, " takes no '", key, "'");
    if (key != "package") RETURN_IF_ERROR(ExpectOneValue(arguments, key));
    const std::string value = IsFlag(key) ? Lower(arguments.Value(key)) : "";
    if (!value.empty() && value != "true" && value != "false" && value != "1" && value != "0")
      return Invalid("'", key, "' takes true or false, not '", arguments.Value(key), "'");
  }
  ASSIGN_OR_RETURN(const Filter filter, FilterOf(arguments));
  ASSIGN_OR_RETURN(const Page page, PageOf(arguments));
  return question->answer(catalog, arguments, filter, page);
}

bool IsFound(const Reply& reply) {
  return std::visit([](const auto& result) { return Found(result); }, reply);
}

std::string ToJson(const Reply& reply) {
  return std::visit([](const auto& result) { return ToJson(result); }, reply);
}

}  // namespace symdb
