// stats, remove and verify.
#include "report/json_fields.h"
#include "report/origin.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {

std::string ToText(const StatsResult& result) {
  const Totals& totals = result.totals;
  const uint64_t serial = result.origin.serial;
  std::vector<std::vector<std::string>> rows = {
      {"index", Cat(Printable(result.folder),
                    result.origin.kind == IndexOrigin::Kind::kBuiltin ? " (built in)" : "")},
      {"date", Cat(DateAndAge(result.origin), serial != 0 ? Cat(" (serial ", serial, ')') : "")},
      {"size", Cat(Bytes(result.bytes), " in ", Counted(result.sorted_runs, "sorted run"),
                   " (format ", result.format, ", generation ", result.generation, ')')},
      {"packages", Grouped(totals.packages)},
      {"artifacts", Cat(Grouped(totals.artifacts), " (", Counted(totals.wheels, "wheel"), ", ",
                        Grouped(totals.artifacts - totals.wheels), " conda), ",
                        Bytes(totals.packed_bytes), " packed")}};
  for (const PlatformCount& count : totals.platforms) {
    rows.push_back({"", Cat(Grouped(count.artifacts), ' ', Name(count.ecosystem), ' ',
                            PlatformName(count.platform))});
  }
  rows.push_back({"binaries", Cat(Grouped(totals.binaries), " (",
                                  Counted(totals.static_archives, "static archive"), "), with ",
                                  Counted(totals.tables, "distinct symbol table"))});
  rows.push_back({"not read", Cat(Grouped(totals.skipped), " skipped, ", Grouped(totals.unreadable),
                                  " unreadable")});
  rows.push_back(
      {"symbols", Cat(Counted(totals.exports, "export"), " and ", Counted(totals.imports, "import"),
                      ", of ", Counted(totals.names, "distinct name"))});
  return Columns(rows, "");
}

std::string ToJson(const StatsResult& result) {
  JsonWriter json;
  json.Field("path", result.folder);
  json.Field("format", result.format);
  json.Field("generation", result.generation);
  json.Field("bytes", result.bytes);
  json.Field("sorted_runs", result.sorted_runs);
  json.Field("origin", result.origin);
  JsonFields(json, result.totals);
  return json.Finish();
}

std::string ToText(const RemoveResult& result) {
  if (result.removed.empty()) return "Nothing was removed.\n" + SearchedLines(result.searched);
  std::string out = Cat(result.dry_run ? "Would remove " : "Removed ",
                        Counted(result.removed.size(), "artifact"), ":\n");
  for (const ArtifactInfo& artifact : result.removed)
    Append(out, "  ", Printable(artifact.file_name), '\n');
  return out;
}

std::string ToJson(const RemoveResult& result) {
  JsonWriter json;
  json.Field("dry_run", result.dry_run);
  json.Field("total", result.removed.size());
  json.Field("removed", result.removed);
  json.Field("searched", result.searched);
  return json.Finish();
}

std::string ToText(const VerifyResult& result) {
  const Totals& totals = result.totals;
  if (result.problems.empty()) {
    return Cat("The index at ", Printable(result.folder),
               " is sound: ", Counted(totals.artifacts, "artifact"), ", ",
               Counted(totals.tables, "symbol table"), " and ", Counted(totals.names, "name"),
               " checked.\n");
  }
  std::string out;
  for (const std::string& problem : result.problems) Append(out, Printable(problem), '\n');
  if (Contains(result.folder, "://"))
    return out + "\nIts publisher can mend that by publishing again. Until then, use a mirror.\n";
  return Cat(out, "\nDo not trust its answers. Move ", ShellWord(result.folder),
             " away, then restore a copy or index the packages again.\n");
}

std::string ToJson(const VerifyResult& result) {
  JsonWriter json;
  json.Field("path", result.folder);
  json.Field("ok", result.problems.empty());
  json.Field("problems", result.problems);
  json.Field("artifacts", result.totals.artifacts);
  return json.Finish();
}

}  // namespace symdb
