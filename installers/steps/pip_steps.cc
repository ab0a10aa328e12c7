// What pip and `uv pip` have to be told to install just the builds that were tested.
#include <algorithm>

#include "core/base/path.h"
#include "core/packaging/install_target.h"
#include "installers/steps/tools.h"

namespace symdb {
namespace {

bool IsByUv(const Installation& installation) {
  return installation.tool == Installation::Tool::kUv;
}

// pip's --index-url replaces the user's index, which the companions may need. uv asks the user's
// own first, unless the flag is --index.
Step IndexWords(const Installation& installation) {
  const std::vector<PackageSource> sources = SourcesToName(installation);
  const bool needs_default =
      (installation.solves && !installation.prefix.empty()) || !installation.file_sources.empty() ||
      std::ranges::any_of(installation.builds,
                          [](const PinnedBuild& pin) { return pin.source.is_configured; });
  bool is_replaced = false;
  Step words;
  for (const PackageSource& source : sources) {
    std::string flag = IsByUv(installation) ? "--index" : "--extra-index-url";
    if (source.is_links) {
      flag = "--find-links";
    } else if (!is_replaced &&
               (source.replaces_default || (!needs_default && !IsByUv(installation)))) {
      flag = IsByUv(installation) ? "--default-index" : "--index-url";
      is_replaced = true;
    }
    AddWords(words, {flag, source.address});
  }
  return words;
}

Step PipInstallWords(const Installation& installation) {
  Step words = PipStep(installation, "install");
  if (!installation.target.empty()) AddWords(words, {"--upgrade", "--target", installation.target});
  if (installation.for_user) words.emplace_back("--user");
  // Whoever put the package there had to say this too.
  if (installation.externally_managed) words.emplace_back("--break-system-packages");
  // The solver must not bring in what the model has not seen.
  if (!installation.solves) words.emplace_back("--no-deps");
  return words;
}

// Empty unless it is in a folder of links.
std::string AddressOfWheel(const PinnedBuild& pin) {
  const std::string& folder = pin.source.address;
  if (!pin.source.is_links || !folder.starts_with("file:") || folder.ends_with(".html")) return "";
  return JoinPath(folder, pin.info.file_name);
}

// Where the installer would take another wheel of the same version, uv is told of an older glibc,
// and pip first downloads by the tag.
Steps StepsByTag(Installation installation, const PinnedBuild& pin) {
  const std::vector<std::string_view> tag = Split(pin.tag, '-');
  const std::string requirement = ExactRequirement(pin, /*with_build=*/true);
  Steps steps;
  Step install = PipInstallWords(installation);
  if (installation.again) install.emplace_back("--force-reinstall");
  std::string place = AddressOfWheel(pin);
  if (place.empty() && IsByUv(installation)) {
    if (!Contains(pin.tag, "linux")) return {};
    const uint64_t glibc = std::max<uint64_t>(GlibcOfTag(pin.tag), 17);
    if (glibc != 17 && glibc != 28 && glibc < 31) return {};
    AddWords(install, {"--python-platform", Cat(tag[2].ends_with("aarch64") ? "aarch64" : "x86_64",
                                                "-manylinux_2_", glibc)});
    place = requirement;
  } else if (place.empty()) {
    Step& download = steps.emplace_back(PipStep(installation, "download"));
    AddWords(download, {"--no-deps", "--only-binary", ":all:", "--abi", std::string(tag[1]),
                        "--platform", std::string(tag[2])});
    AddWords(download, IndexWords(installation));
    download.push_back(requirement);
    place = "./" + pin.info.file_name;
  }
  AddWords(install, IndexWords(installation));
  std::erase_if(installation.builds,
                [&pin](const PinnedBuild& one) { return one.info.name == pin.info.name; });
  install.push_back(place);
  AddWords(install, PinWords(installation));
  steps.push_back(install);
  return steps;
}

}  // namespace

Step PipStep(const Installation& installation, const std::string& action) {
  if (IsByUv(installation)) return {"uv", "pip", action, "--python", installation.python};
  if (!installation.has_pip) return {"pip", "--python", installation.python, action};
  return {installation.python, "-m", "pip", action};
}

Steps PipSteps(const Installation& installation) {
  for (const PinnedBuild& pin : installation.builds) {
    if (!pin.tag.empty()) return StepsByTag(installation, pin);
  }
  Step step = PipInstallWords(installation);
  AddWords(step, IndexWords(installation));
  if (installation.again) step.emplace_back("--force-reinstall");
  AddWords(step, PinWords(installation));
  return {step};
}

}  // namespace symdb
