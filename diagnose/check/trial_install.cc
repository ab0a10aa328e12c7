#include "diagnose/check/trial_install.h"

#include <algorithm>

#include "core/base/path.h"
#include "judge/system.h"

namespace symdb {

namespace {

// If the package names no one Python, its modules may.
Environment TargetWithPython(const Review& review) {
  Environment target = review.target;
  for (uint64_t minor = 6; target.version.minor == 0 && minor < 30; ++minor) {
    const auto built_for = [minor](const Binary* binary) {
      const std::string_view tag = ModuleTag(binary->path);
      return tag.starts_with(Cat("cpython-3", minor)) || tag.starts_with(Cat("cp3", minor));
    };
    if (std::ranges::any_of(review.Loadable(), built_for)) target.version.minor = minor;
  }
  // An abi3 wheel claims the Python after that of its modules too.
  const auto is_stable = [](const std::string& tag) { return Contains(tag, "-abi3"); };
  if (review.target.version.minor == 0 && target.version.minor != 0 &&
      std::ranges::any_of(review.artifact.info.tags, is_stable))
    ++target.version.minor;
  target.free_threaded = std::ranges::any_of(review.Loadable(), [](const Binary* binary) {
    return ModuleTag(binary->path).starts_with("cp") && Contains(ModuleTag(binary->path), "t-");
  });

  // A suffix such as .abi3t.so is only for some Pythons, of which the first will do.
  const auto is_passed_over = [&target](const Binary* binary) {
    return ModuleTag(binary->path).starts_with("abi3") && !HasOwnSuffix(target, binary->path);
  };
  while (review.target.version.minor == 0 && target.version.minor < 30 &&
         std::ranges::any_of(review.Loadable(), is_passed_over))
    ++target.version.minor;

  ModelOf(target.host.platform.os).ImagineLayout(target);
  target.sites.resize(1);
  for (const Binary* binary : review.Loadable()) {
    const size_t end = binary->installed_path.find("/site-packages/");
    if (target.kind == EnvironmentKind::kConda && end != std::string::npos)
      target.sites[0] =
          Cat(target.prefix, '/', binary->installed_path.substr(0, end), "/site-packages");
  }
  return target;
}

StatusOr<std::optional<Build>> BestBuild(Review& review, const Requirement& requirement) {
  if (review.best.contains(requirement.name)) return review.best[requirement.name];
  ASSIGN_OR_RETURN(
      std::vector<Build> builds,
      InstallableBuilds(review.index, review.target, requirement.ecosystem, requirement.name));
  std::erase_if(builds, [&](const Build& build) { return !requirement.Allows(build.info()); });
  return builds.empty() ? std::nullopt : std::optional(builds.back());
}

}  // namespace

TrialInstall::TrialInstall(Review& review)
    : review_(review), imagined_(TargetWithPython(review), review.index, local_) {}

Status TrialInstall::Install() {
  ASSIGN_OR_RETURN(const Dependencies dependencies,
                   FollowRequirements(review_.requirements, environment().ForMarkers(),
                                      {review_.artifact.info.name}, [this](const Requirement& one) {
                                        return BestBuild(review_, one);
                                      }));
  for (const Build& build : dependencies.builds) {
    imagined_.Install(build);
    for (const Binary& binary : build.contents->binaries)
      needed_by_dependencies_.insert(binary.needed.begin(), binary.needed.end());
  }
  for (const UnseenDependency& one : dependencies.unseen) {
    if (one.is_direct && !one.requirement.IsOfExtra()) unindexed_.insert(one.requirement.name);
    maybe_installed_.insert(one.requirement.name);
  }
  InstalledPackage& own = imagined_.Install(review_.artifact);
  for (const Requirement& one : review_.requirements) own.dependencies.push_back(one.name);
  // A lock is given the benefit of that doubt. A maintainer wants to hear of a library that is not
  // linked.
  for (auto& [folder, source] : imagined_.environment().sources)
    source.calls.opens_globally = own.folders.contains(folder) && review_.OpensGlobally();
  imagined_.Complete(maybe_installed_, ImaginedEnvironment::IfMissing::kGoOn);
  return OkStatus();
}

bool TrialInstall::IsAbsent(const std::string& library) const {
  const auto has_soname = [&library](const Binary* binary) { return binary->soname == library; };
  const auto is_called_so = [&](const std::string& path) {
    return environment().LoadName(path) == environment().LoadName(library);
  };
  return (!Contains(library, "/") || library.starts_with("@rpath/")) &&
         std::ranges::none_of(environment().libraries, is_called_so) &&
         std::ranges::none_of(review_.Loadable(), has_soname);
}

TrialInstall::Imports TrialInstall::ImportAll() {
  std::vector<std::string> own;
  std::set<std::string> linked;
  for (const RecordedFile& file : environment().packages.back().libraries) {
    if (tree().RealPath(file.path) != file.path) continue;
    const ObjectFile* object = tree().Object(file.path);
    if (object == nullptr || object->binary().kind != BinaryKind::kShared ||
        object->binary().platform != environment().host.platform)
      continue;
    own.push_back(file.path);
    for (const std::string& name : object->binary().needed)
      linked.insert(environment().LoadName(name));
  }
  Importer importer(tree(), imagined_.environment());
  Imports imports{.foreign_modules = ForeignModules(tree(), environment(), importer.ownership())};
  for (const std::string& path : own) {
    // One that others link is loaded with them, and may rely on that.
    const ObjectFile& file = *tree().Object(path);
    const bool module = HasEntryPoint(file, path);
    if (!module && (linked.contains(environment().LoadName(path)) ||
                    linked.contains(environment().LoadName(file.binary().soname))))
      continue;
    const bool is_imported = IsTagged(path) || review_.LoadsOnlyByImport();
    Attempt& attempt = imports.attempts.emplace_back(is_imported ? importer.ImportByStatement(path)
                                                                 : importer.Import(path));
    const bool is_product =
        module || review_.IsLoneLibrary() || environment().SiteOf(path).empty() || own.size() == 1;
    const bool lacks_library = std::ranges::any_of(
        attempt.failures, [](const LoadFailure& one) { return one.As<NotFound>() != nullptr; });
    if (!is_product && !attempt.failures.empty() && !lacks_library)
      attempt.role = Attempt::Role::kSpare;
  }
  imports.left_to_system = importer.left_to_system();
  return imports;
}

std::string TrialInstall::HolderOf(const Symbol& symbol) {
  for (const std::string& path : environment().libraries) {
    const ObjectFile* file = tree().Object(path);
    if (file != nullptr && file->Satisfies(symbol, environment().host.libc)) return path;
  }
  return "";
}

bool TrialInstall::MayBeInstalled(std::span<const ArtifactPtr> builds) const {
  return std::ranges::any_of(builds, [this](const ArtifactPtr& build) {
    const auto same = [&build](const std::string& name) { return SameProject(name, build->name); };
    return std::ranges::any_of(maybe_installed_, same) ||
           environment().Find(build->ecosystem, build->name) != nullptr;
  });
}

bool TrialInstall::IsOwn(const std::string& path) const {
  return std::ranges::count(environment().packages.back().libraries, path, &RecordedFile::path) > 0;
}

FileRef TrialInstall::Refer(const std::string& path) const {
  std::string_view inside = path;
  if (!ConsumePrefix(inside, environment().sites[0] + '/') &&
      !ConsumePrefix(inside, environment().prefix + '/'))
    inside = BaseName(path);
  FileRef file{std::string(inside)};
  for (const InstalledPackage& package : environment().packages) {
    if (!package.info.name.empty() &&
        std::ranges::count(package.libraries, path, &RecordedFile::path) > 0)
      file.package = package.Ref();
  }
  return file;
}

}  // namespace symdb
