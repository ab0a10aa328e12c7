// list and show.
#include "report/json_fields.h"
#include "report/origin.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::vector<std::string_view> FlagNames(const Binary& binary) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < ValueCount<BinaryFlag>(); ++i) {
    const auto flag = static_cast<BinaryFlag>(i);
    if (binary.Has(flag)) names.push_back(Name(flag));
  }
  return names;
}

void AddRow(Rows& rows, std::string_view label, std::string value) {
  if (!value.empty()) rows.push_back({std::string(label), std::move(value)});
}

void AddRows(Rows& rows, std::string_view label, const std::vector<std::string>& values) {
  for (const std::string& value : values) AddRow(rows, std::exchange(label, ""), value);
}

// One line for each library: "libc.so.6: GLIBC_2.14, GLIBC_2.2.5".
std::vector<std::string> VersionNeedLines(const Binary& binary) {
  std::vector<std::string> lines;
  const std::string* library = nullptr;
  for (const VersionNeed& need : binary.versions_needed) {
    if (library == nullptr || *library != need.library) {
      lines.push_back(Cat(need.library, ": ", need.version));
    } else {
      Append(lines.back(), ", ", need.version);
    }
    library = &need.library;
  }
  return lines;
}

std::string BinaryText(const Binary& binary) {
  Rows rows;
  AddRow(rows, "kind", Cat(Name(binary.kind), ", ", PlatformName(binary.platform)));
  AddRow(rows, "symbols",
         Cat(Counted(binary.export_count, "export"), ", ", Counted(binary.import_count, "import")));
  if (binary.installed_path != binary.path &&
      binary.installed_path != "site-packages/" + binary.path) {
    AddRow(rows, "installed as", binary.installed_path);
  }
  AddRow(rows, "SONAME", binary.soname);
  AddRow(rows, "needs", Join(binary.needed, ", "));
  AddRow(rows, "RPATH", binary.rpath.value_or(""));
  AddRow(rows, "RUNPATH", binary.runpath.value_or(""));
  AddRow(rows, "defines versions", Join(binary.versions_defined, ", "));
  AddRows(rows, "needs versions", VersionNeedLines(binary));
  if (binary.string_abi != StringAbi::kNone)
    AddRow(rows, "string ABI", std::string(Name(binary.string_abi)));
  AddRow(rows, "flags", Join(FlagNames(binary), ", "));
  AddRow(rows, "build id", ToHex(binary.build_id));

  if (binary.numpy.UsesNumpy()) AddRow(rows, "built for", NumpyPhrase(binary.numpy));
  AddRow(rows, "minimum OS", binary.minimum_os);
  AddRow(rows, "linker", binary.linker_version);
  AddRow(rows, "SDK", binary.sdk_version);
  AddRow(rows, "file version", binary.file_version);
  return Cat("\n  ", Printable(binary.path), '\n', Columns(rows, "    "));
}

std::string ArtifactText(const Artifact& artifact) {
  const ArtifactInfo& info = artifact.info;
  const ArtifactContents& contents = artifact.contents;
  Rows rows;
  AddRow(rows, "package", std::string(Trim(Cat(info.name, ' ', info.version, ' ', info.build))));
  AddRow(rows, "platform", Cat(Name(info.ecosystem), ' ', PlatformsOf(info)));
  AddRow(rows, "tags", Join(info.tags, ", "));
  AddRow(rows, "Python", info.requires_python);
  AddRow(rows, "source", info.source);
  AddRow(rows, "built", DayOf(info.built));
  AddRow(rows, "size", Bytes(info.size));
  AddRow(rows, "SHA-256", ToHex(info.sha256));
  if (info.skimmed)
    AddRow(rows, "read", "skimmed: the middles of its large libraries were not read");
  AddRows(rows, "depends on", contents.dependencies);
  AddRows(rows, "constrains", contents.constraints);
  AddRow(rows, "binaries", Grouped(info.binary_count));
  AddRow(rows, "skipped", SkippedPhrase(contents.skipped));
  for (const UnreadableBinary& bad : contents.unreadable)
    AddRow(rows, "unreadable", Cat(bad.path, ": ", bad.cause));
  constexpr size_t kMostSymlinks = 20;
  std::vector<std::string> links;
  for (const Symlink& link : contents.symlinks) {
    if (links.size() < kMostSymlinks) links.push_back(Cat(link.path, " -> ", link.target));
  }
  if (links.size() < contents.symlinks.size()) {
    links.push_back(
        Cat("and ", Grouped(contents.symlinks.size() - links.size()), " more (--json has all)"));
  }
  AddRows(rows, "symlinks", links);
  std::string out = Cat(Printable(info.file_name), '\n', Columns(rows, "  "));
  for (const Binary& binary : contents.binaries) out += BinaryText(binary);
  return out;
}

std::string ListText(const ArtifactsResult& result) {
  Rows rows = {{"PACKAGE", "VERSION", "ECOSYSTEM", "PLATFORM", "BINARIES", "ARTIFACT"}};
  for (const Artifact& artifact : result.artifacts) {
    const ArtifactInfo& info = artifact.info;
    rows.push_back({info.name, info.version, std::string(Name(info.ecosystem)), PlatformsOf(info),
                    Grouped(info.binary_count),
                    info.unreadable_count == 0
                        ? info.file_name
                        : Cat(info.file_name, " (", info.unreadable_count, " unreadable)")});
  }
  return Columns(rows, "", "llllr");
}

void BuildFactFields(JsonWriter& json, const Binary& binary) {
  json.Field("numpy_abi", binary.numpy.headers);
  json.TextOrNull("numpy_floor", binary.numpy.floor);
  std::vector<NeedKind> kinds = binary.need_kinds;
  if (binary.platform.os == Os::kLinux) kinds.resize(binary.needed.size(), NeedKind::kPlain);
  json.Field("need_kinds",
             kinds.size() == binary.needed.size() ? std::optional(kinds) : std::nullopt);
  json.TextOrNull("minimum_os", binary.minimum_os);
  json.TextOrNull("linker_version", binary.linker_version);
  json.TextOrNull("sdk_version", binary.sdk_version);
  json.TextOrNull("file_version", binary.file_version);
  json.Array("ordinals", [&] {
    for (const OrdinalRange& range : binary.ordinals) {
      json.Item([&] {
        json.Field("first", range.first);
        json.Field("count", range.count);
      });
    }
  });
}

void BinaryFields(JsonWriter& json, const Binary& binary) {
  json.Field("path", binary.path);
  json.Field("installed_path", binary.installed_path);
  JsonFields(json, binary.platform);
  json.Field("kind", binary.kind);
  json.TextOrNull("soname", binary.soname);
  json.Field("needed", binary.needed);
  json.Field("rpath", binary.rpath);
  json.Field("runpath", binary.runpath);
  json.TextOrNull("interpreter", binary.interpreter);
  json.Field("flags", FlagNames(binary));
  json.TextOrNull("build_id", ToHex(binary.build_id));
  json.Field("versions_defined", binary.versions_defined);
  json.Array("versions_needed", [&] {
    for (const VersionNeed& need : binary.versions_needed) {
      json.Item([&] {
        json.Field("library", need.library);
        json.Field("version", need.version);
        json.Field("weak", need.weak);
      });
    }
  });
  json.TextOrNull("string_abi",
                  binary.string_abi == StringAbi::kNone ? "" : Name(binary.string_abi));
  json.Field("table_hash", ToHex({binary.table_hash.data(), binary.table_hash.size()}));
  BuildFactFields(json, binary);
  json.Field("exports", binary.export_count);
  json.Field("imports", binary.import_count);
}

void ContentsFields(JsonWriter& json, const ArtifactInfo& info, const ArtifactContents& contents) {
  json.Field("abi_tags", AbiTagsOf(info, contents));
  json.Field("dependencies", contents.dependencies);
  json.Field("constraints", contents.constraints);
  json.Array("binaries", [&] {
    for (const Binary& binary : contents.binaries) json.Item([&] { BinaryFields(json, binary); });
  });
  json.Array("symlinks", [&] {
    for (const Symlink& link : contents.symlinks) {
      json.Item([&] {
        json.Field("path", link.path);
        json.Field("target", link.target);
      });
    }
  });
  json.Field("unreadable", contents.unreadable);
  json.Field("skipped", contents.skipped);
}

}  // namespace

std::string ToText(const ArtifactsResult& result) {
  if (result.artifacts.empty())
    return Cat("No indexed artifact matches.\n", SearchedLines(result.searched),
               result.similar.empty()
                   ? ""
                   : Cat("Similar names: ", Printable(Join(result.similar, ", ")), ".\n"));
  std::string out;
  if (result.with_contents) {
    for (const Artifact& artifact : result.artifacts)
      Append(out, out.empty() ? "" : "\n", ArtifactText(artifact));
  } else {
    out = ListText(result);
  }
  return Cat(out, CutLine(result.paging, result.artifacts.size(), "artifacts"),
             NotIndexedLines(result.searched));
}

std::string ToJson(const ArtifactsResult& result) {
  JsonWriter json;
  JsonFields(json, result.paging);
  json.Array("artifacts", [&] {
    for (const Artifact& artifact : result.artifacts) {
      json.Item([&] {
        JsonFields(json, artifact.info);
        if (result.with_contents) ContentsFields(json, artifact.info, artifact.contents);
      });
    }
  });
  json.Field("similar", result.similar);
  json.Field("searched", result.searched);
  return json.Finish();
}

}  // namespace symdb
