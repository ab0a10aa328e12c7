#include "judge/environment/imagined.h"

namespace symdb {

ImaginedEnvironment::ImaginedEnvironment(Environment target, Index& index, LocalSystem& local)
    : index_(index), local_(local), files_{.environment = std::move(target)} {
  if (local.is_target()) files_.tree = Tree::Over(local.tree());
  environment().has_imagined_system = !local.is_target();
  for (const std::string& site : environment().sites) {
    if (!files_.tree.IsFolder(site)) files_.tree.Put(site, {Tree::Type::kFolder});
  }
}

// An index has no Python code, so the new package may open its own libraries.
InstalledPackage& ImaginedEnvironment::GrantUnreadCode() {
  InstalledPackage& package = environment().packages.back();
  for (const std::string& folder : package.folders)
    environment().sources[folder] = UnreadSource(folder);
  return package;
}

InstalledPackage& ImaginedEnvironment::Install(const Build& build) {
  Stage(index_, build, files_.tree, environment(), status_);
  return GrantUnreadCode();
}

InstalledPackage& ImaginedEnvironment::Install(const Artifact& artifact) {
  Stage(artifact, files_.tree, environment());
  return GrantUnreadCode();
}

InstalledPackage& ImaginedEnvironment::InstallWithoutFiles(const ArtifactInfo& info,
                                                           const ArtifactContents& record) {
  return Install(Artifact{info, record});
}

void ImaginedEnvironment::Complete(std::set<std::string> unseen, IfMissing if_missing) {
  environment().FollowExtras();
  unseen_.emplace(files_.tree, environment(), index_, local_, std::move(unseen));
  environment().host.default_folders.emplace_back(kPlaceholderFolder);
  files_.tree.PutSupplied(std::string(kPlaceholderFolder),
                          [this, if_missing](const std::string& name) {
                            return unseen_->PlaceholderFor(name, if_missing == IfMissing::kGoOn);
                          });
  environment().assumed = [this](const UnboundReference& reference) {
    return unseen_->MayDefine(reference);
  };
}

Status ImaginedEnvironment::status() const {
  return status_.ok() && unseen_ ? unseen_->status() : status_;
}

}  // namespace symdb
