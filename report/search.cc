#include "core/abi/demangle.h"
#include "report/json_fields.h"
#include "report/names.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {

std::string ToText(const SearchResult& result) {
  if (result.names.empty())
    return Cat("No indexed name matches ", Printable(result.pattern),
               result.ignores_case ? ".\n" : "; -i ignores case.\n",
               SearchedLines(result.searched));
  std::string out;
  for (const std::string& name : result.names) {
    const std::string text = Demangle(name);
    Append(out, Printable(name), '\n', text == name ? "" : Cat("    ", Printable(text), '\n'));
  }
  return Cat(out, '\n', Counted(result.paging.total, "name"), ".\n",
             CutLine(result.paging, result.names.size(), "names"),
             NotIndexedLines(result.searched));
}

std::string ToJson(const SearchResult& result) {
  JsonWriter json;
  JsonFields(json, result.paging);
  json.Array("symbols", [&] {
    for (const std::string& name : result.names) json.Item([&] { JsonName(json, name); });
  });
  json.Field("searched", result.searched);
  return json.Finish();
}

}  // namespace symdb
