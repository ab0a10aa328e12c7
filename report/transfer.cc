// sync, export, publish and merge.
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

namespace {

std::string LeftLine(const SyncResult& result) {
  std::vector<std::string> parts;
  if (result.left > 0) parts.push_back(Counted(result.left, "file"));
  if (result.unlisted > 0)
    parts.push_back(Cat("the pages of ", Counted(result.unlisted, "project")));
  return parts.empty() ? ""
                       : Cat("Left for the next run: ", Join(parts, " and "),
                             ". No run takes a file that is larger than --max-download.\n");
}

}  // namespace

std::string ToText(const SyncResult& result) {
  if (result.dry_run)
    return Cat("Would fetch ", ToText(result.plan), "; ", Grouped(result.index.unchanged),
               " more are indexed already.\n", LeftLine(result));
  return Cat(ToText(result.index), "Received ", Bytes(result.bytes_received), " in ",
             Counted(result.requests, "request"), ".\n",
             result.updated == 0
                 ? ""
                 : Cat("Updated ", Counted(result.updated, "artifact"), " from the listings.\n"),
             LeftLine(result));
}

std::string ToJson(const SyncResult& result) {
  JsonWriter json;
  JsonFields(json, result.index);
  json.Field("dry_run", result.dry_run);
  json.Field("total", result.plan.files);
  json.Field("total_bytes", result.plan.bytes);
  json.Field("without_size", result.plan.unsized);
  json.Field("updated", result.updated);
  json.Field("left", result.left);
  json.Field("unlisted", result.unlisted);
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

std::string ToText(const PublishResult& result) {
  std::string out = Cat(
      "Published ", Counted(result.totals.artifacts, "artifact"), " in ", Printable(result.folder),
      " as serial ", result.serial, result.is_signed ? ", signed" : ", not signed", ".\nWrote ",
      Grouped(result.written.files), " of its ", Counted(result.all.files, "file"), " (",
      Bytes(result.written.bytes), " of ", Bytes(result.all.bytes), ").\n");
  if (result.pruned.files > 0) {
    Append(out, "Deleted ", Counted(result.pruned.files, "old file"), " (",
           Bytes(result.pruned.bytes), ").\n");
  }
  return out;
}

std::string ToJson(const PublishResult& result) {
  JsonWriter json;
  json.Field("path", result.folder);
  json.Field("serial", result.serial);
  json.Field("signed", result.is_signed);
  json.Field("artifacts", result.totals.artifacts);
  json.Field("files", result.all.files);
  json.Field("bytes", result.all.bytes);
  json.Field("written_files", result.written.files);
  json.Field("written_bytes", result.written.bytes);
  json.Field("pruned_files", result.pruned.files);
  json.Field("pruned_bytes", result.pruned.bytes);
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
