#include "fetch/version_search.h"

#include <algorithm>

#include "core/packaging/requirement.h"

namespace symdb {
namespace {

constexpr size_t kMostFetches = 12;  // Before a cure is known.

struct Step {
  std::string version;
  std::optional<Probe::Verdict> verdict;
};

// The versions on one side of the installed one, outwards from it.
using Ray = std::vector<Step>;

std::array<Ray, 2> RaysOf(const WantedPackage& wanted, std::span<const std::string> versions,
                          const std::set<std::string>& fetched) {
  Ray down;
  Ray up;
  for (const std::string& version : versions) {
    Step step{version};
    if (fetched.contains(version)) step.verdict = Probe::Verdict::kShort;
    for (const Probe& probe : wanted.probes) {
      if (probe.version == version)
        step.verdict = std::max(step.verdict, std::optional(probe.verdict));
    }
    const int order =
        wanted.near.empty() ? -1 : CompareVersions(wanted.ecosystem, version, wanted.near);
    if (order != 0) (order < 0 ? down : up).push_back(std::move(step));
  }
  std::ranges::reverse(down);
  if (wanted.direction == WantedPackage::Direction::kUp) return {up, down};
  return {down, up};
}

// The middle of the untried versions just before the nearest one that has this verdict.
std::optional<std::string> MiddleBefore(const Ray& ray, Probe::Verdict verdict) {
  const size_t end = std::ranges::find(ray, verdict, &Step::verdict) - ray.begin();
  size_t begin = end;
  while (begin > 0 && !ray[begin - 1].verdict) --begin;
  if (end == ray.size() || begin == end) return std::nullopt;
  return ray[(begin + end - 1) / 2].version;
}

// The first untried of the 1st, 2nd, 4th, 8th... and the last.
std::optional<size_t> NextStride(const Ray& ray) {
  for (size_t count = 1; count < 2 * ray.size(); count *= 2) {
    const size_t position = std::min(count, ray.size()) - 1;
    if (!ray[position].verdict) return position;
  }
  return std::nullopt;
}

std::optional<std::string> MiddleOfWidestGap(const Ray& ray) {
  size_t widest = 0;
  size_t middle = 0;
  for (size_t i = 0, run = 0; i < ray.size(); ++i) {
    run = ray[i].verdict ? 0 : run + 1;
    if (run <= widest) continue;
    widest = run;
    middle = i - run / 2;
  }
  return widest > 0 ? std::optional(ray[middle].version) : std::nullopt;
}

std::optional<std::string> Explore(const WantedPackage& wanted, const std::array<Ray, 2>& rays) {
  for (const Ray& ray : rays) {
    if (std::optional<std::string> middle = MiddleBefore(ray, Probe::Verdict::kPast)) return middle;
  }
  const std::optional<size_t> first = NextStride(rays[0]);
  const std::optional<size_t> second = NextStride(rays[1]);
  const bool either = wanted.direction == WantedPackage::Direction::kEither;
  if (either && second && (!first || *second < *first)) return rays[1][*second].version;
  if (first) return rays[0][*first].version;
  if (std::optional<std::string> middle = MiddleOfWidestGap(rays[0])) return middle;
  if (either) return MiddleOfWidestGap(rays[1]);
  // The cause may be mistaken in its direction, which is worth one look.
  return second == 0 ? std::optional(rays[1][0].version) : std::nullopt;
}

// The newest release of the series that the consumer's bound names, if it is untried.
std::optional<std::string> BuiltAgainst(const WantedPackage& wanted,
                                        const std::array<Ray, 2>& rays) {
  if (wanted.built_against.empty() || wanted.direction == WantedPackage::Direction::kUp)
    return std::nullopt;
  const auto step = std::ranges::find_if(rays[0], [&wanted](const Step& one) {
    return (one.version + '.').starts_with(wanted.built_against + '.');
  });
  return step != rays[0].end() && !step->verdict ? std::optional(step->version) : std::nullopt;
}

bool HasCure(const Ray& ray) {
  return std::ranges::count(ray, Probe::Verdict::kCures, &Step::verdict) > 0;
}

}  // namespace

std::optional<std::string> NextVersion(const WantedPackage& wanted,
                                       std::span<const std::string> versions,
                                       const std::set<std::string>& fetched) {
  const std::vector<Requirement> bounds = ParseRequirements(wanted.ecosystem, wanted.bounds);
  std::vector<std::string> allowed;
  std::ranges::copy_if(versions, std::back_inserter(allowed), [&](const std::string& version) {
    return std::ranges::all_of(bounds, [&](const Requirement& one) {
      return Requirement{.ecosystem = one.ecosystem, .versions = one.versions}.Allows(
          {.version = version});
    });
  });
  // Those that break no requirement come first, and get most of the search to themselves.
  for (const bool within_bounds : {true, false}) {
    const std::array<Ray, 2> rays = RaysOf(wanted, within_bounds ? allowed : versions, fetched);
    for (const Ray& ray : rays) {
      if (HasCure(ray))
        return fetched.empty() ? std::nullopt : MiddleBefore(ray, Probe::Verdict::kCures);
    }
    const bool narrower = within_bounds && allowed.size() < versions.size();
    if (wanted.has_fix || fetched.size() >= (narrower ? kMostFetches * 2 / 3 : kMostFetches))
      continue;
    if (std::optional<std::string> hint = BuiltAgainst(wanted, rays)) return hint;
    if (std::optional<std::string> next = Explore(wanted, rays)) return next;
  }
  return std::nullopt;
}

}  // namespace symdb
