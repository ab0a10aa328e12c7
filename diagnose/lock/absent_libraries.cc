#include "diagnose/lock/absent_libraries.h"

#include <algorithm>

#include "core/abi/signature.h"
#include "core/records/home.h"
#include "diagnose/environment/package_facts.h"
#include "diagnose/environment/system_packages.h"
#include "diagnose/facts/indexed.h"

namespace symdb {
namespace {

// Every version node that this release could define. None, which allows any, if it is not known.
std::vector<std::string> GlibcNodes(uint64_t minor) {
  constexpr uint64_t kLastPatch = 6;
  constexpr uint64_t kFirstWithRelr = 36;
  if (minor == 0) return {};
  std::vector<std::string> nodes = {"GLIBC_PRIVATE"};
  for (uint64_t i = 0; i <= minor; ++i) {
    nodes.push_back(Cat("GLIBC_2.", i));
    for (uint64_t patch = 1; patch <= kLastPatch && i <= 3; ++patch)
      nodes.push_back(Cat("GLIBC_2.", i, '.', patch));
  }
  if (minor >= kFirstWithRelr) nodes.emplace_back("GLIBC_ABI_DT_RELR");
  return nodes;
}

}  // namespace

AbsentLibraries::AbsentLibraries(Tree& tree, const Environment& environment, Index& index,
                                 LocalPlatform& local, std::set<std::string> unseen)
    : tree_(tree),
      environment_(environment),
      index_(index),
      local_(local),
      unseen_(std::move(unseen)) {
  for (const InstalledPackage& package : environment.packages) {
    for (const RecordedFile& file : package.libraries) {
      owners_.emplace(BaseName(file.path), &package);
      paths_.emplace(BaseName(file.path), file.path);
    }
  }
}

bool AbsentLibraries::IsOfLockedPackage(const std::string& name,
                                        std::span<const ArtifactPtr> holders) const {
  const auto is_seen = [this](const std::string& package) {
    const InstalledPackage* locked = environment_.Find(Ecosystem::kWheel, package);
    return locked != nullptr && !unseen_.contains(locked->info.name);
  };
  const auto is_unseen = [this](const ArtifactPtr& build) { return unseen_.contains(build->name); };
  // A package may have been split, with the library in a part that has its name or its version.
  const auto may_be_split = [this](const ArtifactPtr& build) {
    const InstalledPackage* locked = environment_.Find(build->ecosystem, build->name);
    return locked != nullptr &&
           std::ranges::any_of(environment_.RequirementsOf(*locked), [&](const Requirement& one) {
             return unseen_.contains(one.name) &&
                    (one.name.starts_with(build->name) || one.IsPinnedTo(locked->info.version));
           });
  };
  if (std::ranges::any_of(holders, is_unseen) || std::ranges::any_of(holders, may_be_split))
    return false;
  if (std::ranges::any_of(holders, is_seen, &ArtifactInfo::name)) return true;
  if (!HostPackageOf(name).empty())
    return is_seen(std::string(HostPackageOf(name))) &&
           (environment_.kind != EnvironmentKind::kConda || unseen_.empty());
  // Another release of it may be a wheel's private copy, which others have no use for.
  const std::string key = LibraryKey(name);
  return std::ranges::any_of(paths_, [&](const auto& entry) {
    if (!entry.first.starts_with(key.substr(0, 4)) || LibraryKey(entry.first) != key ||
        IsVendored(entry.second))
      return false;
    const InstalledPackage& owner = *owners_.find(entry.first)->second;
    return std::ranges::any_of(environment_.packages, [&](const InstalledPackage& other) {
      return std::ranges::count(environment_.RequirementsOf(other), owner.info.name,
                                &Requirement::name) > 0;
    });
  });
}

// The loader falls back on the system's copy, if the target is this machine and that has one.
Tree::ObjectPtr AbsentLibraries::HostsCopy(const std::string& name) {
  const Host& host = environment_.host;
  const bool is_local =
      host.platform == local_.host().platform && host.glibc_minor == local_.host().glibc_minor;
  const ObjectFile* copy = is_local ? local_.CopyOf(name) : nullptr;
  if (copy == nullptr) return nullptr;
  of_host_.insert(name);
  return std::make_shared<const ObjectFile>(*copy);
}

Tree::ObjectPtr AbsentLibraries::StandInFor(const std::string& name) {
  const Host& host = environment_.host;
  if (!NamedLikeSharedLibrary(name)) return nullptr;
  if (!IsSystemLibrary(name) && !IsDriverLibrary(name) && !name.starts_with("libc.musl")) {
    const StatusOr<std::vector<ArtifactPtr>> holders =
        BuildsHolding(index_, {.os = Os::kLinux, .arch = host.platform.arch}, name);
    status_.Update(holders.status());
    if (paths_.contains(name)) return nullptr;
    if (IsOfLockedPackage(name, holders.value_or(std::vector<ArtifactPtr>())))
      return HostsCopy(name);
    const bool of_system = !SystemPackagesFor({&name, 1}, std::array{Installer::kApt}).empty() ||
                           local_.CopyOf(name) != nullptr;
    if (!of_system && unseen_.empty()) return nullptr;
    if (unseen_.empty() || (of_system && environment_.kind != EnvironmentKind::kConda))
      of_host_.insert(name);
  } else if (IsDriverLibrary(name) ||
             (KindOfLibrary(name) == LibraryKind::kSystem && !paths_.contains(name))) {
    of_host_.insert(name);
  }
  stood_in_.insert(name);
  return EmptyLibrary(
      host.platform, name,
      IsGlibcLibrary(name) ? GlibcNodes(host.glibc_minor) : std::vector<std::string>());
}

// It is a stand-in, and there is no telling what it would define.
bool AbsentLibraries::IsUnknown(const std::string& name) {
  if (!stood_in_.contains(name) || IsGlibcLibrary(name)) return false;
  // conda packages the system's libraries too, and in later versions than this machine may have.
  if (environment_.kind == EnvironmentKind::kConda && !unseen_.empty()) return true;
  return !IsSystemLibrary(name) || local_.CopyOf(name) == nullptr;
}

const ObjectFile* AbsentLibraries::FileNamed(const std::string& name) {
  const auto path = paths_.find(name);
  return path != paths_.end() ? tree_.Object(path->second) : nullptr;
}

std::set<std::string> AbsentLibraries::AllNeedsOf(const Binary& consumer) {
  std::set<std::string> names;
  for (std::vector<std::string> open = consumer.needed; !open.empty();) {
    const std::string name = std::move(open.back());
    open.pop_back();
    const ObjectFile* file = names.insert(name).second ? FileNamed(name) : nullptr;
    if (file != nullptr)
      open.insert(open.end(), file->binary().needed.begin(), file->binary().needed.end());
  }
  return names;
}

// A library that the consumer links has it in another build, or has the rest of its namespace.
bool AbsentLibraries::HasHomeInLock(const Binary& consumer, const Symbol& symbol) {
  const StatusOr<std::vector<Match>> matches =
      LoadableExports(index_, {.os = Os::kLinux, .arch = consumer.platform.arch}, symbol);
  status_.Update(matches.status());
  const std::set<std::string> needs = AllNeedsOf(consumer);
  bool in_other_build = false;
  for (const Match& match : matches.value_or(std::vector<Match>())) {
    for (const std::string& name : needs) {
      if (LibraryStem(name) != LibraryStem(match.path)) continue;
      if (stood_in_.contains(name)) return false;
      const auto owner = owners_.find(name);
      in_other_build |=
          owner != owners_.end() && SameProject(owner->second->info.name, match.artifact->name);
    }
  }
  const Signature signature = Signature::Of(symbol.name);
  const auto is_unknown = [this](const std::string& name) {
    return IsUnknown(name) && !IsDriverLibrary(name);
  };
  if (in_other_build || !signature.cxx || signature.path.size() < 2 ||
      std::ranges::any_of(consumer.needed, is_unknown))
    return in_other_build;
  const std::string start = Cat("_ZN", signature.path[0].name.size(), signature.path[0].name);
  return std::ranges::any_of(consumer.needed, [&](const std::string& name) {
    const ObjectFile* file = FileNamed(name);
    return file != nullptr && std::ranges::any_of(file->exports(), [&start](const Symbol& one) {
             return one.name.starts_with(start);
           });
  });
}

bool AbsentLibraries::MayDefine(const Binary& consumer, const Symbol& symbol) {
  const std::string origin(symbol.attributes.origin);
  if (!origin.empty()) {
    const bool locked = paths_.contains(origin) && environment_.kind == EnvironmentKind::kConda;
    return stood_in_.contains(origin) && !locked;
  }
  // A conda environment's own Python answers for its API.
  if (IsPythonApi(symbol.name) && tree_.Find(environment_.python) == nullptr) return true;
  const std::set<std::string> needs = AllNeedsOf(consumer);
  std::vector<std::string> of_system;
  std::ranges::copy_if(needs, std::back_inserter(of_system), [this](const std::string& name) {
    return stood_in_.contains(name) && IsSystemLibrary(name);
  });
  if (local_.Exports(std::move(of_system), symbol)) return true;
  return std::ranges::any_of(needs, [this](const std::string& name) { return IsUnknown(name); }) &&
         !HasHomeInLock(consumer, symbol);
}

}  // namespace symdb
