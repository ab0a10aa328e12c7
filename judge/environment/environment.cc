#include "judge/environment/environment.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/packaging/marker.h"
#include "judge/data/packages.h"
#include "judge/requirements.h"

namespace symdb {
namespace {

void ReadLibraryNames(std::string_view text, std::string_view suffix, SourceFacts& facts) {
  for (size_t at = 0; (at = text.find(suffix, at + 1)) != std::string_view::npos;) {
    const size_t end = text.find_first_not_of(".0123456789", at + suffix.size());
    if (end == std::string_view::npos || (text[end] != '"' && text[end] != '\'')) continue;
    const size_t begin = text.find_last_of("\"'/\\ ", at) + 1;
    if (end - begin < 256) facts.named_libraries.emplace(text.substr(begin, end - begin));
  }
}

void ReadSource(std::string_view text, SourceFacts& facts) {
  facts.calls.Read(text);
  facts.reads_cuda_path = facts.reads_cuda_path || Contains(text, "CUDA_PATH");
  facts.checks_cuda = facts.checks_cuda || Contains(text, Packages().cuda.version_check);
  for (std::string_view line : Split(text, '\n')) {
    if (ConsumePrefix(line, "import ") || ConsumePrefix(line, "from "))
      facts.imported_packages.emplace(ConsumeWhile(line, IsWordChar));
  }
  for (const std::string_view suffix : {".so", ".dll", ".dylib"})
    ReadLibraryNames(text, suffix, facts);
}

void ReadSources(Tree& tree, const std::string& folder, int depth, SourceFacts& facts) {
  for (const auto& [name, type] : tree.List(folder)) {
    const std::string path = JoinPath(folder, name);
    if (type == Tree::Type::kFolder && depth > 0 && name != "include" && name != "tests" &&
        name != "__pycache__") {
      ReadSources(tree, path, depth - 1, facts);
    } else if (name.ends_with(".py")) {
      ReadSource(tree.Text(path), facts);
    }
  }
}

}  // namespace

System Environment::Describe() const {
  System system{.os = host.platform.os,
                .arch = host.platform.arch,
                .glibc_minor = host.glibc_minor,
                .macos = host.macos,
                .installer = system_installer,
                .is_imagined = IsImagined(),
                .is_image = is_in_image};
  if (system.os == Os::kLinux) system.libc = host.libc;
  if (version.minor != 0) system.python = version;
  return system;
}

bool Environment::IsUvs() const {
  if (project && project->HasTool()) return project->kind == Project::Kind::kUv;
  return (made_by_uv && !has_pip) ||
         std::ranges::count(packages, "uv", &InstalledPackage::installer) > 0;
}

InstallTarget Environment::Target() const {
  return {.os = host.platform.os,
          .arch = host.platform.arch,
          .python = Describe().python,
          .free_threaded = free_threaded,
          .musl = host.libc == Libc::kMusl,
          .glibc_minor = host.glibc_minor,
          .macos = host.macos};
}

std::string_view Environment::SiteOf(std::string_view path) const {
  std::string_view longest;
  for (const std::string& site : sites) {
    if (IsUnder(path, site) && site.size() > longest.size()) longest = site;
  }
  return longest;
}

std::string_view Environment::TopOf(std::string_view path) const {
  const std::string_view site = SiteOf(path);
  return site.empty() ? site : path.substr(0, path.find('/', site.size() + 1));
}

MarkerTarget Environment::ForMarkers() const {
  MarkerTarget target{host.platform, Describe().python};
  if (packages.empty()) return target;
  target.find_installed = [this](std::string_view name) {
    const InstalledPackage* package = Find(Ecosystem::kConda, name);
    return package != nullptr ? &package->info : nullptr;
  };
  return target;
}

bool Environment::Holds(std::string_view marker) const {
  return EvaluateMarker(marker, ForMarkers()).value_or(true);
}

void Environment::FollowExtras() {
  std::vector<const InstalledPackage*> open;
  for (const InstalledPackage& package : packages) {
    const auto names_extras = [](const std::string& text) { return Contains(text, "["); };
    if (std::ranges::any_of(package.dependencies, names_extras)) open.push_back(&package);
  }
  for (size_t next = 0; next < open.size(); ++next) {
    for (const Requirement& requirement : RequirementsOf(*open[next])) {
      const InstalledPackage* found =
          requirement.extras.empty() ? nullptr : Find(requirement.ecosystem, requirement.name);
      if (found == nullptr) continue;
      std::vector<std::string>& extras = packages[found - packages.data()].extras;
      const size_t known = extras.size();
      for (const std::string& extra : requirement.extras) AddOnce(extras, extra);
      if (extras.size() > known) open.push_back(found);
    }
  }
}

std::vector<Requirement> Environment::RequirementsOf(const InstalledPackage& package) const {
  MarkerTarget target = ForMarkers();
  target.extras = package.extras;
  return RequirementsThatHold(package.info.ecosystem, package.dependencies, target);
}

const InstalledPackage* Environment::Find(Ecosystem ecosystem, std::string_view name) const {
  for (const InstalledPackage& package : packages) {
    if (package.info.name == name && package.info.ecosystem == ecosystem) return &package;
  }
  for (const InstalledPackage& package : packages) {
    if (package.info.ecosystem != ecosystem && SameProject(package.info.name, name))
      return &package;
  }
  return nullptr;
}

std::vector<const Declaration*> Environment::DeclarationsOf(Ecosystem ecosystem,
                                                            std::string_view name) const {
  const InstalledPackage* installed = Find(ecosystem, name);
  std::vector<const Declaration*> found;
  for (const Declaration& one : declarations) {
    const Requirement& requirement = one.requirement;
    if (requirement.ecosystem != ecosystem || requirement.name != name || one.only_beside) continue;
    const auto has_it = [&one](const ProjectPart& part) { return part.Has(one); };
    const bool may_be_in_use = one.is_default || installed == nullptr ||
                               one.Allows(installed->info) ||
                               std::ranges::any_of(lock_state.chosen, has_it);
    if (may_be_in_use && std::ranges::none_of(lock_state.ruled_out, has_it) &&
        requirement.HoldsFor(ForMarkers()) != false)
      found.push_back(&one);
  }
  return found;
}

const Requirement* Environment::ProjectRequirementAgainst(const ArtifactInfo& build) const {
  for (const Declaration* one : DeclarationsOf(build.ecosystem, build.name)) {
    if (!one->Allows(build)) return &one->requirement;
  }
  return nullptr;
}

bool Environment::Requires(const InstalledPackage& package, const InstalledPackage& other) const {
  std::vector<const InstalledPackage*> reached = {&package};
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const Requirement& requirement : RequirementsOf(*reached[next])) {
      const InstalledPackage* found = Find(requirement.ecosystem, requirement.name);
      if (found == &other) return true;
      if (found != nullptr && std::ranges::count(reached, found) == 0) reached.push_back(found);
    }
  }
  return false;
}

EnvironmentSummary SummaryOfEnvironment(const Environment& environment) {
  EnvironmentSummary summary{.prefix = environment.prefix,
                             .kind = environment.kind,
                             .imagined = environment.IsImagined(),
                             .free_threaded = environment.free_threaded,
                             .project = environment.project,
                             .is_uvs = environment.IsUvs(),
                             .is_elsewhere = environment.is_elsewhere,
                             .compiled_list = environment.compiled_list};
  for (const InstalledPackage& package : environment.packages) {
    summary.installed.push_back(package.info);
    if (!package.address.empty()) summary.channels[package.info.name] = package.address;
    if (package.is_direct) summary.direct.insert(package.info.name);
  }
  return summary;
}

const SourceFacts& Environment::SourceOf(Tree& tree, std::string_view path) {
  constexpr int kDeepest = 4;
  const auto [facts, first] = sources.try_emplace(std::string(TopOf(path)));
  if (first && !facts->first.empty()) ReadSources(tree, facts->first, kDeepest, facts->second);
  return facts->second;
}

bool Environment::IsUserSite(std::string_view site) const {
  return (Contains(site, "/.local/lib") || Contains(site, "/Roaming/Python/")) &&
         !IsUnder(site, prefix);
}

}  // namespace symdb
