// The answer of `check` as SARIF 2.1.0, with all that GitHub's code scanning asks for.
#include <algorithm>
#include <set>

#include "core/base/path.h"
#include "core/packaging/url.h"
#include "report/diagnosis/gate.h"
#include "report/diagnosis/wording.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

constexpr std::string_view kSarifSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr std::string_view kUnseenRule = "not-checked";

std::string_view MeaningOf(Cause cause) {
  switch (cause) {
    case Cause::kStaleVenv:
      return "A venv's Python is no longer the one that it was made with.";
    case Cause::kPythonHome:
      return "PYTHONHOME names another Python.";
    case Cause::kUnreadable:
      return "A folder of packages cannot be read.";
    case Cause::kAbsentRequirement:
      return "A package imports one that it requires, and that is not installed.";
    case Cause::kWrongLibc:
      return "A binary is built for another C library.";
    case Cause::kWrongArch:
      return "A binary is built for another processor.";
    case Cause::kLoadOrder:
      return "A module loads only if it is imported before another.";
    case Cause::kShadowed:
      return "The wrong copy of a library is found first.";
    case Cause::kCpythonApi:
      return "A module is built for another Python.";
    case Cause::kNumpyAbi:
      return "A module is built for another NumPy.";
    case Cause::kDuplicateLibrary:
      return "Two copies of a library cannot share a process.";
    case Cause::kClobbered:
      return "Two packages install the same file.";
    case Cause::kLoaderRefusal:
      return "The loader refuses a binary.";
    case Cause::kUndeclaredProvider:
      return "A package links another that it does not require.";
    case Cause::kMissingLibrary:
      return "A library that is needed is nowhere.";
    case Cause::kRuntimeTooOld:
      return "glibc or the compiler's runtime is too old.";
    case Cause::kDualAbi:
      return "Two binaries are built for different std::string ABIs.";
    case Cause::kProviderTooNew:
      return "A dependency is too new, and no longer has what is needed.";
    case Cause::kProviderTooOld:
      return "A dependency is too old to have what is needed.";
    case Cause::kBuildVariant:
      return "A binary is built for another build of its dependency.";
    case Cause::kUnderlinked:
      return "A binary needs a library that it does not link.";
    case Cause::kNeverDefined:
      return "A binary needs a symbol that it should have defined itself.";
    case Cause::kPlatformTag:
      return "A package needs more than its platform tag allows.";
    case Cause::kSearchPath:
      return "A binary searches a folder outside its installation.";
    case Cause::kWrongRelease:
      return "A package requires, or was made for, another release of its provider.";
    case Cause::kUnknown:
      break;
  }
  return "A binary does not load, and the cause was not found.";
}

void SarifText(JsonWriter& json, std::string_view key, std::string_view text) {
  json.Object(key, [&] { json.Field("text", text); });
}

void SarifPlace(JsonWriter& json, const std::string& path, uint64_t line) {
  json.Array("locations", [&] {
    json.Item([&] {
      json.Object("physicalLocation", [&] {
        json.Object("artifactLocation", [&] {
          json.Field("uri", IsAbsolute(path) ? FileUrlOf(path) : PercentEncode(path, "/"));
        });
        json.Object("region", [&] { json.Field("startLine", std::max<uint64_t>(line, 1)); });
      });
    });
  });
}

void SarifRule(JsonWriter& json, std::string_view id, std::string_view meaning,
               std::string_view help) {
  json.Item([&] {
    json.Field("id", id);
    SarifText(json, "shortDescription", meaning);
    SarifText(json, "fullDescription",
              Cat(meaning, " symdb tells this from the binaries, and runs none of them."));
    SarifText(json, "help", help);
  });
}

void SarifRules(JsonWriter& json, const CheckedFiles& result) {
  std::set<Cause> causes;
  bool has_unseen = false;
  for (const CheckedFiles::File& file : result.files) {
    for (const Finding& finding : file.diagnosis.findings) causes.insert(finding.cause);
    has_unseen = has_unseen || std::ranges::any_of(file.diagnosis.unchecked, StandsInWayOfPass);
  }
  for (const Cause cause : causes) {
    SarifRule(json, Name(cause), MeaningOf(cause),
              "The message has the evidence and the fixes, the likeliest first. `symdb check "
              "--baseline FILE --update-baseline` accepts a finding that does not matter to you.");
  }
  if (has_unseen) {
    SarifRule(json, kUnseenRule, "A locked package or a linked library could not be looked at.",
              "`symdb check --fetch` indexes the locked packages. `--allow-unchecked` or a "
              "baseline accepts one that cannot be checked.");
  }
}

struct SarifResult {
  std::string_view rule;
  std::string_view level;
  std::string message;
  uint64_t line = 0;
  std::string id;
};

std::vector<SarifResult> SarifResultsOf(const Diagnosis& diagnosis) {
  std::vector<SarifResult> results;
  results.reserve(diagnosis.findings.size());
  for (const Finding& finding : diagnosis.findings) {
    results.push_back({.rule = Name(finding.cause),
                       .level = "error",
                       .message = WholeMessage(finding),
                       .line = LineOfFinding(diagnosis, finding),
                       .id = finding.id});
  }
  for (const Unchecked& item : diagnosis.unchecked) {
    if (!StandsInWayOfPass(item)) continue;
    results.push_back({.rule = kUnseenRule,
                       .level = "warning",
                       .message = Printable(Cat("Not checked: ", WordsOf(item), '.')),
                       .line = LineOfPackage(diagnosis, item.subject),
                       .id = IdOfUnseen(item)});
  }
  return results;
}

void SarifResultFields(JsonWriter& json, const std::string& path, const SarifResult& result) {
  json.Field("ruleId", result.rule);
  json.Field("level", result.level);
  // Brackets would make a link.
  SarifText(json, "message", ReplaceAll(ReplaceAll(result.message, "[", "\\["), "]", "\\]"));
  SarifPlace(json, path, result.line);
  json.Object("partialFingerprints", [&] { json.Field("symdbId/v1", result.id); });
}

void SarifRemarks(JsonWriter& json, const CheckedFiles& result) {
  for (const auto& [path, diagnosis] : result.files) {
    for (const std::string& remark : Remarks(diagnosis)) {
      json.Item([&] {
        json.Field("level", "note");
        SarifText(json, "message", Printable(remark));
        SarifPlace(json, path, 1);
      });
    }
  }
}

void SarifRun(JsonWriter& json, const CheckedFiles& result) {
  json.Object("tool", [&] {
    json.Object("driver", [&] {
      json.Field("name", "symdb");
      json.Array("rules", [&] { SarifRules(json, result); });
    });
  });
  json.Array("invocations", [&] {
    json.Item([&] {
      json.Field("executionSuccessful", result.inconclusive.ok());
      json.Array("toolExecutionNotifications", [&] { SarifRemarks(json, result); });
    });
  });
  json.Array("results", [&] {
    for (const auto& [path, diagnosis] : result.files) {
      for (const SarifResult& one : SarifResultsOf(diagnosis))
        json.Item([&] { SarifResultFields(json, path, one); });
    }
  });
}

}  // namespace

std::string ToSarif(const CheckedFiles& result) {
  JsonWriter json(JsonWriter::Document::kForeign);
  json.Field("$schema", kSarifSchema);
  json.Field("version", "2.1.0");
  json.Array("runs", [&] { json.Item([&] { SarifRun(json, result); }); });
  return json.Finish();
}

}  // namespace symdb
