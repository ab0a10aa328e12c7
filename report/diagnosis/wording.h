// The sentences and shell commands of a diagnosis. All that symdb says of a finding is made from
// its typed fields by these functions, which the text and the JSON share. Nothing reads them back.
#pragma once

#include <string>
#include <vector>

#include "core/results/diagnosis.h"
#include "report/json_writer.h"

namespace symdb {

// summaries.cc: the cause, in one sentence.
std::string SummaryOf(const Finding& finding);
// What the import prints. Empty if no loader or Python has failed.
std::string MessageOf(const Finding& finding);

// start_summaries.cc.
std::string SummaryOf(const Finding& finding, const FailedStart& start);

// headline.cc. It is the summary, if that says no more.
// If no package owns the copy that is loaded, the package whose copy it shadows.
std::optional<PackageRef> ProviderPackageOf(const Finding& finding);
std::string HeadlineOf(const Finding& finding);

// evidence_lines.cc. Evidence that the summary has already stated gets no line.
std::vector<std::string> EvidenceLines(const Finding& finding);
// evidence_json.cc: the same as data, all of it.
void JsonFacts(JsonWriter& json, const Finding& finding);
void JsonPackage(JsonWriter& json, std::string_view key, const std::optional<PackageRef>& package);

// remedies.cc.
std::string SummaryOf(const Fix& fix, const Finding& finding);
// For that system's shell. Empty if a word cannot be made to stay text there.
std::string ShellCommand(std::span<const Step> steps, Os os = kOwnOs);
// For a pasted error in which Windows names nothing, and the cause is a guess.
std::string UnnamedSummary(const Finding& finding, const Refusal& refusal);
// Its steps, quoted for a POSIX shell. Empty if it has none.
// For a person, who is told if there can be no such line.
std::string ShownCommand(std::span<const Step> steps, Os os = kOwnOs);
std::string CommandOf(const Fix& fix);
// The command that records it in its project, or the lines for the project's file. May be empty.
std::string PersistOf(const Fix& fix);
// What was tested of it.
std::string TestedSentence(const Fix& fix);

// text.cc and json.cc, for `fix` and `pick`.
std::string FindingsText(const Diagnosis& result);
std::string UncheckedText(const Diagnosis& result);
void JsonFinding(JsonWriter& json, const Finding& finding);  // Its fields.
void JsonUnchecked(JsonWriter& json, const Diagnosis& result);
void JsonFindings(JsonWriter& json, const Diagnosis& result);

// notes.cc.
struct NoteWords {
  std::string_view code;
  std::string summary;
  std::vector<std::string> details;
};
NoteWords WordsOf(const Note& note);
std::string WordsOf(const Unchecked& item);
// All that a diagnosis did not check, those in its notes included.
std::vector<Unchecked> AllUnchecked(const Diagnosis& result);
std::string WordsOf(const TextRepair& repair);

}  // namespace symdb
