#include "judge/matrix/provider_builds.h"

#include <algorithm>
#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/records/home.h"
#include "judge/requirements.h"
#include "judge/system.h"

namespace symdb::matrix {
namespace {

MarkerTarget TargetOf(const BuildView& view, std::optional<PythonVersion> python) {
  return {view.build.platform, python ? python : OnlyPythonOf(view.info())};
}

// The newest that the requirement allows, and that installs where the build does.
StatusOr<std::optional<Build>> NewestFor(Index& index, const BuildView& view,
                                         const MarkerTarget& target,
                                         const Requirement& requirement) {
  const Filter filter{
      .os = target.platform.os, .arch = target.platform.arch, .python = target.python};
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                   index.Builds(requirement.ecosystem, requirement.name, filter));
  for (auto build = builds.rbegin(); build != builds.rend(); ++build) {
    if (!requirement.Allows(**build) || !SharesLibc(view.info(), **build)) continue;
    ASSIGN_OR_RETURN(ArtifactContents contents, index.Contents(**build));
    return Build{.artifact = *build,
                 .contents = std::make_shared<const ArtifactContents>(std::move(contents))};
  }
  return std::nullopt;
}

// Not a copy that auditwheel has renamed.
bool IsSharedWithOthers(const Binary& binary) {
  const std::string_view name = BaseName(binary.path);
  return binary.kind == BinaryKind::kShared && WithoutVendorHash(name) == name;
}

bool HasLibraryWithKey(const BuildView& view, const Build& dependency,
                       const std::set<std::string>& keys) {
  return std::ranges::any_of(dependency.contents->binaries, [&](const Binary& binary) {
    return IsSharedWithOthers(binary) && keys.contains(view.KeyOf(binary.path));
  });
}

std::vector<std::string> DependenciesNamingItsVersion(const BuildView& view) {
  std::vector<std::string> texts;
  std::ranges::copy_if(view.dependencies, std::back_inserter(texts),
                       [&view](const std::string& text) {
                         return Contains(text, PublicVersion(view.info().version));
                       });
  return texts;
}

bool IsOwnPart(const Build& dependency, const ArtifactInfo& package) {
  // torch-npu has torch's version too, and is an add-on to it.
  if (PublicVersion(dependency.info().version) != PublicVersion(package.version) ||
      package.name.starts_with(dependency.info().name))
    return false;
  if (dependency.info().name == "lib" + package.name) return true;  // As zlib's libz is in libzlib.
  return std::ranges::any_of(dependency.contents->binaries, [&](const Binary& binary) {
    return binary.kind == BinaryKind::kShared && !IsVendored(binary.path) &&
           IsNamesakeOfPackage(BaseName(binary.path), package.name);
  });
}

}  // namespace

Status AbsorbOwnParts(Index& index, BuildView& view, std::optional<PythonVersion> python) {
  if (view.info().name.empty() || DependenciesNamingItsVersion(view).empty()) return OkStatus();
  ASSIGN_OR_RETURN(const Brought brought, DependenciesOf(index, view, python));
  for (const Build& dependency : brought.dependencies.builds) {
    if (!IsOwnPart(dependency, view.info())) continue;
    ASSIGN_OR_RETURN(const BuildView part,
                     ReadBuild(index, dependency.artifact, view.build.platform));
    view.Absorb(part);
  }
  return OkStatus();
}

StatusOr<Brought> DependenciesOf(Index& index, const BuildView& view,
                                 std::optional<PythonVersion> python, const std::string& left_out) {
  const MarkerTarget target = TargetOf(view, python);
  Brought brought{RequirementsThatHold(view.info().ecosystem, view.dependencies, target)};
  const auto choose = [&](const Requirement& one) { return NewestFor(index, view, target, one); };
  ASSIGN_OR_RETURN(brought.dependencies, FollowRequirements(brought.requirements, target,
                                                            {view.info().name, left_out}, choose));
  return brought;
}

ProviderBuilds::Keys ProviderBuilds::KeysNeededBy(std::span<const BuildView> consumers) {
  Keys keys;
  for (const BuildView& consumer : consumers) {
    for (const Library& library : consumer.libraries) {
      for (const std::string& name : library.binary.needed) {
        if (!consumer.Holds(name))
          keys[consumer.build.platform].insert({consumer.KeyOf(name), consumer.LoadName(name)});
      }
    }
  }
  return keys;
}

StatusOr<const Brought*> ProviderBuilds::BroughtBy(size_t build) {
  if (!brought_.contains(build)) {
    ASSIGN_OR_RETURN(brought_[build], DependenciesOf(*index_, builds_[build], python_));
  }
  return &brought_[build];
}

Status ProviderBuilds::AddSplitParts(size_t build, const std::set<std::string>& wanted) {
  BuildView& view = builds_[build];
  if (wanted.empty()) return OkStatus();
  RETURN_IF_ERROR(AbsorbOwnParts(*index_, view, python_));
  const std::vector<std::string> with_its_version = DependenciesNamingItsVersion(view);
  const MarkerTarget target = with_its_version.empty() ? MarkerTarget() : TargetOf(view, python_);
  for (const Requirement& part :
       RequirementsThatHold(view.info().ecosystem, with_its_version, target)) {
    if (!part.IsPinnedTo(view.info().version)) continue;
    ASSIGN_OR_RETURN(const std::optional<Build> found, NewestFor(*index_, view, target, part));
    if (!found) continue;
    ASSIGN_OR_RETURN(const BuildView absorbed,
                     ReadBuild(*index_, found->artifact, view.build.platform));
    view.Absorb(absorbed);
  }
  return OkStatus();
}

Status ProviderBuilds::AddMovedLibraries(size_t build, const std::set<std::string>& wanted) {
  BuildView& view = builds_[build];
  std::set<std::string> absent;
  const auto note = [&](const std::string& key) {
    if (Owns(key) && !view.HoldsKey(key)) absent.insert(key);
  };
  std::ranges::for_each(wanted, note);
  for (const Library& library : view.libraries) {
    for (const std::string& name : library.binary.needed) {
      if (!view.Holds(name)) note(view.KeyOf(name));
    }
  }
  if (absent.empty()) return OkStatus();
  ASSIGN_OR_RETURN(const Brought* brought, BroughtBy(build));
  for (const Build& dependency : brought->dependencies.builds) {
    if (!HasLibraryWithKey(view, dependency, absent)) continue;
    ASSIGN_OR_RETURN(const BuildView absorbed,
                     ReadBuild(*index_, dependency.artifact, view.build.platform));
    view.Absorb(absorbed);
  }
  return OkStatus();
}

void ProviderBuilds::CollectKeys(const BuildView& view, const std::set<std::string>& wanted) {
  for (const auto& [name, position] : view.names) {
    // Where a wheel has no copy of such a library, the system's serves.
    if (view.info().ecosystem == Ecosystem::kWheel &&
        RulesOf(view.build.platform.os).MayHaveOwnCopy(name))
      continue;
    // A copy that auditwheel has renamed is for the provider's own use, unless a consumer links
    // that very name.
    const std::string_view file = BaseName(view.libraries[position].binary.path);
    const bool is_renamed = WithoutVendorHash(file) != file || WithoutVendorHash(name) != name;
    if (!is_renamed || (WithoutVendorHash(name) != name && wanted.contains(name)))
      keys_.insert(LibraryKey(name));
  }
}

StatusOr<ProviderBuilds> ProviderBuilds::Gather(Index& index, std::vector<BuildView> judged,
                                                std::vector<BuildView> others, const Keys& wanted,
                                                std::optional<PythonVersion> python) {
  ProviderBuilds gathered(index, python);
  std::vector<BuildView>& builds = gathered.builds_ = std::move(judged);
  gathered.judged_count_ = builds.size();
  KeepPlatformsOf(builds, others);
  std::ranges::move(others, std::back_inserter(builds));
  const auto wanted_by = [&wanted](const BuildView& view) -> const std::set<std::string>& {
    static const std::set<std::string> kNone;
    const auto found = wanted.find(view.build.platform);
    return found != wanted.end() ? found->second : kNone;
  };
  for (size_t i = 0; i < builds.size(); ++i) {
    RETURN_IF_ERROR(gathered.AddSplitParts(i, wanted_by(builds[i])));
    gathered.CollectKeys(builds[i], wanted_by(builds[i]));
  }
  for (size_t i = 0; i < builds.size(); ++i)
    RETURN_IF_ERROR(gathered.AddMovedLibraries(i, wanted_by(builds[i])));
  return gathered;
}

StatusOr<bool> ProviderBuilds::HasUnseenDependency(size_t build) {
  ASSIGN_OR_RETURN(const Brought* brought, BroughtBy(build));
  return !brought->dependencies.unseen.empty();
}

StatusOr<bool> ProviderBuilds::BringsLibrary(size_t build, const std::string& name) {
  const BuildView& view = builds_[build];
  if (!brought_keys_.contains(build)) {
    ASSIGN_OR_RETURN(const Brought* brought, BroughtBy(build));
    std::set<std::string>& keys = brought_keys_[build];
    for (const Build& dependency : brought->dependencies.builds) {
      for (const Binary& binary : dependency.contents->binaries) {
        if (IsSharedWithOthers(binary)) keys.insert(view.KeyOf(binary.path));
      }
    }
  }
  return brought_keys_.at(build).contains(view.KeyOf(name));
}

StatusOr<Verdict> ProviderBuilds::VerdictOnLacking(size_t build, const std::string& name,
                                                   bool others_are_unseen) {
  if (const auto known = verdicts_.find({build, name, others_are_unseen}); known != verdicts_.end())
    return known->second;
  const BuildView& view = builds_[build];
  const std::string key = view.KeyOf(name);
  const auto [required, first] = required_by_holders_.try_emplace(key);
  for (size_t i = 0; first && i < builds_.size(); ++i) {
    const BuildView& holder = builds_[i];
    if (holder.HoldsKey(key))
      AddOnce(required->second, NamesRequired(holder.info().ecosystem, holder.dependencies,
                                              TargetOf(holder, python_)));
  }
  LostLibrary lost{.name = name,
                   .build = view.info(),
                   .has_other_release = view.HoldsKey(key),
                   .required_by_holders = required->second,
                   .others_are_unseen = others_are_unseen};
  ASSIGN_OR_RETURN(const Brought* brought, BroughtBy(build));
  for (const UnseenDependency& unseen : brought->dependencies.unseen)
    lost.unseen_requirements.push_back(brought->requirements[unseen.root]);
  return verdicts_[{build, name, others_are_unseen}] =
             view.has_unreadable ? Verdict::kUnknown : VerdictOnLibrary(lost);
}

}  // namespace symdb::matrix
