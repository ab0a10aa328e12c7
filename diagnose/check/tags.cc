// What a package's binaries say by themselves, without any other package.
#include <algorithm>

#include "core/abi/version_node.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/records/places.h"
#include "diagnose/check/review.h"
#include "diagnose/environment/package_facts.h"
#include "diagnose/facts/foreign_build.h"

namespace symdb {
namespace {

// Nothing if its tag or its requirements promise no glibc.
std::optional<ExceededPromise> GlibcPromise(const Artifact& artifact) {
  if (const uint64_t minor = TagGlibc(artifact.info))
    return ExceededPromise{.tag_glibc_minor = minor};
  for (const Requirement& one :
       ParseRequirements(artifact.info.ecosystem, artifact.contents.dependencies)) {
    for (uint64_t minor = 5; one.name == "__glibc" && minor < 100; ++minor) {
      if (one.Allows({.version = Cat("2.", minor)}))
        return ExceededPromise{.ceiling = Cat("GLIBC_2.", minor), .requirement = one.text};
    }
  }
  return std::nullopt;
}

bool HoldsLibrary(const Review& review, const std::string& name) {
  return std::ranges::any_of(review.Loadable(), [&name](const Binary* binary) {
    return binary->soname == name || BaseName(binary->path) == name;
  });
}

void CheckArch(Review& review) {
  const std::optional<Platform> claimed = FirstClaim(review.artifact.info);
  const Platform built = review.target.host.platform;
  if (!claimed || *claimed == built) return;
  Facts facts = review.FactsAbout("");
  facts.system.arch = claimed->arch;
  facts.foreign_build = {
      {facts.consumer, ForeignBuild::Aspect::kArch,
       built.os == Os::kLinux ? std::string(Name(built.arch)) : PlatformName(built)},
      Basis::kFiles};
  review.Add(facts, Name(claimed->arch));
}

bool Exceeds(const ExceededPromise& promise, const WheelPolicy& policy, const VersionNeed& need) {
  if (!promise.requirement.empty()) {
    return !need.weak && IsGlibcLibrary(need.library) &&
           NewestVersionNode({promise.ceiling, need.version}, promise.ceiling) != promise.ceiling;
  }
  return !need.library.starts_with("ld-linux") && IsSystemLibrary(need.library) &&
         !policy.AllowsVersion(need.version);
}

// One finding for each series, of its newest node.
void CheckVersionNodes(Review& review, ExceededPromise promise) {
  const WheelPolicy policy{promise.tag_glibc_minor, review.target.host.platform.arch};
  std::map<std::string, std::vector<std::string>> users;
  std::vector<std::string> nodes;
  for (const Binary* binary : review.Loadable()) {
    for (const VersionNeed& need : binary->versions_needed) {
      if (!Exceeds(promise, policy, need) || HoldsLibrary(review, need.library)) continue;
      AddOnce(users[need.version], binary->path);
      AddOnce(nodes, need.version);
    }
  }
  for (const auto& [node, paths] : users) {
    if (const std::string newest = NewestVersionNode(nodes, node);
        !newest.empty() && newest != node)
      continue;
    promise.needed = node;
    if (promise.requirement.empty()) promise.ceiling = policy.CeilingFor(node);
    Facts facts = review.FactsAbout(paths[0]);
    facts.exceeded_promise = {promise, Basis::kFiles};
    review.Add(facts, node).affected = paths;
  }
}

// Any other library may come from a dependency, which is for the trial install to tell.
void CheckSystemLibraries(Review& review, const WheelPolicy& policy) {
  for (const Binary* binary : review.Loadable()) {
    if (ForeignLibc(*binary, review.target.host.libc)) continue;
    for (const std::string& name : binary->needed) {
      if (!IsSystemLibrary(name) || policy.AllowsLibrary(name) || HoldsLibrary(review, name))
        continue;
      Facts facts = review.FactsAbout(binary->path);
      facts.exceeded_promise = {{.needed = name, .tag_glibc_minor = policy.glibc_minor},
                                Basis::kFiles};
      AddOnce(review.Add(facts, name).affected, binary->path);
    }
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

std::optional<EscapingPath> EscapeOf(const Review& review, const Binary& binary,
                                     std::string_view entry) {
  if (const std::optional<std::string> folder = FolderFromOrigin(binary.installed_path, entry)) {
    if (review.IsLoneLibrary() || !folder->starts_with("..")) return {};
    return EscapingPath{std::string(entry)};
  }
  // conda writes the real prefix over its placeholder when it installs.
  if (review.artifact.info.ecosystem == Ecosystem::kConda && Contains(entry, "_placehold"))
    return {};
  return EscapingPath{std::string(entry), !entry.starts_with('/')};
}

void CheckSearchPaths(Review& review) {
  HazardousPaths hazards;
  for (const Binary* binary : review.Loadable()) {
    const std::string list = binary->runpath.value_or(binary->rpath.value_or(""));
    if (list.empty()) continue;
    for (const std::string_view entry : Split(list, ':')) {
      const std::optional<EscapingPath> escape = EscapeOf(review, *binary, entry);
      if (!escape) continue;
      // A folder that the loader searches anyway, or a path in a copied library, is only a hazard.
      const bool usual = entry.starts_with("/usr/lib") || entry.starts_with("/usr/local/lib") ||
                         entry.starts_with("/lib");
      if (usual || DirName(binary->path).ends_with(".libs")) {
        hazards.entries.push_back({escape->entry, binary->path});
        continue;
      }
      Facts facts = review.FactsAbout(binary->path);
      facts.escaping_path = {*escape, Basis::kFiles};
      AddOnce(review.Add(facts, entry.empty() ? "(empty)" : entry).affected, binary->path);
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
  const std::optional<ExceededPromise> promise = GlibcPromise(review.artifact);
  if (promise) CheckVersionNodes(review, *promise);
  const bool claims_libc = review.target.host.libc == Libc::kMusl || promise;
  if (claims_libc && review.artifact.info.ecosystem == Ecosystem::kWheel)
    CheckSystemLibraries(review,
                         {TagGlibc(review.artifact.info), review.target.host.platform.arch});
  if (claims_libc && !review.IsLoneLibrary()) CheckLibc(review);
  CheckSearchPaths(review);
  CheckStringAbi(review);
}

}  // namespace symdb
