#include "judge/environment/deployment.h"

#include "judge/environment/locate.h"
#include "judge/image/image.h"

namespace symdb {
namespace {

StatusOr<Deployment> DeploymentOf(Tree files, const Variables& variables, std::string_view name) {
  Deployment deployment{.tree = std::move(files)};
  Tree& tree = deployment.tree;
  const SystemModel& system = ModelOf(Os::kLinux);
  Environment own;
  const StatusOr<std::string> place = Locate(tree, "", variables);
  if (place.ok() && system.FindInterpreter(tree, *place, own).ok()) deployment.python = own.version;
  deployment.host = system.ReadHost(tree, own.python, variables);
  deployment.installer = system.InstallerOfSystem(tree);
  if (deployment.host.linker.empty() ||
      (deployment.host.libc == Libc::kGlibc && deployment.host.glibc_minor == 0))
    return Invalid(name, " has no glibc or musl for x86_64 or aarch64, so no package loads in it");
  return deployment;
}

}  // namespace

StatusOr<Deployment> DeploymentInFolder(const std::string& folder) {
  Tree tree = Tree::OnDisk(folder);
  if (folder.empty() || tree.List("/").empty())
    return Invalid("--root ", folder, " is no folder with files in it");
  return DeploymentOf(std::move(tree), Variables{{{"PWD", "/"}}}, folder);
}

StatusOr<Deployment> DeploymentInImage(const std::string& path, std::optional<Arch> arch) {
  ASSIGN_OR_RETURN(ContainerImage image, ReadImage(path, arch));
  ASSIGN_OR_RETURN(Deployment deployment,
                   DeploymentOf(std::move(image.tree), image.variables, path));
  deployment.is_image = true;
  return deployment;
}

}  // namespace symdb
