// The answer of pick.
#include <algorithm>

#include "core/base/escape.h"
#include "core/base/path.h"
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"
#include "report/json_fields.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

std::string PinText(const PickResult::Pin& pin) {
  return Cat(pin.package.name, pin.extras.empty() ? "" : Cat('[', Join(pin.extras, ","), ']'),
             "==", pin.package.version);
}

// It names the packages, and where it can it leaves out the version of the provider, so that one
// sentence serves for many releases.
std::string ReasonOf(const Finding& finding, const PackageRef& rejected = {}) {
  if (!finding.consumer_package || !finding.provider.package) return HeadlineOf(finding);
  const PackageRef& provider = *finding.provider.package;
  const std::string consumer = Label(*finding.consumer_package);
  if (const auto* start = finding.Get<FailedStart>(); start != nullptr && start->IsOfNumpy()) {
    if (start->reason == FailedStart::Reason::kNumpyTooNew)
      return consumer + " is built for NumPy 1.x.";
    return Cat(
        consumer, " is built for ",
        start->wanted.empty() ? "a later NumPy." : Cat("NumPy ", start->wanted, " or later."));
  }
  if (finding.symbols.empty() && finding.library.empty()) return HeadlineOf(finding);
  return Cat(consumer, " needs ", MissingPhrase(finding), ", which ",
             provider == rejected ? "it" : Label(provider), " lacks.");
}

// Neighbouring releases with the same reason share a line.
std::string RejectedText(std::span<const PickResult::Rejected> rejected) {
  const auto reason_of = [](const PickResult::Rejected& one) {
    const std::string reason = ReasonOf(one.finding, one.package);
    const std::string subject = Label(one.package) + ' ';
    return reason.starts_with(subject) ? "it " + reason.substr(subject.size()) : reason;
  };
  std::string out;
  for (auto first = rejected.begin(), end = first; first != rejected.end(); first = end) {
    const std::string reason = reason_of(*first);
    while (end != rejected.end() && end->package.name == first->package.name &&
           reason_of(*end) == reason)
      ++end;
    const std::string last = end - first == 1 ? "" : " to " + first->package.version;
    out += Wrapped(Cat("  ", Printable(Label((end - 1)->package) + last), ": "), reason);
  }
  return out.empty() ? out : "Passed over:\n" + out;
}

std::string ConflictText(const PickResult& result) {
  const PickResult::Conflict& conflict = *result.conflict;
  std::string headline = "The requirements cannot be met.";
  if (conflict.packages.size() == 1)
    headline = Cat("No release of ", conflict.packages[0], " loads here.");
  if (conflict.packages.size() == 2)
    headline = Cat("No set loads: ", Listed(conflict.packages), " cannot meet.");
  std::string out = Wrapped("", headline);
  for (const Finding& finding : conflict.findings) {
    out += Wrapped("  ", ReasonOf(finding));
    if (!finding.provider.package && SummaryOf(finding) != ReasonOf(finding))
      out += Wrapped("  ", SummaryOf(finding));
  }
  if (!conflict.refusal.empty() && conflict.findings.empty())
    out += Wrapped(Cat("  ", result.resolver, ": "), conflict.refusal);
  if (conflict.would_change.empty()) {
    if (!result.diagnosis.fetched && conflict.refusal.empty())
      out += "That is among the indexed releases; --fetch reads others.\n";
    return out;
  }
  std::vector<std::string> changes;
  changes.reserve(conflict.would_change.size());
  for (const PackageRef& package : conflict.would_change) changes.push_back(Label(package));
  return out + Wrapped("", Cat("A set does load with ", Listed(changes),
                               ". What is installed stays unless it is named, so name ",
                               changes.size() == 1 ? "it" : "them", " too."));
}

std::string KeepingText(const PickResult& result) {
  if (!result.steps.empty())
    return Cat("To ", result.project_file.empty() ? "install" : "keep", " them:\n  ",
               ShellCommand(result.steps, result.diagnosis.system.os), '\n');
  if (result.project_file.empty() || std::ranges::none_of(result.pins, &PickResult::Pin::is_tied))
    return "";
  std::string out =
      Wrapped("", Cat("To keep them, put these in ", BaseName(result.project_file), ':'));
  for (const PickResult::Pin& pin : result.pins) {
    if (pin.is_tied) Append(out, "  ", Printable(PinText(pin)), '\n');
  }
  return out;
}

void JsonRelease(JsonWriter& json, const PackageRef& package) {
  json.Field("package", package.name);
  json.Field("version", package.version);
}

void JsonConflict(JsonWriter& json, const PickResult::Conflict& conflict) {
  json.Field("packages", conflict.packages);
  JsonFindings(json, {.findings = conflict.findings});
  json.TextOrNull("refusal", conflict.refusal);
  json.Array("would_change", [&] {
    for (const PackageRef& package : conflict.would_change)
      json.Item([&] { JsonRelease(json, package); });
  });
}

}  // namespace

std::string ToText(const PickResult& result) {
  std::string out;
  for (const PickResult::Pin& pin : result.pins) Append(out, Printable(PinText(pin)), '\n');
  return out;
}

std::string ExplanationOf(const PickResult& result) {
  if (result.conflict) return std::string(Trim(ConflictText(result)));
  const Diagnosis& diagnosis = result.diagnosis;
  const System& system = diagnosis.system;
  return Cat(RejectedText(result.rejected), FindingsText(diagnosis), KeepingText(result),
             UncheckedText(diagnosis), "For Python ", system.python->Text(), ", ",
             Name(*system.arch), " and ", LibcPhrase(system),
             result.inconclusive.ok() ? "; checked against the binaries, and not run"
                                      : "; checked only in part, and not run",
             diagnosis.findings.empty() ? "." : ". They load once the system has what is missing.");
}

std::string ToJson(const PickResult& result) {
  JsonWriter json;
  json.Array("pins", [&] {
    for (const PickResult::Pin& pin : result.pins)
      json.Item([&] { JsonRelease(json, pin.package); });
  });
  json.Array("rejected", [&] {
    for (const PickResult::Rejected& one : result.rejected) {
      json.Item([&] {
        JsonRelease(json, one.package);
        json.Object("finding", [&] { JsonFinding(json, one.finding); });
      });
    }
  });
  JsonUnchecked(json, result.diagnosis);
  JsonFindings(json, result.diagnosis);
  if (result.conflict) {
    json.Object("conflict", [&] { JsonConflict(json, *result.conflict); });
  } else {
    json.TextOrNull("conflict", "");
  }
  json.Field("steps", result.steps);
  json.TextOrNull("resolver", result.resolver);
  json.Field("python", result.diagnosis.system.python->Text());
  json.Field("os", result.diagnosis.system.os);
  json.Field("arch", result.diagnosis.system.arch);
  if (!result.inconclusive.ok()) JsonError(json, result.inconclusive);
  return json.Finish();
}

}  // namespace symdb
