#include "diagnose/facts/declared_range.h"

#include "judge/data/packages.h"
#include "judge/requirements.h"

namespace symdb {
namespace {

std::string_view FirstNumber(std::string_view text) {
  ConsumeWhile(text, [](char c) { return !IsDigit(c); });
  text = ConsumeWhile(text, [](char c) { return IsDigit(c) || c == '.'; });
  ConsumeSuffix(text, ".");
  return text;
}

// "6.6" for "6.6.1".
std::string_view ReleaseSeries(std::string_view version) {
  version = FirstNumber(version);
  return version.substr(0, version.find('.', version.find('.') + 1));
}

Fact<RangeFloor> FloorOf(const PackageRef& consumer, const Requirement& requirement,
                         const FileRef& provider) {
  const std::string_view series = LowestSeries(requirement);
  if (series.empty()) return {};
  if (CompareVersions(Ecosystem::kConda, ReleaseSeries(provider.package->version), series) <= 0)
    return {};
  // conda's builder writes that bound, and packages of one release share their numbers.
  const bool built_against =
      consumer.ecosystem == Ecosystem::kConda || ReleaseSeries(consumer.version) == series;
  return {{.bound = {consumer, requirement.text},
           .provider = provider,
           .series = std::string(series),
           .built_against = built_against},
          Basis::kInferred};
}

}  // namespace

std::string_view LowestSeries(const Requirement& requirement) {
  const size_t at = requirement.versions.find(">=");
  if (at == std::string::npos) return "";
  return ReleaseSeries(std::string_view(requirement.versions).substr(at));
}

void AddDeclaredRange(const PackageRef& consumer, std::span<const Requirement> requirements,
                      const FileRef& provider, Facts& facts) {
  const PackageRef& installed = *provider.package;
  for (const Requirement& one : requirements) {
    if (facts.range_breach || !SameProject(one.name, installed.name)) continue;
    const Requirement range{.ecosystem = one.ecosystem, .versions = one.versions};
    if (range.Allows({.ecosystem = installed.ecosystem, .version = installed.version})) {
      if (!facts.range_floor) facts.range_floor = FloorOf(consumer, one, provider);
      continue;
    }
    const bool newer = IsAboveRange(one, installed.version);
    facts.range_floor = {};
    facts.range_breach = {{.requirement = {consumer, one.WithoutMarker()},
                           .provider = provider,
                           .age = newer ? Age::kNewer : Age::kOlder,
                           .versions = one.versions},
                          Basis::kInferred};
  }
}

}  // namespace symdb
