#include "diagnose/check/check.h"

#include <algorithm>

#include "core/marker.h"
#include "core/pasted_text.h"
#include "diagnose/check/review.h"

namespace symdb {
namespace {

// The one Python that the package is built for, if there is just one.
PythonVersion PythonOf(const Artifact& artifact) {
  std::vector<uint64_t> minors;
  for (uint64_t minor = 1; minor < 30; ++minor) {
    if (SupportsPython(artifact.info, 3, minor)) minors.push_back(minor);
  }
  std::string_view tag =
      artifact.info.name.empty()
          ? std::string_view(artifact.info.file_name).substr(artifact.info.file_name.find('.') + 1)
          : "";
  if (ConsumePrefix(tag, "cpython-3"))
    return {3, ParseUnsigned(ConsumeWhile(tag, IsDigit)).value_or(0)};
  return {3, minors.size() == 1 ? minors[0] : 0};
}

std::vector<Requirement> PossibleRequirements(const Artifact& artifact, const Environment& target) {
  std::vector<Requirement> requirements =
      ParseRequirements(artifact.info.ecosystem, artifact.contents.dependencies);
  std::erase_if(requirements, [&](const Requirement& one) {
    MarkerTarget where{target.host.platform,
                       target.version.minor == 0 ? std::nullopt : std::optional(target.version),
                       {""}};
    const std::string marker = ReplaceAll(one.marker, "'", "\"");
    for (const std::string_view word : Split(marker, '"'))
      where.extras.push_back(NormalizeName(word));
    return one.name.starts_with("__") || !EvaluateMarker(one.marker, where).value_or(true);
  });
  return requirements;
}

std::string BaselineLine(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~' || c == '#'; }, '?');
  return text;
}

// One for each symbol, so that a new one is a new finding.
std::vector<std::string> BaselineLines(const Finding& finding) {
  if (finding.symbols.empty()) return {finding.id};
  std::vector<std::string> lines;
  lines.reserve(finding.symbols.size());
  for (const std::string& symbol : finding.symbols)
    lines.push_back(BaselineLine(Cat(finding.id, ' ', symbol)));
  std::ranges::sort(lines);
  return lines;
}

void ApplyBaseline(std::string_view baseline, Diagnosis& result) {
  const std::string text = CleanPastedText(baseline);
  std::set<std::string_view> ids;
  for (const std::string_view line : Split(text, '\n'))
    ids.insert(Trim(line.substr(0, line.find('#'))));
  Note accepted{Note::Code::kAccepted};
  std::erase_if(result.findings, [&](const Finding& finding) {
    const bool listed = std::ranges::all_of(
        BaselineLines(finding), [&ids](const std::string& line) { return ids.contains(line); });
    if (listed) accepted.details.push_back(finding.id);
    return listed;
  });
  accepted.summary = Cat("The baseline accepts ", Counted(accepted.details.size(), "finding"), '.');
  if (!accepted.details.empty()) result.notes.push_back(std::move(accepted));
}

}  // namespace

Finding& Review::Add(Cause cause, Confidence confidence, std::string_view subject,
                     std::string summary) {
  const std::string id = BaselineLine(Cat(Name(cause), ' ', Trim(subject)));
  const auto same = std::ranges::find(result.findings, id, &Finding::id);
  if (same != result.findings.end()) return *same;
  return result.findings.emplace_back(
      Finding{.cause = cause, .confidence = confidence, .summary = std::move(summary), .id = id});
}

void Review::Skip(std::string detail) {
  auto note = std::ranges::find(result.notes, Note::Code::kNotChecked, &Note::code);
  if (note == result.notes.end())
    note = result.notes.insert(note, {Note::Code::kNotChecked, "Not checked:"});
  if (std::ranges::count(note->details, detail) == 0) note->details.push_back(std::move(detail));
}

std::vector<const Binary*> Review::Loadable() const {
  std::vector<const Binary*> binaries;
  for (const Binary& binary : artifact.contents.binaries) {
    if (binary.kind != BinaryKind::kStatic && binary.platform == target.host.platform)
      binaries.push_back(&binary);
  }
  return binaries;
}

StatusOr<Diagnosis> Check(const Artifact& artifact, Catalog* catalog, const CheckOptions& options) {
  const ArtifactInfo& info = artifact.info;
  const std::optional<Platform> claimed = FirstClaim(info);
  const Platform platform = claimed && std::ranges::count(info.platforms, *claimed) > 0 ? *claimed
                            : info.platforms.empty()                                    ? Platform()
                                                     : info.platforms[0];
  if (claimed.value_or(platform).os != Os::kLinux) {
    return Invalid("check models the Linux loader only, and ", info.file_name, " is for ",
                   Name(platform.os),
                   ": `symdb compat` compares its imports with a provider's builds");
  }
  Review review{artifact,
                catalog,
                {.prefix = "/prefix",
                 .kind = info.ecosystem == Ecosystem::kConda ? "conda" : "venv",
                 .version = options.python.value_or(PythonOf(artifact)),
                 .host = {platform}}};
  if (!info.tags.empty() && Contains(info.tags[0], "-musllinux"))
    review.target.host.libc = Libc::kMusl;
  review.requirements = PossibleRequirements(artifact, review.target);
  Diagnosis& result = review.result;
  result = {.command = Diagnosis::Command::kCheck,
            .subject = info.file_name,
            .platform = platform,
            .indexed = catalog != nullptr};
  if (review.target.version.minor != 0) result.python = Cat("3.", review.target.version.minor);
  result.platform_tag = review.target.host.libc == Libc::kMusl ? "musllinux" : "manylinux";

  for (const UnreadableBinary& binary : artifact.contents.unreadable) {
    review
        .Add(Cause::kLoaderRefusal, Confidence::kProved, LibraryStem(binary.path),
             Cat(binary.path, " cannot be read: ", binary.cause, '.'))
        .consumer = binary.path;
  }
  for (const Binary& binary : artifact.contents.binaries) {
    if (binary.platform != platform)
      review.Skip(Cat(binary.path, ", which is for ", Name(binary.platform.os), '-',
                      Name(binary.platform.arch)));
  }
  if (review.Loadable().empty()) {
    review.Skip("it has no Linux libraries or programs for x86_64 or aarch64");
  } else {
    RETURN_IF_ERROR(CheckRanges(review));
    RETURN_IF_ERROR(CheckLayout(review));
    CheckTags(review);
  }
  ApplyBaseline(options.baseline, result);
  return std::move(result);
}

std::string BaselineOf(const Diagnosis& diagnosis) {
  std::string text = "# Findings that `symdb check --baseline` accepts, one a line.\n";
  for (const Finding& finding : diagnosis.findings)
    Append(text, Join(BaselineLines(finding), "\n"), '\n');
  return text;
}

}  // namespace symdb
