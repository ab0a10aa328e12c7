// The field `facts`. docs/json.md lists the kinds and their fields.
#include <set>

#include "report/diagnosis/wording.h"

namespace symdb {
namespace {

// A visitor that writes the fields of each kind of evidence.
struct FactWriter {
  JsonWriter& json;

  void File(const FileRef& file) {
    json.TextOrNull("path", file.path);
    JsonPackage(json, "package", file.package);
  }

  // Each version once, in the order of its first build.
  void Builds(std::span<const ArtifactPtr> builds) {
    std::set<PackageRef> seen;
    json.Array("packages", [&] {
      for (const ArtifactPtr& build : builds) {
        if (!seen.insert(PackageRef::Of(*build)).second) continue;
        json.Item([&] {
          json.Field("ecosystem", build->ecosystem);
          json.Field("name", build->name);
          json.Field("version", build->version);
        });
      }
    });
  }

  void operator()(const SearchedFolders& fact) { json.Field("folders", fact.folders); }
  void operator()(const RefusedFile& fact) {
    File(fact.file);
    json.Field("reason", fact.refusal.reason);
    json.Field("arch", fact.refusal.arch);
    json.Field("passed_over", fact.passed_over);
  }
  void operator()(const LoadedCopy& fact) {
    json.Field("name", fact.name);
    json.Field("path", fact.path);
    json.Field("rule", fact.rule);
    json.TextOrNull("entry", fact.entry);
  }
  void operator()(const OtherCopy& fact) {
    json.Field("path", fact.path);
    json.Field("on_search_path", fact.on_search_path);
  }
  void operator()(const EarlierImport& fact) { File(fact.module); }
  void operator()(const MixedOrigins& fact) {
    json.Field("provider_outside", fact.provider_outside);
  }
  void operator()(const FailedPreload& fact) { json.Field("message", fact.message); }
  void operator()(const NotInScope& fact) { json.Field("libraries", fact.libraries); }
  void operator()(const NotLinked&) {}
  void operator()(const FailedStart& fact) {
    json.Field("reason", fact.reason);
    json.TextOrNull("wanted", fact.wanted);
    json.TextOrNull("found", fact.found);
    json.Field("copies", fact.copies);
  }
  void operator()(const MissingLibraries& fact) {
    json.Field("names", fact.names);
    JsonPackage(json, "package", fact.going_by);
  }
  void operator()(const HiddenVersion& fact) {
    json.Field("path", fact.path);
    json.Field("version", fact.version);
  }
  void operator()(const LowerBound& fact) {
    JsonPackage(json, "package", fact.package);
    json.Field("requirement", fact.requirement);
  }
  void operator()(const ForeignBuild& fact) {
    File(fact.file);
    json.Field("aspect", fact.aspect);
    json.Field("built_for", fact.built_for);
  }
  void operator()(const AlteredFile& fact) {
    File(fact.file);
    json.Field("state", fact.state);
    JsonPackage(json, "replaced_by", fact.replaced_by);
  }
  void operator()(const UnlinkedHolder& fact) {
    File(fact.file);
    json.Field("others", fact.others);
  }
  void operator()(const OtherReleases& fact) {
    json.Array("files", [&] {
      for (const FileRef& file : fact.files) json.Item([&] { File(file); });
    });
  }
  void operator()(const NewestVersion& fact) { json.Field("version", fact.version); }
  void operator()(const OtherSymbolVersion& fact) { json.Field("version", fact.wanted); }
  void operator()(const RelatedName& fact) {
    json.Field("name", fact.name);
    json.Field("differences", fact.comparison.differences);
    Builds(fact.builds);
  }
  void operator()(const VersionedReference& fact) { json.Field("version", fact.version); }
  void operator()(const BrokenRequirement& fact) {
    JsonPackage(json, "package", fact.package);
    json.Field("requirement", fact.requirement);
    json.Field("installed", fact.installed);
  }
  void operator()(const AllowedBuilds& fact) {
    JsonPackage(json, "package", fact.package);
    json.Field("requirement", fact.requirement);
    json.Field("versions", fact.versions);
  }
  void operator()(const ExceededPromise& fact) {
    json.Field("needed", fact.needed);
    json.Field("ceiling", fact.ceiling);
  }
  void operator()(const EscapingPath& fact) { json.Field("entry", fact.entry); }
  void operator()(const ExportedBy& fact) {
    json.TextOrNull("library", fact.library);
    Builds(fact.builds);
  }
  void operator()(const AbsentFrom& fact) {
    JsonPackage(json, "package", fact.package);
    json.Field("versions", fact.versions);
  }
  void operator()(const BuildLacks& fact) {
    JsonPackage(json, "package", fact.build);
    json.TextOrNull("symbol", fact.symbol);
    json.TextOrNull("library", fact.library);
  }
  void operator()(const NotIndexed&) {}
  void operator()(const IdentifiedBuild& fact) { json.TextOrNull("artifact", fact.artifact); }
  void operator()(const ListedPackage& fact) { JsonPackage(json, "package", fact.package); }
  void operator()(const OtherPython& fact) { json.Field("artifact", fact.artifact); }
  void operator()(const AssumedPlatform& fact) {
    json.Field("os", fact.platform.os);
    json.Field("arch", fact.platform.arch);
  }
  void operator()(const RejectedBuild& fact) {
    JsonPackage(json, "package", fact.build);
    json.TextOrNull("path", fact.file);
    json.TextOrNull("symbol", fact.symbol);
    json.TextOrNull("library", fact.library);
  }
  void operator()(const OpenQuestion& fact) { json.Field("topic", fact.topic); }
  void operator()(const OnlyAWarning&) {}
  void operator()(const MadeForOther& fact) {
    json.TextOrNull("made_for", fact.made_for.series);
    json.Field("made_for_basis", fact.made_for.basis);
  }
  void operator()(const Flaw& fact) {
    json.Field("flaw", fact.kind);
    json.Field("path", fact.path);
    json.TextOrNull("detail", fact.detail);
    JsonPackage(json, "package", fact.other);
  }
};

}  // namespace

void JsonPackage(JsonWriter& json, std::string_view key, const std::optional<PackageRef>& package) {
  if (!package) return json.TextOrNull(key, "");
  json.Object(key, [&] {
    json.Field("name", package->name);
    json.TextOrNull("version", package->version);
  });
}

void JsonFacts(JsonWriter& json, const Finding& finding) {
  FactWriter writer{json};
  json.Array("facts", [&] {
    for (const Evidence& evidence : finding.evidence) {
      json.Item([&] {
        json.Field("kind", std::visit([](const auto& fact) { return fact.kKind; }, evidence));
        std::visit(writer, evidence);
      });
    }
  });
}

}  // namespace symdb
