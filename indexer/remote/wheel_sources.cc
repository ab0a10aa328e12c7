#include "indexer/remote/wheel_sources.h"

#include <algorithm>
#include <set>

#include "core/os/paths.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "indexer/remote/http.h"

namespace symdb {
namespace {

bool MatchesAny(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(
      patterns, [&name](const std::string& pattern) { return MatchesGlob(pattern, name); });
}

}  // namespace

bool WheelSource::Ignores(const Status& failure) const {
  return std::ranges::count(ignored_statuses, HttpStatusOf(failure)) > 0;
}

std::string WheelSource::Label() const {
  return Cat(is_links ? kFindLinksMark : "", PublicAddress(url));
}

std::vector<WheelSource> WheelSources::For(const std::string& package) const {
  if (const auto own = by_package.find(package); own != by_package.end()) return own->second;
  std::vector<WheelSource> including;
  std::vector<WheelSource> others;
  for (const WheelSource& source : general) {
    if (MatchesAny(source.includes, package)) including.push_back(source);
    if (!MatchesAny(source.excludes, package)) others.push_back(source);
  }
  return including.empty() ? others : including;
}

std::vector<WheelSource> WheelSources::All() const {
  std::vector<WheelSource> all;
  std::set<std::string> seen;
  const auto add = [&](const std::vector<WheelSource>& sources) {
    for (const WheelSource& source : sources) {
      if (seen.insert(source.url).second) all.push_back(source);
    }
  };
  add(general);
  for (const auto& [package, sources] : by_package) add(sources);
  return all;
}

}  // namespace symdb
