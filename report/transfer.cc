// sync, export and merge.
#include "core/base/escape.h"
#include "report/json_fields.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {

std::string ToText(const SyncPlan& plan) {
  if (plan.unsized == plan.files && plan.files > 0)
    return Cat(Counted(plan.files, "file"), " whose size is not listed");
  return Cat(Counted(plan.files, "file"), ", ", plan.unsized > 0 ? "at least " : "",
             Bytes(plan.bytes));
}

std::string ToText(const SyncResult& result) {
  if (result.dry_run)
    return Cat("Would fetch ", ToText(result.plan), "; ", Grouped(result.index.unchanged),
               " more are indexed already.\n");
  return Cat(ToText(result.index), "Received ", Bytes(result.bytes_received), " in ",
             Counted(result.requests, "request"), ".\n",
             result.updated == 0
                 ? ""
                 : Cat("Updated ", Counted(result.updated, "artifact"), " from the listings.\n"));
}

std::string ToJson(const SyncResult& result) {
  JsonWriter json;
  JsonFields(json, result.index);
  json.Field("dry_run", result.dry_run);
  json.Field("total", result.plan.files);
  json.Field("total_bytes", result.plan.bytes);
  json.Field("without_size", result.plan.unsized);
  json.Field("updated", result.updated);
  json.Field("received_bytes", result.bytes_received);
  json.Field("requests", result.requests);
  json.Array("files", [&] {
    for (const ArtifactInfo& file : result.files) {
      json.Item([&] {
        JsonIdentity(json, file);
        json.Field("size", file.size);
      });
    }
  });
  return json.Finish();
}

std::string ToText(const ExportResult& result) {
  return Cat("Wrote ", Counted(result.totals.artifacts, "artifact"), " to ", Printable(result.path),
             " (", Bytes(result.bytes), ").\n");
}

std::string ToJson(const ExportResult& result) {
  JsonWriter json;
  json.Field("path", result.path);
  json.Field("artifacts", result.totals.artifacts);
  json.Field("bytes", result.bytes);
  return json.Finish();
}

std::string ToText(const MergeResult& result) {
  return Cat("Added ", Counted(result.added, "artifact"), ", replaced ", Grouped(result.replaced),
             " and kept ", Grouped(result.unchanged), ". The index holds ",
             Counted(result.totals.artifacts, "artifact"), ".\n");
}

std::string ToJson(const MergeResult& result) {
  JsonWriter json;
  json.Field("added", result.added);
  json.Field("replaced", result.replaced);
  json.Field("already_indexed", result.unchanged);
  json.Field("artifacts", result.totals.artifacts);
  return json.Finish();
}

}  // namespace symdb
