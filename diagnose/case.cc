#include "diagnose/case.h"

#include <algorithm>
#include "core/names/demangle.h"

namespace symdb {

std::string Case::Describe(const std::string& path) const {
  const InstalledPackage* owner = owners.Owner(path);
  return Cat(BaseName(path), " (", owner != nullptr ? owner->Label() : Cat("in ", DirName(path)),
             ')');
}

Filter Case::SamePlatform() const {
  return {.os = Os::kLinux, .arch = environment.host.platform.arch};
}

void Conclude(Verdict& verdict, Cause cause, Confidence confidence, std::string summary) {
  verdict.finding.cause = cause;
  verdict.finding.confidence = confidence;
  verdict.finding.summary = std::move(summary);
}

std::string ShortName(std::string_view symbol) {
  constexpr size_t kLongest = 100;
  std::string text = DemangleBriefly(symbol);
  return text.size() <= kLongest ? text : text.substr(0, kLongest - 3) + "...";
}

std::string VersionsPhrase(Ecosystem ecosystem, std::vector<std::string> versions) {
  constexpr size_t kMostListed = 6;
  std::ranges::sort(versions, [ecosystem](const std::string& a, const std::string& b) {
    return CompareVersions(ecosystem, a, b) < 0;
  });
  versions.erase(std::unique(versions.begin(), versions.end()), versions.end());
  if (versions.size() <= kMostListed) return Join(versions, ", ");
  return Cat(versions.front(), " to ", versions.back(), " (", versions.size(),
             " indexed versions)");
}

}  // namespace symdb
