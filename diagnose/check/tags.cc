#include <algorithm>

#include "core/add_once.h"
#include "core/path.h"
#include "core/version_node.h"
#include "diagnose/check/review.h"
#include "diagnose/environment/package_facts.h"

namespace symdb {
namespace {

using enum Confidence;

void Affect(Finding& finding, const Binary& binary) {
  if (finding.consumer.empty()) finding.consumer = binary.path;
  AddOnce(finding.affected, binary.path);
}

// The newest nodes that the package may need, and what promises that.
std::pair<std::vector<std::string>, std::string> Ceilings(const Artifact& artifact) {
  if (const uint64_t minor = TagGlibc(artifact.info))
    return {ManylinuxCeilings(minor), Cat("its tag (manylinux for glibc 2.", minor, ')')};
  for (const Requirement& one :
       ParseRequirements(artifact.info.ecosystem, artifact.contents.dependencies)) {
    for (uint64_t minor = 5; one.name == "__glibc" && minor < 100; ++minor) {
      if (one.Allows({.version = Cat("2.", minor)}))
        return {{Cat("GLIBC_2.", minor)}, Cat('`', one.text, '`')};
    }
  }
  return {};
}

void CheckPlatform(Review& review) {
  const ArtifactInfo& info = review.artifact.info;
  const std::optional<Platform> claimed = FirstClaim(info);
  if (claimed && *claimed != review.target.host.platform) {
    review.Add(Cause::kWrongArch, kProved, Name(claimed->arch),
               Cat("It claims ", Name(claimed->arch), ", and its binaries are for ",
                   Name(review.target.host.platform.arch), '.'));
  }
  const auto [ceilings, promise] = Ceilings(review.artifact);
  for (const std::string& ceiling : ceilings) {
    std::map<std::string, std::vector<const Binary*>> above;
    std::vector<std::string> nodes;
    for (const Binary* binary : review.Loadable()) {
      for (const VersionNeed& need : binary->versions_needed) {
        if (need.weak || !IsSystemLibrary(need.library) || need.version == ceiling ||
            NewestVersionNode({ceiling, need.version}, ceiling) != need.version)
          continue;
        above[need.version].push_back(binary);
        nodes.push_back(need.version);
      }
    }
    if (nodes.empty()) continue;
    const std::string newest = NewestVersionNode(nodes, ceiling);
    Finding& finding = review.Add(
        Cause::kPlatformTag, kProved, newest,
        Cat("It needs ", newest, ", and ", promise, " promises no more than ", ceiling, '.'));
    for (const Binary* binary : above[newest]) Affect(finding, *binary);
    finding.fixes = {{"Build on an older system, or claim a newer platform."}};
  }
  const bool musl = review.target.host.libc == Libc::kMusl;
  for (const Binary* binary : review.Loadable()) {
    if (ForeignLibc(*binary, review.target.host.libc) && !info.name.empty() &&
        (musl || !ceilings.empty()))
      Affect(review.Add(Cause::kWrongLibc, kProved, musl ? "glibc" : "musl",
                        Cat("It claims ", musl ? "musl" : "glibc",
                            ", and has binaries that are built for the other C library.")),
             *binary);
  }
}

void CheckSearchPaths(Review& review) {
  Note hazard{Note::Code::kHazard, "Some search paths leave the installation."};
  const bool conda = review.artifact.info.ecosystem == Ecosystem::kConda;
  for (const Binary* binary : review.Loadable()) {
    const std::string list = binary->runpath.value_or(binary->rpath.value_or(""));
    const std::string folder(
        DirName(Cat(binary->installed_path.starts_with("site-packages/") ? "lib/python3/" : "",
                    binary->installed_path)));
    for (const std::string_view entry :
         list.empty() ? std::vector<std::string_view>() : Split(list, ':')) {
      std::string_view rest = entry;
      const bool relative = ConsumePrefix(rest, "$ORIGIN") || ConsumePrefix(rest, "${ORIGIN}");
      // conda writes the real prefix over its placeholder when it installs.
      if (relative ? !NormalPath(Cat(folder, rest)).starts_with("..") ||
                         review.artifact.info.name.empty()
                   : conda && Contains(entry, "_placehold"))
        continue;
      const std::string_view where =
          relative || entry.starts_with('/') ? "outside the installation" : "in the working folder";
      // A folder that the loader searches anyway, or a path in a copied library, is only a hazard.
      const bool usual = entry.starts_with("/usr/lib") || entry.starts_with("/usr/local/lib") ||
                         entry.starts_with("/lib");
      if (usual || DirName(binary->path).ends_with(".libs")) {
        hazard.details.push_back(Cat('"', entry, "\" in ", binary->path));
        continue;
      }
      Finding& finding = review.Add(
          Cause::kSearchPath, kProved, entry.empty() ? "(empty)" : entry,
          Cat("The search path entry \"", entry, "\" makes the loader look ", where, '.'));
      Affect(finding, *binary);
      finding.fixes = {{"Take it out of the RPATH or RUNPATH, or make it relative to $ORIGIN."}};
    }
  }
  if (!hazard.details.empty()) review.result.notes.push_back(std::move(hazard));
}

// Two ABIs in one package are harmless until one binary passes a string to the other.
void CheckStringAbi(Review& review) {
  const std::vector<const Binary*> binaries = review.Loadable();
  const auto with = [&](StringAbi abi) {
    return std::ranges::find(binaries, abi, &Binary::string_abi);
  };
  if (with(StringAbi::kOld) == binaries.end() || with(StringAbi::kCxx11) == binaries.end()) return;
  bool linked = false;
  for (const Binary* user : binaries) {
    for (const Binary* used : binaries) {
      const auto [low, high] = std::minmax(user->string_abi, used->string_abi);
      if (low != StringAbi::kOld || high != StringAbi::kCxx11 ||
          std::ranges::count(user->needed, used->soname) == 0)
        continue;
      std::set<std::string_view> offered;
      for (const Symbol& symbol : used->table->symbols(Side::kExport)) offered.insert(symbol.name);
      const auto cxx_from_it = [&](const Symbol& symbol) {
        return symbol.name.starts_with("_Z") && symbol.attributes.origin.empty() &&
               offered.contains(symbol.name);
      };
      if (std::ranges::none_of(user->table->symbols(Side::kImport), cxx_from_it)) continue;
      linked = true;
      Finding& finding =
          review.Add(Cause::kDualAbi, kLikely, LibraryStem(used->path),
                     Cat(BaseName(user->path), " calls C++ code in ", BaseName(used->path),
                         ", which is built with the other std::string ABI."));
      Affect(finding, *user);
      finding.provider = used->path;
      finding.fixes = {{"Build both with the same _GLIBCXX_USE_CXX11_ABI."}};
    }
  }
  if (!linked)
    review.result.notes.push_back(
        {Note::Code::kHazard,
         "It mixes both std::string ABIs, in binaries that call no C++ code of each other's.",
         {Cat("old: ", (*with(StringAbi::kOld))->path),
          Cat("new: ", (*with(StringAbi::kCxx11))->path)}});
}

}  // namespace

void CheckTags(Review& review) {
  CheckPlatform(review);
  CheckSearchPaths(review);
  CheckStringAbi(review);
}

}  // namespace symdb
