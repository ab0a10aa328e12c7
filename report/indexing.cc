#include "report/json_fields.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {

std::string ToText(const FileOutcome& outcome) {
  const std::string path = Printable(outcome.path);
  switch (outcome.kind) {
    case FileOutcome::Kind::kUnchanged:
      return Cat("already indexed: ", path, '\n');
    case FileOutcome::Kind::kNoPackage:
      return Cat("passed over: ", path, ": ", Printable(outcome.cause), '\n');
    case FileOutcome::Kind::kFailed:
      return Cat("error: ", path, ": ", Printable(outcome.cause), '\n');
    case FileOutcome::Kind::kIndexed:
      break;
  }
  std::string out = Cat("indexed ", path, ": ", Counted(outcome.binaries, "binary", "binaries"),
                        ", ", Counted(outcome.symbols, "symbol"), '\n');
  for (const UnreadableBinary& bad : outcome.unreadable) {
    Append(out, "warning: ", path, ": ", Printable(bad.path),
           " cannot be read: ", Printable(bad.cause), '\n');
  }
  return out;
}

std::string ToText(const IndexProgress& progress) {
  if (progress.listing)
    return Cat("Listing ", Grouped(progress.files_done), " of ", Grouped(progress.files),
               " projects");
  std::string out =
      Cat("Indexing ", Grouped(progress.files_done), " of ", Counted(progress.files, "package"),
          "  ", static_cast<int>(progress.fraction * 100), "%  ",
          Bytes(static_cast<uint64_t>(progress.bytes_per_second)), "/s");
  if (progress.seconds_left) Append(out, "  ", Duration(*progress.seconds_left), " left");
  return out;
}

std::string ToText(const IndexResult& result) {
  const Totals& added = result.added;
  std::string out = Cat("Indexed ", Counted(result.indexed, "package"));
  if (result.indexed > 0) {
    Append(out, " (", Bytes(added.packed_bytes), ") in ", Duration(result.seconds), ": ",
           Counted(added.binaries, "binary", "binaries"), ", ",
           Counted(added.exports + added.imports, "symbol"));
  }
  out += ".\n";
  if (result.unchanged > 0)
    Append(out, "Skipped ", Counted(result.unchanged, "package"), " already indexed.\n");
  if (result.passed_over > 0)
    Append(out, "Passed over ", Counted(result.passed_over, "other file"), ".\n");
  if (!result.skipped.empty())
    Append(out, "Inside the packages, skipped ", SkippedPhrase(result.skipped), ".\n");
  if (added.unreadable > 0) {
    Append(out, Counted(added.unreadable, "binary", "binaries"),
           " could not be read; `symdb show` lists each with its cause.\n");
  }
  if (!result.failed.empty()) {
    Append(out, Counted(result.failed.size(), "package"),
           " failed, and will be tried again next time:\n");
    for (const FileOutcome& file : result.failed)
      Append(out, "  ", Printable(file.path), ": ", Printable(file.cause), '\n');
  }
  if (result.interrupted) out += "Interrupted. Run the same command again to finish.\n";
  return Cat(out, "The index holds ", Counted(result.totals.artifacts, "artifact"), ".\n");
}

void JsonFields(JsonWriter& json, const IndexResult& result) {
  json.Field("indexed", result.indexed);
  json.Field("already_indexed", result.unchanged);
  json.Field("passed_over", result.passed_over);
  json.Array("failed", [&] {
    for (const FileOutcome& file : result.failed) {
      json.Item([&] {
        json.Field("path", file.path);
        json.Field("cause", file.cause);
      });
    }
  });
  json.Array("incomplete", [&] {
    for (const FileOutcome& file : result.incomplete) {
      json.Item([&] {
        json.Field("path", file.path);
        json.Field("unreadable", file.unreadable);
      });
    }
  });
  json.Field("skipped", result.skipped);
  json.Field("binary_count", result.added.binaries);
  json.Field("symbol_count", result.added.exports + result.added.imports);
  json.Field("packed_bytes", result.added.packed_bytes);
  json.Field("seconds", result.seconds);
  json.Field("interrupted", result.interrupted);
  json.Field("artifacts", result.totals.artifacts);
}

std::string ToJson(const IndexResult& result) {
  JsonWriter json;
  JsonFields(json, result);
  return json.Finish();
}

}  // namespace symdb
