#include "judge/environment/ownership.h"

#include "core/base/path.h"

namespace symdb {

Ownership::Ownership(Tree& tree, const Environment& environment)
    : tree_(tree), environment_(environment) {
  for (const InstalledPackage& package : environment.packages) {
    for (const RecordedFile& file : package.libraries) {
      // A package that has only a link to a file does not own the file.
      claims_[JoinPath(tree.RealPath(std::string(DirName(file.path))), BaseName(file.path))]
          .push_back({&package, &file});
    }
  }
}

std::span<const Ownership::Claim> Ownership::Claims(const std::string& path) const {
  auto found = claims_.find(tree_.RealPath(path));
  if (found == claims_.end())
    found = claims_.find(NormalPath(path));  // Installers may link into a cache.
  return found == claims_.end() ? std::span<const Claim>() : found->second;
}

std::span<const Ownership::Claim> Ownership::ClaimsOfName(const std::string& path) const {
  const auto found =
      claims_.find(JoinPath(tree_.RealPath(std::string(DirName(path))), BaseName(path)));
  return found == claims_.end() ? std::span<const Claim>() : found->second;
}

const InstalledPackage* Ownership::Owner(const std::string& path) const {
  const std::span<const Claim> claims = Claims(path);
  return claims.empty() ? nullptr : claims.front().package;
}

const InstalledPackage* Ownership::EnclosingPackage(const std::string& path) const {
  if (const InstalledPackage* owner = Owner(path)) return owner;
  const std::string top(environment_.TopOf(NormalPath(path)));
  for (const InstalledPackage& package : environment_.packages) {
    if (package.folders.contains(top)) return &package;
  }
  return nullptr;
}

FileRef Ownership::Refer(const std::string& path) const {
  const InstalledPackage* owner = Owner(path);
  return {path, owner != nullptr ? std::optional(owner->Ref()) : std::nullopt};
}

bool Ownership::InEnvironment(const std::string& path) const {
  const std::string real = tree_.RealPath(path);
  return Owner(path) != nullptr || !environment_.SiteOf(real).empty() ||
         (environment_.kind != EnvironmentKind::kSystem && IsUnder(real, environment_.prefix));
}

}  // namespace symdb
