#include "diagnose/check/review.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "diagnose/causes/table.h"
#include "diagnose/check/baseline.h"

namespace symdb {

std::vector<const Binary*> Review::Loadable() const {
  std::vector<const Binary*> binaries;
  for (const Binary& binary : artifact.contents.binaries) {
    if (binary.kind != BinaryKind::kStatic && binary.platform == target.host.platform)
      binaries.push_back(&binary);
  }
  return binaries;
}

bool Review::LoadsOnlyByImport() const {
  return artifact.calls && !artifact.calls->opens_libraries && !artifact.calls->imports_by_path;
}

Facts Review::FactsAbout(const std::string& path) const {
  Facts facts{.setting = Setting::kPackage,
              .system = result.system,
              .has_index = index.exists(),
              .consumer = {path}};
  if (!IsLoneLibrary())
    facts.consumer.package = facts.consumer_package = PackageRef::Of(artifact.info);
  return facts;
}

Finding& Review::Add(const Facts& facts, std::string_view subject, std::optional<Cause> released) {
  auto [finding, conclusion] = FindCause(facts);
  finding.id = FindingId(finding.cause, subject);
  if (released) finding.former_id = FindingId(*released, subject);
  for (const Remedy& remedy : conclusion.advice) finding.fixes.push_back({remedy});

  auto same = std::ranges::find(result.findings, finding.id, &Finding::id);
  if (same == result.findings.end()) {
    same = result.findings.insert(same, std::move(finding));
  } else {
    for (const std::string& symbol : finding.symbols) AddOnce(same->symbols, symbol);
  }
  return *same;
}

void Review::Skip(const Unchecked& what) {
  if (StandsInWayOfPass(what)) return AddOnce(result.unchecked, what);
  for (Note& note : result.notes) {
    if (auto* list = std::get_if<NotChecked>(&note)) return AddOnce(list->items, what);
  }
  result.notes.emplace_back(NotChecked{{what}});
}

std::vector<Platform> ClaimsOf(const ArtifactInfo& info) {
  return ClaimedPlatforms(info.tags.empty() ? info.subdir : info.tags[0]);
}

}  // namespace symdb
