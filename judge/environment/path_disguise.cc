#include "judge/environment/path_disguise.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/packaging/package_file_name.h"

namespace symdb {
namespace {

constexpr std::string_view kCommonNames =
    " . .. bin build compat conda cuda default dist-packages env envs etc home lib lib32 lib64 "
    "local opt root "
    "site-packages src stubs tmp usr var venv .local .pixi .venv aarch64-linux-gnu "
    "x86_64-linux-gnu "
    "@executable_path @loader_path @rpath Applications Cellar CUDA_PATH DLLs Frameworks homebrew "
    "Lib "
    "Library python.exe Scripts System System32 Users Windows X11 "
    "$ORIGIN ${ORIGIN} $LIB ${LIB} $PLATFORM ${PLATFORM} "
    "__init__.py environment.yaml environment.yml pixi.toml pyproject.toml requirements.in "
    "requirements.txt ";

bool IsNameOfPython(std::string_view name) {
  return ConsumePrefix(name, "python") &&
         name.find_first_not_of("0123456789.t") == std::string_view::npos;
}

}  // namespace

PathDisguise::PathDisguise(const Tree& tree, const Environment& environment)
    : roots_(environment.sites) {
  roots_.push_back(environment.prefix);
  roots_.insert(roots_.end(), environment.host.default_folders.begin(),
                environment.host.default_folders.end());
  std::erase_if(roots_, [](const std::string& root) { return root.size() < 2; });
  const auto add = [this](std::string_view path) {
    size_t start = 0;
    for (const std::string& root : roots_) {
      if (IsUnder(path, root)) start = std::max(start, root.size());
    }
    // PYTHONPATH may name a folder above the environment.
    const auto leads_to_root = [path](const std::string& root) { return IsUnder(root, path); };
    if (start == 0 || std::ranges::any_of(roots_, leads_to_root)) return;
    for (const std::string_view name : Split(path.substr(start), '/'))
      software_names_.emplace(name);
  };
  for (const auto& [path, node] : tree.nodes()) {
    // A site may be the user's own project, by PYTHONPATH or an editable installation.
    const std::string_view site = environment.SiteOf(path);
    const bool is_of_user =
        !site.empty() && !site.ends_with("-packages") && !site.ends_with("/lib-dynload");
    if (node.type != Tree::Type::kMissing && !is_of_user) add(path);
  }
  for (const InstalledPackage& package : environment.packages) {
    for (const RecordedFile& file : package.libraries) add(file.path);
    for (const std::string& folder : package.folders) add(folder);
  }
  for (const std::string& folder : environment.host.subfolders) {
    for (const std::string_view name : Split(folder, '/')) software_names_.emplace(name);
  }
}

bool PathDisguise::IsOfSoftware(std::string_view path) const {
  return std::ranges::any_of(roots_,
                             [path](const std::string& root) { return IsUnder(path, root); });
}

bool PathDisguise::MayBeShown(std::string_view name) const {
  const bool is_common = !Contains(name, " ") && Contains(kCommonNames, Cat(' ', name, ' '));
  return name.empty() || is_common || IsNameOfPython(name) || NamedLikeSharedLibrary(name) ||
         software_names_.contains(name);
}

std::string PathDisguise::Of(std::string_view paths) {
  // A report's paths start at "/" on every system, so a drive becomes a folder there.
  const std::string_view volume = VolumeOf(paths);
  if (volume.ends_with(':')) return Of(Cat('/', volume[0], paths.substr(volume.size())));
  if (!volume.empty()) paths.remove_prefix(1);
  std::string out;
  while (true) {
    const std::string_view name =
        ConsumeWhile(paths, [](char c) { return c != '/' && c != ':' && c != '\\'; });
    out += MayBeShown(name)
               ? name
               : disguises_.try_emplace(std::string(name), Cat("dir", disguises_.size() + 1))
                     .first->second;
    if (paths.empty()) return out;
    out += paths[0];
    paths.remove_prefix(1);
  }
}

}  // namespace symdb
