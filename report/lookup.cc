#include <algorithm>

#include "report/availability.h"
#include "report/json_fields.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

std::string_view TypeWord(const Match& match) {
  if (match.traits.version_node) return "version marker";
  switch (match.traits.type) {
    case SymbolType::kFunction:
    case SymbolType::kIndirect:
      return "function";
    case SymbolType::kObject:
    case SymbolType::kCommon:
      return "data";
    case SymbolType::kTls:
      return "thread-local data";
    case SymbolType::kNone:
      break;
  }
  return "";
}

std::string Title(const LookupResult& result) {
  std::vector<std::string_view> types;
  for (const Match& match : result.found.matches) {
    const std::string_view type = TypeWord(match);
    if (!type.empty() && std::ranges::count(types, type) == 0) types.push_back(type);
  }
  std::string out = Printable(result.symbol);
  if (!types.empty()) Append(out, " (", Join(types, " or "), ')');
  if (!result.symbol.starts_with(result.demangled)) Append(out, '\n', Printable(result.demangled));
  return out + "\n\n";
}

std::string HitSummary(const LookupResult& result) {
  const Occurrences& found = result.found;
  const Searched& searched = result.searched;
  std::string out = Cat(found.paging.exact ? "" : "At least ", Grouped(found.artifacts), " of the ",
                        Counted(searched.totals.artifacts, "indexed artifact"), ' ',
                        Name(result.side), found.artifacts == 1 ? "s it" : " it");
  if (!searched.filters.empty()) Append(out, ", within ", Printable(Join(searched.filters, " ")));
  out += ".\n";
  if (found.more_packages) out += CutLine(found.paging, found.matches.size(), "matches");
  return out + NotIndexedLines(searched);
}

std::string MissSummary(const LookupResult& result) {
  const bool exports = result.side == Side::kExport;
  std::string out = Cat("No indexed artifact ", Name(result.side), "s it",
                        result.outside_filters ? " within the filters, though others do" : "",
                        ".\n", SearchedLines(result.searched));
  if (result.on_other_side) {
    Append(out, exports ? "Some import it: see `symdb who-imports`.\n"
                        : "Some export it: see `symdb who-exports`.\n");
  }
  return out;
}

}  // namespace

std::string ToText(const LookupResult& result) {
  std::string out = Title(result);
  for (const Availability& package : result.found.availability) {
    Append(out, AvailabilityText(package, Cat(Name(result.side), "ed by")), '\n');
  }
  return out + (result.found.paging.total > 0 ? HitSummary(result) : MissSummary(result));
}

std::string ToJson(const LookupResult& result) {
  JsonWriter json;
  json.Field("symbol", result.symbol);
  json.Field("demangled", result.demangled);
  JsonFields(json, result.found.paging);
  json.Field("matches", result.found.matches);
  JsonAbsent(json, result.found.availability);
  json.Array("relatives", [] {});
  json.Field("searched", result.searched);
  return json.Finish();
}

}  // namespace symdb
