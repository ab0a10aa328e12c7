#include "judge/made_for.h"

#include <algorithm>
#include <map>
#include "judge/data/packages.h"

namespace symdb {
namespace {

using Series = std::pair<uint64_t, uint64_t>;

// Takes them off the text.
Series TakeSeries(std::string_view& version) {
  const uint64_t major = ParseUnsigned(ConsumeWhile(version, IsDigit)).value_or(0);
  const bool has_minor = ConsumePrefix(version, ".");
  return {major, has_minor ? ParseUnsigned(ConsumeWhile(version, IsDigit)).value_or(0) : 0};
}

std::string SeriesText(Series series) { return Cat(series.first, '.', series.second); }

// As in "==2.8.0", and in conda's ">=2.8.0,<2.9.0a0". Empty if it allows several series.
std::string PinnedSeries(const Requirement& requirement) {
  const Requirement range{.ecosystem = requirement.ecosystem, .versions = requirement.versions};
  for (std::string_view clause : Split(requirement.versions, ',')) {
    ConsumeWhile(clause, [](char c) { return !IsDigit(c); });
    const std::string named(clause.substr(0, clause.find(".*")));
    const auto [major, minor] = TakeSeries(clause);
    const auto allows = [&range](const std::string& version) {
      return range.Allows({.version = version});
    };
    const std::string before = minor > 0 ? Cat(major, '.', minor - 1, ".99")
                                         : Cat(std::max<uint64_t>(major, 1) - 1, ".99");
    if (!named.empty() && allows(named) && !allows(before) &&
        !allows(Cat(major, '.', minor + 1, ".0")))
      return SeriesText({major, minor});
  }
  return "";
}

// As in "2.6.3+cu123torch2.4cxx11abiFALSE", "2.1.2+pt24cu121" and conda's "py311_torch_2.1.0_cpu".
std::string SeriesInName(const MadeForQuestion& question) {
  const ArtifactInfo& consumer = question.consumer;
  const std::string text = Lower(
      Cat(consumer.version.substr(PublicVersion(consumer.version).size()), ' ', consumer.build));
  for (const std::string& name : NamesInVersions(question.provider)) {
    const size_t at = text.find(name);
    if (at == std::string::npos) continue;
    std::string_view rest = std::string_view(text).substr(at + name.size());
    ConsumePrefix(rest, "_");
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    if (digits.size() == 1 && rest.substr(1).starts_with('.')) return SeriesText(TakeSeries(rest));
    if (digits.size() != 2 && digits.size() != 3) continue;
    // "211" is 2.11 if there is such a series, and otherwise 2.1.1.
    const std::string series = Cat(digits[0], '.', digits.substr(1));
    const auto is_of_it = [&series](const ArtifactPtr& release) {
      return MinorSeriesOf(release->version) == series;
    };
    return std::ranges::any_of(question.releases, is_of_it) ? series
                                                            : Cat(digits[0], '.', digits[1]);
  }
  return "";
}

// Whether each series existed when the consumer was built, if that is known. A later build shows
// that it did not only if it is the first of its series.
std::map<Series, std::optional<bool>> SeriesThatExisted(const MadeForQuestion& question) {
  std::map<Series, std::optional<bool>> existed;
  for (const ArtifactPtr& release : question.releases) {
    std::string_view rest = PublicVersion(release->version);
    std::optional<bool>& known = existed[TakeSeries(rest)];
    if (release->built == 0 || question.consumer.built == 0 || known == true) continue;
    if (release->built <= question.consumer.built) {
      known = true;
    } else if (rest.empty() || rest == ".0") {
      known = false;
    }
  }
  // Each came after the one before.
  for (auto one = existed.begin(), next = one; one != existed.end() && ++next != existed.end();
       ++one) {
    if (one->second == false && !next->second) next->second = false;
  }
  return existed;
}

MadeFor GuessByDate(const MadeForQuestion& question) {
  const std::map<Series, std::optional<bool>> existed = SeriesThatExisted(question);
  for (auto one = existed.rbegin(); one != existed.rend(); ++one) {
    if (one->second == false || !question.may_link_with(SeriesText(one->first))) continue;
    if (!one->second) break;
    return {MadeFor::Basis::kDate, SeriesText(one->first)};
  }
  return {MadeFor::Basis::kUnknown};
}

}  // namespace

std::string MinorSeriesOf(std::string_view version) { return SeriesText(TakeSeries(version)); }

std::optional<MadeFor> FindMadeFor(const MadeForQuestion& question) {
  for (const Requirement& requirement : question.declared) {
    const std::string series = requirement.IsOfExtra() ? "" : PinnedSeries(requirement);
    if (!series.empty()) return MadeFor{MadeFor::Basis::kPin, series};
  }
  if (const std::string series = SeriesInName(question); !series.empty())
    return MadeFor{MadeFor::Basis::kFileName, series};
  if (!AbiLastsOneMinorRelease(question.provider)) return std::nullopt;
  if (!question.takes_cxx_names()) return MadeFor{MadeFor::Basis::kStableInterface};
  return question.consumer.built != 0 ? GuessByDate(question) : MadeFor{MadeFor::Basis::kUnknown};
}

std::optional<bool> IsMadeFor(const MadeForQuestion& question,
                              const std::optional<MadeFor>& made_for, std::string_view version) {
  if (!made_for) return std::nullopt;
  if (made_for->basis == MadeFor::Basis::kStableInterface) return true;
  if (made_for->basis != MadeFor::Basis::kUnknown)
    return made_for->series == MinorSeriesOf(version);
  const bool came_later = SeriesThatExisted(question)[TakeSeries(version)] == false;
  return came_later ? std::optional(false) : std::nullopt;
}

}  // namespace symdb
