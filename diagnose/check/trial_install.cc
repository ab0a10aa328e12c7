#include "diagnose/check/trial_install.h"

#include <algorithm>

#include "core/base/path.h"

namespace symdb {

Status TrialInstall::Install() {
  ChoosePython();
  RETURN_IF_ERROR(StageDependencies());
  Stage(review_.artifact, tree_, environment_);
  for (const Requirement& one : review_.requirements)
    environment_.packages.back().dependencies.push_back(one.name);
  for (const InstalledPackage& package : environment_.packages) {
    // Python code is not read here, so any package may open its own libraries.
    for (const std::string& folder : package.folders)
      environment_.sources[folder].opens_libraries = !folder.ends_with(".libs");
  }
  AddStandIns();
  return OkStatus();
}

void TrialInstall::ChoosePython() {
  const bool conda = environment_.kind == EnvironmentKind::kConda;
  for (uint64_t minor = 6; environment_.version.minor == 0 && minor < 30; ++minor) {
    const auto built_for = [minor](const Binary* binary) {
      return ModuleTag(binary->path).starts_with(Cat("cpython-3", minor));
    };
    if (std::ranges::any_of(review_.Loadable(), built_for)) environment_.version.minor = minor;
  }
  // An abi3 wheel claims the Python after that of its modules too.
  const auto is_stable = [](const std::string& tag) { return Contains(tag, "-abi3-"); };
  if (review_.target.version.minor == 0 && environment_.version.minor != 0 &&
      std::ranges::any_of(review_.artifact.info.tags, is_stable))
    ++environment_.version.minor;
  environment_.free_threaded = std::ranges::any_of(review_.Loadable(), [](const Binary* binary) {
    return Contains(ModuleTag(binary->path), "t-");
  });
  std::string site =
      Cat(environment_.prefix, "/lib/python3.", environment_.version.minor, "/site-packages");
  for (const Binary* binary : review_.Loadable()) {
    const size_t end = binary->installed_path.find("/site-packages/");
    if (conda && end != std::string::npos)
      site = Cat(environment_.prefix, '/', binary->installed_path.substr(0, end), "/site-packages");
  }
  environment_.sites = {site};
  tree_.Put(site, {Tree::Type::kFolder});
  // conda's python has the prefix's lib on its RPATH.
  if (conda) environment_.host.default_folders.push_back(environment_.prefix + "/lib");
  environment_.host.default_folders.emplace_back(kStandIns);
}

Status TrialInstall::StageDependencies() {
  std::vector<Requirement> open = review_.requirements;
  std::set<std::string> seen = {review_.artifact.info.name, "python", "python_abi"};
  for (size_t next = 0; next < open.size(); ++next) {
    const Requirement requirement = open[next];
    if (!seen.insert(requirement.name).second) continue;
    std::vector<Build> builds;
    if (review_.best.contains(requirement.name)) {
      builds = {review_.best[requirement.name]};
    } else if (!requirement.by_url) {
      ASSIGN_OR_RETURN(builds, InstallableBuilds(review_.index, review_.target,
                                                 requirement.ecosystem, requirement.name));
      std::erase_if(builds, [&](const Build& build) { return !requirement.Allows(build.info()); });
    }
    if (builds.empty()) {
      if (next < review_.requirements.size() && !Contains(requirement.marker, "extra"))
        unindexed_.insert(requirement.name);
      maybe_installed_.insert(requirement.name);
      continue;
    }
    Stage(review_.index, builds.back(), tree_, environment_, read_status_);
    for (const Binary& binary : builds.back().contents->binaries)
      absent_.insert(binary.needed.begin(), binary.needed.end());
    std::ranges::move(environment_.RequirementsOf(environment_.packages.back()),
                      std::back_inserter(open));
  }
  return OkStatus();
}

void TrialInstall::AddStandIns() {
  for (const Binary* binary : review_.Loadable())
    absent_.insert(binary->needed.begin(), binary->needed.end());
  for (const std::string& path : environment_.libraries) absent_.erase(std::string(BaseName(path)));
  for (const Binary* binary : review_.Loadable()) absent_.erase(binary->soname);
  std::erase_if(absent_, [](const std::string& name) { return Contains(name, "/"); });
  for (const std::string& name : absent_) {
    const std::string path = JoinPath(kStandIns, name);
    if (tree_.Find(path) != nullptr) continue;
    tree_.Put(path, {.type = Tree::Type::kFile,
                     .object = EmptyLibrary(environment_.host.platform, name)});
  }
}

bool TrialInstall::ComesFromPlatform(const Symbol& symbol) {
  if (!symbol.attributes.origin.empty()) return HasStandIn(std::string(symbol.attributes.origin));
  std::vector<std::string> names;
  std::ranges::copy_if(absent_, std::back_inserter(names), IsSystemLibrary);
  return local_.Exports(std::move(names), symbol);
}

TrialInstall::Imports TrialInstall::ImportAll() {
  std::vector<std::string> own;
  std::set<std::string> linked;
  for (const RecordedFile& file : environment_.packages.back().libraries) {
    if (tree_.RealPath(file.path) != file.path) continue;
    const ObjectFile* object = tree_.Object(file.path);
    if (object == nullptr || object->binary().kind != BinaryKind::kShared ||
        object->binary().platform != environment_.host.platform)
      continue;
    own.push_back(file.path);
    linked.insert(object->binary().needed.begin(), object->binary().needed.end());
  }
  environment_.assumed = [this](const Binary& /*consumer*/, const Symbol& symbol) {
    return ComesFromPlatform(symbol);
  };
  Importer importer(tree_, environment_);
  Imports imports{.foreign_modules = ForeignModules(tree_, environment_, importer.ownership())};
  for (const std::string& path : own) {
    // One that others link is loaded with them, and may rely on that.
    const ObjectFile& file = *tree_.Object(path);
    const bool module = file.Exports(Cat("PyInit_", LibraryStem(path)));
    if (!module &&
        (linked.contains(std::string(BaseName(path))) || linked.contains(file.binary().soname)))
      continue;
    Attempt& attempt = imports.attempts.emplace_back(importer.Import(path));
    const bool is_product =
        module || review_.IsLoneLibrary() || environment_.SiteOf(path).empty() || own.size() == 1;
    const bool lacks_library = std::ranges::any_of(
        attempt.failures, [](const LoadFailure& one) { return one.As<NotFound>() != nullptr; });
    if (!is_product && !attempt.failures.empty() && !lacks_library)
      attempt.role = Attempt::Role::kSpare;
  }
  return imports;
}

bool TrialInstall::HasUnknownLibrary(const LoadFailure& failure) {
  return std::ranges::any_of(failure.process->scope, [&](uint32_t i) {
    const Loaded& object = failure.process->objects[i];
    const std::string& name = object.binary().soname;
    // conda brings its own libexpat and libz, of which this machine's say nothing.
    const bool is_of_host = environment_.kind == EnvironmentKind::kConda ? IsCompilerRuntime(name)
                                                                         : IsSystemLibrary(name);
    return IsUnder(object.real_path, kStandIns) && !IsGlibcLibrary(name) &&
           KindOfLibrary(name) != LibraryKind::kLibpython &&
           (!is_of_host || local_.CopyOf(name) == nullptr);
  });
}

bool TrialInstall::MayBeInstalled(std::span<const ArtifactPtr> builds) const {
  return std::ranges::any_of(builds, [this](const ArtifactPtr& build) {
    const auto same = [&build](const std::string& name) { return SameProject(name, build->name); };
    return std::ranges::any_of(maybe_installed_, same) ||
           environment_.Find(build->ecosystem, build->name) != nullptr;
  });
}

bool TrialInstall::IsOwn(const std::string& path) const {
  return std::ranges::count(environment_.packages.back().libraries, path, &RecordedFile::path) > 0;
}

FileRef TrialInstall::Refer(const std::string& path) const {
  std::string_view inside = path;
  if (!ConsumePrefix(inside, environment_.sites[0] + '/') &&
      !ConsumePrefix(inside, environment_.prefix + '/'))
    inside = BaseName(path);
  FileRef file{std::string(inside)};
  for (const InstalledPackage& package : environment_.packages) {
    if (!package.info.name.empty() &&
        std::ranges::count(package.libraries, path, &RecordedFile::path) > 0)
      file.package = package.Ref();
  }
  return file;
}

}  // namespace symdb
