#include "core/packaging/requirement.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/packaging/conda_condition.h"
#include "core/packaging/conda_version.h"
#include "core/packaging/pep440.h"

namespace symdb {
namespace {

bool IsNameChar(char c) { return IsWordChar(c) || c == '-' || c == '.'; }

bool ParsePep508(std::string_view text, Requirement& out) {
  out.name = NormalizeName(ConsumeWhile(text, IsNameChar));
  if (text = Trim(text); ConsumePrefix(text, "[")) {
    for (const auto extra : Split(ConsumeWhile(text, [](char c) { return c != ']'; }), ',')) {
      if (!Trim(extra).empty()) out.extras.push_back(NormalizeName(Trim(extra)));
    }
    if (!ConsumePrefix(text, "]")) return false;
  }
  if (text = Trim(text); ConsumePrefix(text, "@")) {
    out.by_url = true;
    text = Trim(text);
    ConsumeWhile(text, [](char c) { return !IsSpace(c); });
  }
  std::string_view versions = Trim(ConsumeWhile(text, [](char c) { return c != ';'; }));
  if (ConsumePrefix(versions, "(") && !ConsumeSuffix(versions, ")")) return false;
  out.versions = Trim(versions);
  if (ConsumePrefix(text, ";")) out.marker = Trim(text);
  return MatchesSpecifiers(out.versions, "1").has_value();
}

// key=value or key='value', with commas or spaces between.
void ParseBrackets(std::string_view text, Requirement& out) {
  while (true) {
    ConsumeWhile(text, [](char c) { return c == ',' || IsSpace(c); });
    const std::string_view key = ConsumeWhile(text, IsNameChar);
    if (!ConsumePrefix(text, "=")) return;
    const char quote = text.starts_with('\'') || text.starts_with('"') ? text.front() : '\0';
    if (quote != 0) text.remove_prefix(1);
    const std::string_view value = ConsumeWhile(
        text, [quote](char c) { return quote != 0 ? c != quote : c != ',' && c != ' '; });
    ConsumePrefix(text, {&quote, 1});
    if (key == "version") out.versions = ReplaceAll(value, " ", "");
    if (key == "build") out.build = value;
    if (key == "when") out.condition = value;
    if (key == "channel") out.channel = value;
    if (key == "subdir") out.subdir = value;
    if (key == "build_number") out.build_number = value;
  }
}

// The build follows the last space or "=" that is no part of a version expression.
void ParseVersionAndBuild(std::string_view text, Requirement& out) {
  const size_t pattern = text.rfind('^');
  if (pattern != std::string_view::npos && pattern > 0 && text.ends_with('$')) {
    out.build = text.substr(pattern);
    out.versions = Trim(text.substr(0, pattern - 1));
    return;
  }
  const size_t mark = text.find_last_of(" =");
  const auto is_operator = [](char c) { return Contains("=!|,<>~", {&c, 1}); };
  if (mark != std::string_view::npos && mark > 0 && mark + 1 < text.size()) {
    const std::string_view build = text.substr(mark + 1);
    if (!is_operator(text[mark - 1]) && build.find_first_of("-|,<>~") == std::string_view::npos) {
      out.build = build;
      text = text.substr(0, mark);
    }
  }
  out.versions = ReplaceAll(text, " ", "");
}

// "=1.8" alone means 1.8.*, and with a build it means 1.8.
void DropEquals(Requirement& out) {
  std::string_view plain = out.versions;
  const size_t signs = ConsumeWhile(plain, [](char c) { return c == '='; }).size();
  if (signs == 0 || plain.empty()) return;
  if (signs > 1 && out.build.empty()) {
    out.versions = std::string(plain);
  } else if (plain.find_first_of("=,|") == std::string_view::npos) {
    out.versions = Cat(plain, out.build.empty() && !plain.ends_with('*') ? "*" : "");
  }
}

bool ParseMatchSpec(std::string_view text, Requirement& out) {
  text = Trim(text.substr(0, text.find('#')));
  std::string_view brackets;
  if (const size_t open = text.find('['); open != std::string_view::npos && text.ends_with(']')) {
    brackets = text.substr(open + 1, text.size() - open - 2);
    text = text.substr(0, open);
  }
  if (const size_t channel = text.rfind("::"); channel != std::string_view::npos) {
    out.channel = text.substr(0, channel);
    text.remove_prefix(channel + 2);
    const std::string_view last = BaseName(out.channel);
    if (last == "noarch" || !ClaimedPlatforms(last).empty()) out.subdir = last;
  }
  out.name = Lower(ConsumeWhile(text, IsNameChar));
  ParseVersionAndBuild(Trim(text), out);
  ParseBrackets(brackets, out);
  DropEquals(out);
  return MatchesCondaSpec(out.versions, "1") && MatchesCondaPattern(out.build, "");
}

}  // namespace

std::optional<Requirement> Requirement::Parse(Ecosystem ecosystem, std::string_view text) {
  Requirement out{ecosystem, std::string(text = Trim(text))};
  const bool ok = (ecosystem == Ecosystem::kConda ? ParseMatchSpec : ParsePep508)(text, out);
  return ok && !out.name.empty() ? std::optional(std::move(out)) : std::nullopt;
}

bool Requirement::IsPinnedTo(std::string_view version) const {
  std::string_view pinned = Trim(versions);
  ConsumeWhile(pinned, [](char c) { return c == '='; });
  ConsumeSuffix(pinned, "*");
  ConsumeSuffix(pinned, ".");
  return PublicVersion(Trim(pinned)) == PublicVersion(version);
}

bool Requirement::NamesPreRelease() const {
  return std::ranges::any_of(Split(versions, ','), [this](std::string_view clause) {
    const std::string_view op = ConsumeWhile(clause, [](char c) { return !IsDigit(c); });
    return !Contains(op, "!=") && IsPreRelease(ecosystem, clause);
  });
}

std::string Requirement::WithoutMarker() const {
  return std::string(Trim(std::string_view(text).substr(0, text.find(';'))));
}

std::optional<bool> Requirement::HoldsFor(const MarkerTarget& target) const {
  return condition.empty() ? EvaluateMarker(marker, target)
                           : EvaluateCondaCondition(condition, target);
}

bool Requirement::Allows(const ArtifactInfo& artifact) const {
  if (ecosystem == Ecosystem::kWheel) {
    return versions.empty() || MatchesSpecifiers(versions, artifact.version).value_or(false);
  }
  const auto matches = [](const std::string& spec, std::string_view value) {
    return spec.empty() || MatchesCondaSpec(spec, value).value_or(false);
  };
  return (build.empty() || MatchesCondaPattern(build, artifact.build).value_or(false)) &&
         (subdir.empty() || artifact.subdir.empty() || StarMatch(subdir, artifact.subdir)) &&
         matches(versions, artifact.version) && matches(build_number, Cat(artifact.build_number));
}

std::vector<Requirement> ParseRequirements(Ecosystem ecosystem,
                                           const std::vector<std::string>& texts) {
  std::vector<Requirement> requirements;
  for (const std::string& text : texts) {
    if (auto parsed = Requirement::Parse(ecosystem, text))
      requirements.push_back(*std::move(parsed));
  }
  return requirements;
}

}  // namespace symdb
