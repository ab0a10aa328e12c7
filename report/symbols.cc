#include "core/abi/demangle.h"
#include "report/json_fields.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

std::vector<std::string> SymbolRow(const Match& match, bool demangle) {
  std::string name = Cat(demangle ? Demangle(match.name) : match.RawName(),
                         VersionSuffix({match.traits, match.version, ""}, match.side));
  if (match.kind == BinaryKind::kStatic) Append(name, "  (", match.origin, ')');
  if (match.traits.forwarded) Append(name, "  -> ", match.origin);
  return {std::string(Name(match.traits.type)), std::string(Name(match.traits.binding)),
          std::string(match.side == Side::kImport ? Name(match.traits.use) : ""), name};
}

std::string SymbolsText(const SymbolsResult& result, bool demangle) {
  if (result.artifacts == 0)
    return "No indexed artifact matches.\n" + SearchedLines(result.searched);
  std::string out;
  for (auto match = result.matches.begin(); match != result.matches.end();) {
    const Match& first = *match;
    std::vector<std::vector<std::string>> rows;
    for (; match != result.matches.end() && match->artifact == first.artifact &&
           match->path == first.path;
         ++match) {
      rows.push_back(SymbolRow(*match, demangle));
    }
    Append(out, Printable(first.artifact->file_name), "  ", Printable(first.path), '\n',
           Columns(rows, "  "), '\n');
  }
  return Cat(out, Counted(result.paging.total, Name(result.side)), " in ",
             Counted(result.artifacts, "artifact"), ".\n",
             CutLine(result.paging, result.matches.size(), "symbols"));
}

}  // namespace

std::string ToText(const SymbolsResult& result) { return SymbolsText(result, /*demangle=*/false); }
std::string ToDemangledText(const SymbolsResult& result) {
  return SymbolsText(result, /*demangle=*/true);
}

std::string ToJson(const SymbolsResult& result) {
  JsonWriter json;
  JsonFields(json, result.paging);
  json.Array("matches", [&] {
    for (const Match& match : result.matches) {
      json.Item([&] {
        JsonFields(json, match);
        json.Field("demangled", Demangle(match.name));
      });
    }
  });
  json.Field("searched", result.searched);
  return json.Finish();
}

}  // namespace symdb
