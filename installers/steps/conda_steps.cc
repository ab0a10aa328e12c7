// What conda and mamba have to be told to install just the builds that were tested.
//
// conda solves in spite of --no-deps, and mamba looks for what a package requires. None of them
// does for a package that is given by its address. An address lacks the channel's password, so such
// a package is first downloaded by its name.
#include <algorithm>

#include "core/base/path.h"
#include "installers/steps/tools.h"

namespace symdb {
namespace {

// Empty if it does not follow from the channel.
std::string AddressOfCondaBuild(const PinnedBuild& pin) {
  const ArtifactInfo& build = pin.info;
  if (build.build.empty() || build.file_name.empty() || !Contains(pin.source.address, "://"))
    return "";
  return JoinPath(pin.source.address, Cat(build.subdir, '/', build.file_name));
}

}  // namespace

Steps CondaSteps(const Installation& installation) {
  const std::string tool(Name(installation.tool));
  Step install = {tool, "install"};
  if (!installation.prefix.empty()) AddWords(install, {"-p", installation.prefix});
  if (!installation.solves) install.emplace_back("--no-deps");
  if (installation.again) install.emplace_back("--force-reinstall");
  std::vector<std::string> addresses;
  std::ranges::transform(installation.builds, std::back_inserter(addresses), AddressOfCondaBuild);
  const bool needs_login = std::ranges::any_of(
      installation.builds, [](const PinnedBuild& pin) { return pin.source.needs_login; });
  const bool is_conda = installation.tool == Installation::Tool::kConda;
  if (!installation.breaks_requirements || std::ranges::count(addresses, "") > 0 ||
      (needs_login && !is_conda)) {
    if (installation.breaks_requirements && is_conda) return {};
    for (const PackageSource& source : SourcesToName(installation))
      AddWords(install, {"-c", source.name.empty() ? source.address : source.name});
    AddWords(install, PinWords(installation));
    return {install};
  }
  const std::string folder = JoinPath(installation.prefix, "pkgs");
  for (const std::string& address : addresses)
    install.push_back(needs_login ? JoinPath(folder, BaseName(address)) : address);
  if (!needs_login) return {install};
  Step download = {"env",    "CONDA_PKGS_DIRS=" + folder, tool,       "create", "-y", "-n",
                   "unused", "--download-only",           "--no-deps"};
  AddWords(download, PinWords(installation));
  return {download, install};
}

}  // namespace symdb
