// The answers of doctor, explain and check as JSON.
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"
#include "report/json_fields.h"
#include "report/report.h"

namespace symdb {
namespace {

void FixFields(JsonWriter& json, const Fix& fix, const Finding& finding) {
  const PackageRef package = fix.Package().value_or(PackageRef());
  json.Field("summary", SummaryOf(fix, finding));
  json.TextOrNull("command", CommandOf(fix));
  json.Array("steps", [&] {
    for (const Step& step : fix.steps) json.Item([&] { json.Field("arguments", step); });
  });
  json.TextOrNull("package", package.name);
  json.TextOrNull("version", package.version);
  json.Field("verified", fix.verified);
  json.TextOrNull("tested", TestedSentence(fix));
  const auto* install = std::get_if<InstallBuilds>(&fix.remedy);
  json.Field("other_python", install != nullptr && install->other_python);
  json.Field("resolves", fix.resolves);
  json.Field("conflicts", ConflictPhrases(fix));
  json.Field("requirements", fix.requirements);
  json.Field("replaces", fix.replaces);
  json.TextOrNull("persist", PersistOf(fix));
}

void FindingFields(JsonWriter& json, const Finding& finding) {
  json.Field("cause", finding.cause);
  json.Field("confidence", finding.confidence);
  json.Field("observed", finding.observed);
  json.Field("headline", HeadlineOf(finding));
  json.Field("summary", SummaryOf(finding));
  json.TextOrNull("message", MessageOf(finding));
  json.Field("symbols", finding.symbols);
  json.TextOrNull("library", finding.library);
  json.TextOrNull("consumer", finding.consumer.path);
  json.TextOrNull("provider", finding.provider.path);
  JsonPackage(json, "consumer_package", finding.consumer_package);
  JsonPackage(json, "provider_package", ProviderPackageOf(finding));
  json.Field("affected", finding.affected);
  json.Field("evidence", EvidenceLines(finding));
  JsonFacts(json, finding);
  json.Array("fixes", [&] {
    for (const Fix& fix : finding.fixes) json.Item([&] { FixFields(json, fix, finding); });
  });
  json.Array("tried", [&] {
    for (const RejectedBuild& rejected : finding.tried) {
      json.Item([&] {
        JsonPackage(json, "package", rejected.build);
        json.Field("summary", RejectionPhrase(rejected));
      });
    }
  });
  json.Field("error", finding.error);
  json.TextOrNull("id", finding.id);
}

void ErrorFields(JsonWriter& json, const ReportedError& error) {
  json.Field("kind", error.kind);
  json.TextOrNull("symbol", error.symbol);
  json.TextOrNull("symbol_version", error.symbol_version);
  json.TextOrNull("library", error.library);
  json.TextOrNull("consumer", error.consumer);
  json.TextOrNull("provider", error.provider);
  json.TextOrNull("message", error.start ? error.start->quoted : "");
  json.Field("os", error.os);
  json.Array("repairs", [&] {
    for (const TextRepair& repair : error.repairs) json.Value(WordsOf(repair));
  });
}

void NoteFields(JsonWriter& json, const Note& note) {
  const NoteWords words = WordsOf(note);
  json.Field("code", words.code);
  json.Field("summary", words.summary);
  json.Field("details", words.details);
}

void LibraryFields(JsonWriter& json, const FoundLibrary& library) {
  json.Field("name", library.name);
  json.Field("path", library.path);
  json.Field("rule", library.rule);
  json.TextOrNull("needed_by", library.needed_by);
}

void RangeFields(JsonWriter& json, const ProviderRange& range) {
  json.Field("package", range.package);
  json.Field("declared", range.declared);
  json.TextOrNull("supported", range.proposed);
  json.Field("working", range.working);
  json.Field("failing", range.failing);
}

void LockedFields(JsonWriter& json, const JudgedPackage& package) {
  json.Field("ecosystem", package.ecosystem);
  json.Field("package", package.name);
  json.TextOrNull("version", package.version);
}

template <class T>
void List(JsonWriter& json, std::string_view key, const std::vector<T>& items,
          void (*fields)(JsonWriter&, const T&)) {
  json.Array(key, [&] {
    for (const T& item : items) json.Item([&] { fields(json, item); });
  });
}

// One item for each package, where a check lists several together.
void UncheckedField(JsonWriter& json, const Diagnosis& result) {
  json.Array("unchecked", [&] {
    for (const Unchecked& item : AllUnchecked(result)) {
      std::vector<std::string> subjects = {item.subject.empty() ? item.file : item.subject};
      if (item.kind == Unchecked::Kind::kUnindexedDependencies) subjects = item.names;
      for (const std::string& subject : subjects) {
        json.Item([&] {
          json.Field("kind", CodeOf(item.kind));
          json.TextOrNull("subject", subject);
          json.Field("summary", WordsOf(item));
        });
      }
    }
  });
}

void EnvironmentField(JsonWriter& json, const Diagnosis& result) {
  if (!result.environment) return json.TextOrNull("environment", "");
  json.Object("environment", [&] {
    json.Field("prefix", result.environment->prefix);
    json.Field("kind", result.environment->kind);
    json.Field("libc", LibcPhrase(result.system));
    json.Field("checked", result.environment->checked);
  });
}

void DiagnosisFields(JsonWriter& json, const Diagnosis& result) {
  List(json, "errors", result.errors, ErrorFields);
  List(json, "findings", result.findings, FindingFields);
  List(json, "notes", result.notes, NoteFields);
  UncheckedField(json, result);
  EnvironmentField(json, result);
  if (result.ending) {
    json.Field("exit_status", result.ending->exit_status);
    json.Field("signal", result.ending->signal);
  }
  json.TextOrNull("python", result.system.python ? result.system.python->Text() : "");
  json.Field("os", result.system.os);
  json.Field("arch", result.system.arch);
  json.Field("has_index", result.indexed);
  if (result.command == Diagnosis::Command::kDoctor)
    List(json, "libraries", result.libraries, LibraryFields);
  if (result.command == Diagnosis::Command::kCheck) {
    List(json, "requirements", result.ranges, RangeFields);
    List(json, "locked", result.locked, LockedFields);
  }
  if (!result.inconclusive.ok()) JsonError(json, result.inconclusive);
}

}  // namespace

void JsonFinding(JsonWriter& json, const Finding& finding) { FindingFields(json, finding); }

void JsonUnchecked(JsonWriter& json, const Diagnosis& result) { UncheckedField(json, result); }

void JsonFindings(JsonWriter& json, const Diagnosis& result) {
  List(json, "findings", result.findings, FindingFields);
}

std::string ToJson(const Diagnosis& result) {
  JsonWriter json;
  DiagnosisFields(json, result);
  return json.Finish();
}

std::string ToJson(const CheckedFiles& result) {
  JsonWriter json;
  if (!result.inconclusive.ok()) JsonError(json, result.inconclusive);
  if (result.just_one) {
    DiagnosisFields(json, result.files[0].diagnosis);
    return json.Finish();
  }
  json.Array("files", [&] {
    for (const auto& [path, diagnosis] : result.files) {
      json.Item([&] {
        json.Field("schema", 1);
        json.Field("file", path);
        DiagnosisFields(json, diagnosis);
      });
    }
  });
  return json.Finish();
}

}  // namespace symdb
