#include "core/abi/demangle.h"
#include "report/json_fields.h"
#include "report/names.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

std::string Shown(const std::string& name, const std::string& version) {
  return Printable(Cat(DemangleBriefly(name), version.empty() ? "" : "@", version));
}

std::string Section(std::string_view title, char mark, const std::vector<ExportChange>& changes,
                    uint64_t count) {
  if (count == 0) return "";
  std::string out = Cat(title, " (", Grouped(count), ")\n");
  for (const ExportChange& change : changes) {
    Append(out, "  ", mark, ' ', Shown(change.name, change.version),
           change.harmless ? "  (weak)" : "", '\n');
    if (!change.new_name.empty()) Append(out, "      ", DifferenceText(change.comparison), '\n');
  }
  if (count > changes.size())
    Append(out, "  and ", Grouped(count - changes.size()), " more: --limit 0 shows all\n");
  return out + '\n';
}

std::vector<std::string> Warnings(const DiffResult& result) {
  std::vector<std::string> warnings;
  if (!result.unjudged.empty())
    warnings.push_back(
        Cat("not judged, since what they miss may be in a package that is not indexed: ",
            Join(result.unjudged, ", ")));
  for (const LibraryChange& library : result.libraries) {
    if (!library.BreaksSoname()) continue;
    if (library.loses_file)
      warnings.push_back(Cat("no file is called ", library.old_soname,
                             " any more, so the loader does not find it"));
    if (library.breaking_exports == 0) continue;
    warnings.push_back(Cat(library.old_soname.empty() ? library.old_path + " keeps its name"
                                                      : library.old_soname + " keeps its SONAME",
                           " but loses ", Counted(library.breaking_exports, "export"),
                           ": what was linked against the old one may no longer load"));
  }
  for (const LibraryChange& library : result.libraries) {
    if (library.leaves_search_path)
      warnings.push_back(Cat(library.old_path, " is now ", library.new_path,
                             ", so a search path that led to it no longer does"));
  }
  if (result.breaks_numpy_abi)
    warnings.emplace_back(
        "modules that are built for NumPy 1.x refuse NumPy 2, whatever its exports");
  for (const ArtifactPtr& artifact : {result.old_artifact, result.new_artifact}) {
    if (artifact->unreadable_count > 0)
      warnings.push_back(
          Cat(artifact->file_name,
              " has a binary that could not be read, whose exports are not counted"));
  }
  return warnings;
}

std::string LibrariesText(const DiffResult& result) {
  std::string out;
  for (const LibraryChange& library : result.libraries) {
    if (library.old_path.empty()) {
      Append(out, "  + ", Printable(library.new_path), '\n');
    } else if (library.new_path.empty() || !library.dependency.empty()) {
      Append(out, "  - ", Printable(library.old_path),
             library.dependency.empty()
                 ? ""
                 : Printable("  (now in its dependency " + library.dependency + ")"),
             '\n');
    } else if (library.old_soname != library.new_soname) {
      const auto soname = [](const std::string& text) {
        return text.empty() ? "none" : Printable(text);
      };
      Append(out, "  ~ SONAME ", soname(library.old_soname), " -> ", soname(library.new_soname),
             '\n');
    }
  }
  return out.empty() ? "" : Cat("Binaries\n", out, '\n');
}

std::string_view VerdictSentence(const DiffResult& result) {
  switch (result.verdict) {
    case DiffVerdict::kBreaks:
      if (result.breaks_numpy_abi) return "It breaks every module that is built for NumPy 1.x.";
      return "It breaks under the same SONAME.";
    case DiffVerdict::kRebuild:
      return "What links it needs a rebuild, since a library is gone, has moved or has a new "
             "SONAME.";
    case DiffVerdict::kUnknown:
      if (result.old_artifact->unreadable_count + result.new_artifact->unreadable_count == 0)
        return "Whether it breaks is not known, since a dependency that is not indexed may have "
               "what is gone.";
      return "Whether it breaks is not known, since a binary could not be read.";
    case DiffVerdict::kCompatible:
      break;
  }
  if (result.removed_count + result.changed_count == 0)
    return "It is compatible, as far as exports show.";
  return "It is compatible, as far as exports show: what is gone was weak C++ code, or was in a "
         "program or a module, and no indexed build needs it.";
}

std::string MissedPhrase(const DiffImporter& importer) {
  std::vector<std::string> parts = importer.libraries;
  if (importer.refuses_numpy) parts.emplace_back("NumPy's ABI");
  if (!importer.symbols.empty()) parts.push_back(Counted(importer.symbols.size(), "symbol"));
  return Join(parts, ", ");
}

void JsonChanges(JsonWriter& json, std::string_view key, const std::vector<ExportChange>& changes) {
  json.Array(key, [&] {
    for (const ExportChange& change : changes) {
      json.Item([&] {
        JsonName(json, change.name);
        json.TextOrNull("symbol_version", change.version);
        json.Field("path", change.path);
        if (key != "added") json.Field("harmless", change.harmless);
        if (change.new_name.empty()) return;
        json.Field("new_name", change.new_name);
        json.Field("new_demangled", Demangle(change.new_name));
        json.TextOrNull("new_symbol_version", change.new_version);
        JsonFields(json, change.comparison);
      });
    }
  });
}

}  // namespace

std::string ToText(const DiffResult& result) {
  std::string out =
      Cat("old  ", Printable(result.old_artifact->file_name), "\nnew  ",
          Printable(result.new_artifact->file_name), '\n', PlatformName(result.platform));
  if (result.other_builds > 0)
    Append(out, "; ", Counted(result.other_builds, "other build"),
           " left out: choose with --arch, --python or a file name");
  Append(out, "\n\n", LibrariesText(result),
         Section("Removed", '-', result.removed, result.removed_count),
         Section("Changed", '~', result.changed, result.changed_count),
         Section("Added", '+', result.added, result.added_count));
  std::vector<std::vector<std::string>> rows;
  rows.reserve(result.importers.size());
  for (const DiffImporter& importer : result.importers) {
    rows.push_back({importer.package, std::string(Name(importer.ecosystem)),
                    Join(importer.versions, ", "), MissedPhrase(importer)});
  }
  if (!rows.empty())
    Append(out, "Indexed builds that allow the new one and need what is gone\n",
           Columns(rows, "  "), '\n');
  for (const std::string& warning : Warnings(result))
    Append(out, "warning: ", Printable(warning), ".\n");
  return Cat(out, "Exports: ", Grouped(result.removed_count), " removed, ",
             Grouped(result.changed_count), " changed, ", Grouped(result.added_count), " added, ",
             Grouped(result.kept_count), " kept.\n", VerdictSentence(result), '\n');
}

std::string ToJson(const DiffResult& result) {
  JsonWriter json;
  json.Field("verdict", result.verdict);
  json.Field("summary", VerdictSentence(result));
  json.Field("old", *result.old_artifact);
  json.Field("new", *result.new_artifact);
  JsonFields(json, result.platform);
  json.Field("other_builds", result.other_builds);
  json.Object("counts", [&] {
    json.Field("removed", result.removed_count);
    json.Field("changed", result.changed_count);
    json.Field("added", result.added_count);
    json.Field("kept", result.kept_count);
  });
  JsonChanges(json, "removed", result.removed);
  JsonChanges(json, "changed", result.changed);
  JsonChanges(json, "added", result.added);
  json.Array("libraries", [&] {
    for (const LibraryChange& library : result.libraries) {
      json.Item([&] {
        json.TextOrNull("old_path", library.old_path);
        const bool is_own = library.dependency.empty();
        json.TextOrNull("new_path", is_own ? library.new_path : "");
        json.TextOrNull("old_soname", library.old_soname);
        json.TextOrNull("new_soname", is_own ? library.new_soname : "");
        json.Field("lost_exports", library.lost_exports);
        json.TextOrNull("dependency", library.dependency);
      });
    }
  });
  json.Array("importers", [&] {
    for (const DiffImporter& importer : result.importers) {
      json.Item([&] {
        json.Field("ecosystem", importer.ecosystem);
        json.Field("package", importer.package);
        json.Field("versions", importer.versions);
        json.Field("symbols", importer.symbols);
        json.Field("libraries", importer.libraries);
      });
    }
  });
  json.Field("warnings", Warnings(result));
  return json.Finish();
}

}  // namespace symdb
