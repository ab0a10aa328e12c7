// What a package's binaries say by themselves, without any other package.
#include <algorithm>

#include "core/abi/version_node.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "diagnose/check/review.h"
#include "diagnose/facts/foreign_build.h"
#include "judge/data/packages.h"

namespace symdb {
namespace {

void CheckArch(Review& review) {
  const std::vector<Platform> claims = ClaimsOf(review.artifact.info);
  const Platform built = review.target.host.platform;
  if (claims.empty() || std::ranges::count(claims, built) > 0) return;
  Facts facts = review.FactsAbout("");
  facts.system.arch = claims[0].arch;
  facts.foreign_build = {
      {facts.consumer, ForeignBuild::Aspect::kArch,
       built.os == Os::kLinux ? std::string(Name(built.arch)) : PlatformName(built)},
      Basis::kFiles};
  review.Add(facts, Name(claims[0].arch));
}

void CheckPromises(Review& review, const SystemModel& system) {
  for (const auto& [promise, paths] :
       system.BrokenPromises(review.artifact, review.Loadable(), review.target.host)) {
    Facts facts = review.FactsAbout(paths[0]);
    facts.exceeded_promise = {promise, Basis::kFiles};
    review.Add(facts, promise.needed).affected = paths;
  }
}

void CheckLibc(Review& review) {
  for (const Binary* binary : review.Loadable()) {
    Facts facts = review.FactsAbout(binary->path);
    facts.foreign_build = ForeignLibcBuild(facts.consumer, *binary, review.target.host.libc);
    if (facts.foreign_build)
      AddOnce(review.Add(facts, facts.foreign_build->built_for).affected, binary->path);
  }
}

std::optional<EscapingPath> EscapeOf(const Review& review, const SearchEntry& entry) {
  if (entry.folder) {
    if (review.IsLoneLibrary() || !entry.folder->starts_with("..")) return {};
    return EscapingPath{entry.text};
  }
  // conda writes the real prefix over its placeholder when it installs.
  if (review.artifact.info.ecosystem == Ecosystem::kConda && Contains(entry.text, "_placehold"))
    return {};
  return EscapingPath{entry.text, !entry.text.starts_with('/')};
}

void CheckSearchPaths(Review& review) {
  HazardousPaths hazards;
  for (const Binary* binary : review.Loadable()) {
    for (const SearchEntry& entry : RulesOf(binary->platform.os).SearchPathOf(*binary)) {
      const std::optional<EscapingPath> escape = EscapeOf(review, entry);
      if (!escape) continue;
      // A folder that the loader searches anyway, or a path in a copied library, is only a hazard.
      if (entry.is_searched_anyway || DirName(binary->path).ends_with(".libs")) {
        hazards.entries.push_back({escape->entry, binary->path});
        continue;
      }
      Facts facts = review.FactsAbout(binary->path);
      facts.escaping_path = {*escape, Basis::kFiles};
      AddOnce(review.Add(facts, entry.text.empty() ? "(empty)" : entry.text).affected,
              binary->path);
    }
  }
  if (!hazards.entries.empty()) review.result.notes.emplace_back(std::move(hazards));
}

bool CallsOtherStringAbi(const Binary& user, const Binary& used) {
  const auto [low, high] = std::minmax(user.string_abi, used.string_abi);
  if (low != StringAbi::kOld || high != StringAbi::kCxx11 ||
      std::ranges::count(user.needed, used.soname) == 0)
    return false;
  std::set<std::string_view> offered;
  for (const Symbol& symbol : used.table->symbols(Side::kExport)) offered.insert(symbol.name);
  return std::ranges::any_of(user.table->symbols(Side::kImport), [&offered](const Symbol& symbol) {
    return symbol.name.starts_with("_Z") && symbol.attributes.origin.empty() &&
           offered.contains(symbol.name);
  });
}

// Two ABIs in one package are harmless until one binary passes a string to the other.
void CheckStringAbi(Review& review) {
  const std::vector<const Binary*> binaries = review.Loadable();
  const auto old_one = std::ranges::find(binaries, StringAbi::kOld, &Binary::string_abi);
  const auto new_one = std::ranges::find(binaries, StringAbi::kCxx11, &Binary::string_abi);
  if (old_one == binaries.end() || new_one == binaries.end()) return;
  bool related = false;
  for (const Binary* user : binaries) {
    for (const Binary* used : binaries) {
      if (!CallsOtherStringAbi(*user, *used)) continue;
      related = true;
      Facts facts = review.FactsAbout(user->path);
      facts.provider = {{used->path, facts.consumer_package}, Basis::kFiles};
      facts.calls_other_string_abi = {true, Basis::kInferred};
      AddOnce(review.Add(facts, LibraryStem(used->path)).affected, user->path);
    }
  }
  if (!related)
    review.result.notes.emplace_back(UnrelatedStringAbis{(*old_one)->path, (*new_one)->path});
}

}  // namespace

void CheckTags(Review& review) {
  CheckArch(review);
  const SystemModel& system = ModelOf(review.target.host.platform.os);
  CheckPromises(review, system);
  if (system.PromisesLibc(review.artifact) && !review.IsLoneLibrary()) CheckLibc(review);
  CheckSearchPaths(review);
  CheckStringAbi(review);
}

}  // namespace symdb
