// The answer of compat as people ask for it: for each release of the consumer, newest first, the
// releases of the provider that it works with.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/base/add_once.h"
#include "core/base/escape.h"
#include "report/compat.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

// How a release of the consumer fares with one of the provider, over all their builds.
enum class Outcome : uint8_t { kUnrelated, kFails, kUnknown, kOnlyLinks, kSomeBuilds, kWorks };

Outcome OutcomeOf(const CompatResult& result, size_t row, size_t column) {
  const CompatCell& cell = result.At(row, column);
  switch (cell.state) {
    case CompatCell::State::kLoads:
      return cell.allowed == false || cell.made_for == false ||
                     (result.made_for[row] && !cell.made_for)
                 ? Outcome::kOnlyLinks
                 : Outcome::kWorks;
    case CompatCell::State::kFails:
      return Outcome::kFails;
    case CompatCell::State::kUnknown:
      return Outcome::kUnknown;
    case CompatCell::State::kUnrelated:
      break;
  }
  return Outcome::kUnrelated;
}

Outcome Together(Outcome a, Outcome b) {
  if (std::min(a, b) == Outcome::kFails && std::max(a, b) == Outcome::kWorks)
    return Outcome::kSomeBuilds;
  if (a == Outcome::kSomeBuilds || b == Outcome::kSomeBuilds) return Outcome::kSomeBuilds;
  return std::max(a, b);
}

std::string ReleaseLabel(const ArtifactInfo& build) {
  return build.name.empty() ? build.file_name : build.version;
}

using Outcomes =
    std::vector<std::pair<std::string, Outcome>>;  // By the provider's release, newest first.

// "2.6.0, 2.1.0 to 2.4.1": a run has every indexed release between its ends.
std::string ReleasesWith(const Outcomes& outcomes, Outcome wanted) {
  std::vector<std::string> runs;
  for (auto first = outcomes.begin(), end = first; first != outcomes.end(); first = end) {
    while (end != outcomes.end() && end->second == first->second) ++end;
    if (first->second != wanted) continue;
    if (end - first > 2) {
      runs.push_back(Cat((end - 1)->first, " to ", first->first));
    } else {
      for (auto one = first; one != end; ++one) runs.push_back(one->first);
    }
  }
  return Join(runs, ", ");
}

// One platform's, in one ecosystem.
using Target = std::pair<Platform, Ecosystem>;

std::vector<std::pair<std::string, Outcomes>> OutcomesByRelease(const CompatResult& result,
                                                                Target target) {
  std::vector<std::pair<std::string, Outcomes>> releases;
  for (size_t row = result.consumers.size(); row-- > 0;) {
    const CompatResult::Build& consumer = result.consumers[row];
    if (Target(consumer.platform, consumer.artifact->ecosystem) != target) continue;
    const std::string label = ReleaseLabel(*consumer.artifact);
    if (releases.empty() || releases.back().first != label)
      releases.emplace_back(label, Outcomes());
    Outcomes& outcomes = releases.back().second;
    for (size_t column = result.providers.size(); column-- > 0;) {
      const ArtifactInfo& provider = *result.providers[column].artifact;
      const std::string version =
          provider.ecosystem == target.second || consumer.artifact->name.empty()
              ? provider.version
              : Cat(provider.version, " (", Name(provider.ecosystem), ')');
      auto known = std::ranges::find(outcomes, version, &Outcomes::value_type::first);
      if (known == outcomes.end()) known = outcomes.emplace(known, version, Outcome::kUnrelated);
      known->second = Together(known->second, OutcomeOf(result, row, column));
    }
  }
  for (auto& [label, outcomes] : releases)
    std::erase_if(outcomes, [](const auto& one) { return one.second == Outcome::kUnrelated; });
  return releases;
}

std::string ListsFor(const CompatResult& result, Target target, std::set<Outcome>& shown) {
  constexpr std::pair<Outcome, std::string_view> kFurther[] = {
      {Outcome::kSomeBuilds, "some builds: "},
      {Outcome::kOnlyLinks, "only links: "},
      {Outcome::kUnknown, "not known: "}};
  const std::string& consumer = result.consumers[0].artifact->name;
  std::vector<std::vector<std::string>> rows = {
      {consumer.empty() ? "file" : consumer,
       Cat("works with ", result.providers[0].artifact->name)}};
  for (const auto& [label, outcomes] : OutcomesByRelease(result, target)) {
    const std::string works = ReleasesWith(outcomes, Outcome::kWorks);
    std::vector<std::string> further;
    for (const auto& [outcome, lead] : kFurther) {
      const std::string releases = ReleasesWith(outcomes, outcome);
      if (!releases.empty()) further.push_back(Cat(lead, releases));
      if (!releases.empty()) shown.insert(outcome);
    }
    if (outcomes.empty()) shown.insert(Outcome::kUnrelated);
    const std::string_view nothing = outcomes.empty() ? "-" : "none";
    rows.push_back({label, works.empty() ? std::string(nothing) : works});
    if (!further.empty()) rows.back().push_back(Cat('(', Join(further, "; "), ')'));
  }
  return Columns(rows, "");
}

}  // namespace

std::string ToText(const CompatResult& result) {
  std::vector<Target> targets;
  for (const CompatResult::Build& build : result.consumers)
    AddOnce(targets, {build.platform, build.artifact->ecosystem});
  std::ranges::sort(targets);
  std::set<Outcome> shown;
  std::string out;
  for (const Target& target : targets) {
    if (targets.size() > 1)
      Append(out, PlatformName(target.first), ", ", Name(target.second), '\n');
    Append(out, ListsFor(result, target, shown), '\n');
  }
  out += "works: it has all that is needed of it, which does not prove that behaviour matches.\n";
  if (shown.contains(Outcome::kOnlyLinks))
    out +=
        "only links: nothing is missing, but it is not known to be made for that release, or rules "
        "it out.\n";
  if (shown.contains(Outcome::kUnknown))
    out += "not known: what is missing may be in a package that is not indexed.\n";
  if (shown.contains(Outcome::kUnrelated))
    out += "-: it does not link the provider, or no indexed build of that is for its Python.\n";
  return Cat(out, "Only indexed releases are listed. --grid shows each build.\n",
             MissingText(result));
}

}  // namespace symdb
