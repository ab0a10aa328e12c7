#include "diagnose/install_command.h"

#include <algorithm>

#include <optional>
#include <utility>
#include "core/path.h"
#include "core/url.h"

namespace symdb {
namespace {

bool IsPlain(std::string_view text) {
  return !text.starts_with('-') && std::ranges::all_of(text, [](char c) {
    return IsWordChar(c) || Contains("-.+!", {&c, 1});
  });
}

// The flags that make the installer replace a package where it is. Empty if that is the system's
// own place.
std::optional<std::vector<std::string>> PlaceFlags(const Environment& environment,
                                                   const InstalledPackage* installed) {
  const std::string site = installed != nullptr ? installed->site : "";
  const auto position = std::ranges::find(environment.sites, site) - environment.sites.begin();
  if (std::cmp_less(position, environment.python_path_sites) && !site.empty())
    return std::vector<std::string>{"--upgrade", "--target", site};
  const bool of_user = Contains(site, "/.local/lib") && !IsUnder(site, environment.prefix);
  std::vector<std::string> flags;
  if (of_user) flags.emplace_back("--user");
  if (!environment.externally_managed) return flags;
  if (!of_user && !IsUnder(site, "/usr/local")) return std::nullopt;
  flags.emplace_back("--break-system-packages");  // As whoever put it there had to.
  return flags;
}

}  // namespace

std::vector<std::string> InstallCommand(const Environment& environment,
                                        std::span<const ArtifactInfo> builds) {
  const bool conda = builds[0].ecosystem == Ecosystem::kConda;
  std::vector<std::string> words;
  const auto add = [&words](std::initializer_list<std::string> more) {
    words.insert(words.end(), more);
  };
  const auto place =
      conda ? std::vector<std::string>()
            : PlaceFlags(environment, environment.Find(Ecosystem::kWheel, builds[0].name));
  if (!place) return {};
  const bool uv = std::ranges::count(*place, "--user") == 0 &&
                  std::ranges::count(environment.packages, "uv", &InstalledPackage::installer) > 0;
  if (conda) {
    add({environment.conda_tool, "install"});
    if (!environment.prefix.empty()) add({"-p", environment.prefix});
  } else if (uv) {
    add({"uv", "pip", "install", "--python", environment.python});
  } else {
    add({environment.python, "-m", "pip", "install"});
  }
  words.insert(words.end(), place->begin(), place->end());
  // The solver must not bring in what the model has not seen.
  if (!environment.prefix.empty()) add({"--no-deps"});

  std::set<std::string> sources;
  std::vector<std::string> specs;
  bool again = false;
  for (const ArtifactInfo& build : builds) {
    if (!IsPlain(build.name) || !IsPlain(build.version) || !IsPlain(build.build)) return {};
    const InstalledPackage* installed = environment.Find(build.ecosystem, build.name);
    again = again || (installed != nullptr && installed->info.version == build.version &&
                      (!conda || installed->info.build == build.build));
    specs.push_back(
        conda ? Cat(build.name, '=', build.version, build.build.empty() ? "" : "=", build.build)
              : Cat(build.name, "==", build.version));
    std::string_view source = build.source;
    if (source.empty() && conda && installed != nullptr) source = installed->info.source;
    if (source.empty() || source.starts_with('-') || source.starts_with('<') ||
        !sources.emplace(source).second)
      continue;
    const bool links = ConsumePrefix(source, kFindLinksMark);
    add({conda                 ? "-c"
         : links               ? "--find-links"
         : sources.size() == 1 ? "--index-url"
                               : "--extra-index-url",
         std::string(source)});
  }
  if (again) add({"--force-reinstall"});
  words.insert(words.end(), specs.begin(), specs.end());
  return words;
}

}  // namespace symdb
