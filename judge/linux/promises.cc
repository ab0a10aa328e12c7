#include "judge/linux/promises.h"

#include <algorithm>
#include <map>
#include "core/abi/version_node.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/packaging/install_target.h"
#include "core/packaging/requirement.h"
#include "judge/linux/ld_so.h"
#include "judge/linux/manylinux.h"

namespace symdb {
namespace {

using Binaries = std::span<const Binary* const>;
using PathsByNeed = std::map<std::string, std::vector<std::string>>;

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

bool HoldsLibrary(Binaries binaries, const std::string& name) {
  return std::ranges::any_of(binaries, [&name](const Binary* binary) {
    return binary->soname == name || BaseName(binary->path) == name;
  });
}

bool Exceeds(const ExceededPromise& promise, const WheelPolicy& policy, const VersionNeed& need) {
  if (!promise.requirement.empty()) {
    return !need.weak && IsGlibcLibrary(need.library) &&
           NewestVersionNode({promise.ceiling, need.version}, promise.ceiling) != promise.ceiling;
  }
  return !need.library.starts_with("ld-linux") && IsSystemLibrary(need.library) &&
         !policy.AllowsVersion(need.version);
}

// One for each series, of its newest node.
void AddVersionNodes(Binaries binaries, const WheelPolicy& policy, ExceededPromise promise,
                     std::vector<BrokenPromise>& broken) {
  PathsByNeed users;
  std::vector<std::string> nodes;
  for (const Binary* binary : binaries) {
    for (const VersionNeed& need : binary->versions_needed) {
      if (!Exceeds(promise, policy, need) || HoldsLibrary(binaries, need.library)) continue;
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
    broken.push_back({promise, paths});
  }
}

// Any other library may come from a dependency, which only loading the package can tell.
void AddSystemLibraries(Binaries binaries, const WheelPolicy& policy, Libc libc,
                        std::vector<BrokenPromise>& broken) {
  PathsByNeed users;
  for (const Binary* binary : binaries) {
    if (LibcOtherThan(*binary, libc)) continue;
    for (const std::string& name : binary->needed) {
      if (IsSystemLibrary(name) && !policy.AllowsLibrary(name) && !HoldsLibrary(binaries, name))
        AddOnce(users[name], binary->path);
    }
  }
  for (const auto& [name, paths] : users)
    broken.push_back({{.needed = name, .tag_glibc_minor = policy.glibc_minor}, paths});
}

}  // namespace

bool PromisesLinuxLibc(const Artifact& package) {
  return LibcOf(package.info) == Libc::kMusl || GlibcPromise(package);
}

std::vector<BrokenPromise> BrokenLinuxPromises(const Artifact& package, Binaries binaries,
                                               const Host& host) {
  const WheelPolicy policy{TagGlibc(package.info), host.platform.arch};
  std::vector<BrokenPromise> broken;
  if (const std::optional<ExceededPromise> promise = GlibcPromise(package))
    AddVersionNodes(binaries, policy, *promise, broken);
  if (PromisesLinuxLibc(package) && package.info.ecosystem == Ecosystem::kWheel)
    AddSystemLibraries(binaries, policy, host.libc, broken);
  return broken;
}

}  // namespace symdb
