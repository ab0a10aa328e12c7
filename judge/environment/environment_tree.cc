#include "judge/environment/environment_tree.h"

#include "core/base/path.h"
#include "core/os/paths.h"
#include "judge/environment/saved.h"
#include "judge/image/image.h"

namespace symdb {
namespace {

// A path that leads into `root` on this machine is taken for the one within it.
std::string Within(const std::string& root, const std::string& path) {
  if (root.empty() || path.empty()) return path;
  const std::string top = AbsolutePath(root);
  const std::string whole = AbsolutePath(path);
  return top != "/" && IsUnder(whole, top) ? whole.substr(top.size()) : path;
}

void MarkAsElsewhere(Environment& environment) {
  environment.is_elsewhere = true;
  for (InstalledPackage& package : environment.packages) package.address.clear();
}

}  // namespace

std::string EnvironmentTree::Resolve(const std::string& path) const {
  return Absolute(environment.host, Within(root, path));
}

StatusOr<EnvironmentTree> OpenEnvironment(const std::string& name, const std::string& root,
                                          const Variables& variables) {
  EnvironmentTree opened{.tree = Tree::OnDisk(root), .root = root};
  if (!root.empty() && opened.tree.List("/").empty())
    return Invalid("--root ", root, " is no folder with files in it");
  if (root.empty() && IsSavedEnvironment(name)) {
    opened.tree = Tree();
    RETURN_IF_ERROR(LoadEnvironment(name, opened.tree, opened.environment));
    opened.environment.is_elsewhere = true;
    return opened;
  }
  ASSIGN_OR_RETURN(opened.environment,
                   ReadEnvironment(opened.tree, Within(root, name),
                                   root.empty() ? variables : Variables{{{"PWD", "/"}}}));
  if (!root.empty() || opened.environment.is_elsewhere) MarkAsElsewhere(opened.environment);
  return opened;
}

StatusOr<EnvironmentTree> OpenEnvironmentInImage(const std::string& name,
                                                 const std::string& image) {
  ASSIGN_OR_RETURN(ContainerImage read, ReadImage(image, std::nullopt));
  EnvironmentTree opened{.tree = std::move(read.tree)};
  StatusOr<Environment> environment = ReadEnvironment(opened.tree, name, read.variables);
  RETURN_IF_ERROR(InContext("in the image " + image, environment.status()));
  opened.environment = *std::move(environment);
  opened.environment.is_in_image = true;
  MarkAsElsewhere(opened.environment);
  return opened;
}

}  // namespace symdb
