#include "report/json_fields.h"

#include "core/base/text.h"
#include "report/origin.h"

namespace symdb {

void JsonFields(JsonWriter& json, const Platform& platform) {
  json.Field("os", platform.os);
  json.Field("arch", platform.arch);
}

void JsonFields(JsonWriter& json, const Paging& paging) {
  json.Field("total", paging.total);
  json.Field("total_exact", paging.exact);
  json.TextOrNull("next", paging.next);
}

void JsonFields(JsonWriter& json, const PlatformCount& count) {
  json.Field("ecosystem", count.ecosystem);
  JsonFields(json, count.platform);
  json.Field("artifacts", count.artifacts);
}

void JsonFields(JsonWriter& json, const Totals& totals) {
  json.Field("packages", totals.packages);
  json.Field("artifacts", totals.artifacts);
  json.Field("wheels", totals.wheels);
  json.Field("conda_artifacts", totals.artifacts - totals.wheels);
  json.Field("packed_bytes", totals.packed_bytes);
  json.Field("binaries", totals.binaries);
  json.Field("static_archives", totals.static_archives);
  json.Field("unreadable_count", totals.unreadable);
  json.Field("skipped_binaries", totals.skipped);
  json.Field("exports", totals.exports);
  json.Field("imports", totals.imports);
  json.Field("tables", totals.tables);
  json.Field("names", totals.names);
  json.Field("platforms", totals.platforms);
}

void JsonFields(JsonWriter& json, const Searched& searched) {
  json.Field("artifacts", searched.artifacts);
  json.Field("packages", searched.packages);
  json.Field("exact", searched.exact);
  json.Field("lacks_published", searched.lacks_published);
  json.Field("filters", searched.filters);
  json.Field("not_indexed", searched.unknown_packages);
  json.Field("in_builtin", searched.builtin_answers);
}

void JsonIdentity(JsonWriter& json, const ArtifactInfo& artifact) {
  json.Field("ecosystem", artifact.ecosystem);
  json.Field("package", artifact.name);
  json.Field("version", artifact.version);
  json.TextOrNull("build", artifact.build);
  json.Field("artifact", artifact.file_name);
  json.Field("sha256", ToHex(artifact.sha256));
  json.TextOrNull("source", artifact.source);
  json.Field("tags", artifact.tags);
  json.Field("yanked", artifact.yanked);
}

void JsonFields(JsonWriter& json, const ArtifactInfo& artifact) {
  JsonIdentity(json, artifact);
  json.Field("build_number", artifact.build_number);
  json.Field("size", artifact.size);
  json.TextOrNull("subdir", artifact.subdir);
  json.TextOrNull("requires_python", artifact.requires_python);
  json.Field("platforms", artifact.platforms);
  json.Field("binary_count", artifact.binary_count);
  json.Field("unreadable_count", artifact.unreadable_count);
  json.Field("reader_version", artifact.reader_version);
  json.Field("read_by_ranges", artifact.ranged);
  json.Field("skimmed", artifact.skimmed);
  json.TextOrNull("built", DayOf(artifact.built));
}

void JsonFields(JsonWriter& json, const Match& match) {
  const bool exported = match.side == Side::kExport;
  JsonIdentity(json, *match.artifact);
  JsonFields(json, match.platform);
  json.Field("path", match.path);
  json.TextOrNull("member",
                  exported && !match.traits.forwarded ? std::string_view(match.origin) : "");
  json.Field("kind", match.kind);
  json.Field("name", match.RawName());
  json.TextOrNull("symbol_version", match.version);
  json.Field("default_version",
             SymbolAttributes{match.traits, match.version}.IsDefault(match.side));
  json.Field("binding", match.traits.binding);
  json.Field("type", match.traits.type);
  if (match.traits.forwarded) json.Field("forwarded_to", match.origin);
  if (exported) return;
  json.TextOrNull("library", match.origin);
  json.Field("use", match.traits.use);
  json.Field("copy_relocation", match.traits.copied);
}

void JsonFields(JsonWriter& json, const UnreadableBinary& binary) {
  json.Field("path", binary.path);
  json.Field("cause", binary.cause);
}

void JsonFields(JsonWriter& json, const SkipCount& skip) {
  json.Field("reason", skip.reason);
  json.Field("count", skip.count);
}

}  // namespace symdb
