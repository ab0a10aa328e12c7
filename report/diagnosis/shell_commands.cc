// A user pastes these into a shell, and packages have supplied some of their words. So each word is
// quoted, and there is no command at all for a name that an installer could take for an option.
#include <algorithm>
#include <set>

#include "core/base/escape.h"
#include "core/packaging/url.h"
#include "report/diagnosis/wording.h"

namespace symdb {
namespace {

using ShellWords = std::vector<std::string>;

void Add(ShellWords& words, std::initializer_list<std::string> more) {
  words.insert(words.end(), more);
}

bool IsPlain(std::string_view text, std::string_view also = "") {
  return !text.starts_with('-') && std::ranges::all_of(text, [also](char c) {
    return IsWordChar(c) || Contains("-.+!", {&c, 1}) || Contains(also, {&c, 1});
  });
}

ShellWords InstallerWords(const Installation& installation) {
  if (installation.tool == Installation::Tool::kPip)
    return {installation.python, "-m", "pip", "install"};
  if (installation.tool == Installation::Tool::kUv)
    return {"uv", "pip", "install", "--python", installation.python};
  ShellWords words = {std::string(Name(installation.tool)), "install"};
  if (!installation.prefix.empty()) Add(words, {"-p", installation.prefix});
  return words;
}

void AddSources(std::span<const ArtifactInfo> builds, ShellWords& words) {
  std::set<std::string_view> seen;
  for (const ArtifactInfo& build : builds) {
    std::string_view source = build.source;
    if (source.empty() || source.starts_with('-') || source.starts_with('<') ||
        !seen.insert(source).second)
      continue;
    std::string flag = seen.size() == 1 ? "--index-url" : "--extra-index-url";
    if (ConsumePrefix(source, kFindLinksMark)) flag = "--find-links";
    if (build.ecosystem == Ecosystem::kConda) flag = "-c";
    Add(words, {flag, std::string(source)});
  }
}

std::string Pin(const ArtifactInfo& build) {
  if (build.ecosystem == Ecosystem::kWheel) return Cat(build.name, "==", build.version);
  return Cat(build.name, '=', build.version, build.build.empty() ? "" : "=", build.build);
}

ShellWords InstallWords(const Installation& installation) {
  ShellWords words = InstallerWords(installation);
  if (!installation.target.empty()) Add(words, {"--upgrade", "--target", installation.target});
  if (installation.for_user) Add(words, {"--user"});
  // Whoever put the package there had to say this too.
  if (installation.externally_managed) Add(words, {"--break-system-packages"});
  if (!installation.requirements.empty()) {
    AddSources(installation.builds, words);
    for (const std::string& requirement : installation.requirements) {
      if (!IsPlain(requirement, "<>=~*,| ")) return {};
      words.push_back(requirement);
    }
    return words;
  }
  // The solver must not bring in what the model has not seen.
  if (!installation.prefix.empty()) Add(words, {"--no-deps"});
  AddSources(installation.builds, words);
  if (installation.again) Add(words, {"--force-reinstall"});
  for (const ArtifactInfo& build : installation.builds) {
    if (!IsPlain(build.name) || !IsPlain(build.version) || !IsPlain(build.build)) return {};
    words.push_back(Pin(build));
  }
  return words;
}

ShellWords SystemInstallWords(const InstallSystemPackages& install) {
  ShellWords words = {std::string(Name(install.installer)),
                      install.installer == Installer::kApk ? "add" : "install"};
  if (install.installer == Installer::kApt || install.installer == Installer::kDnf)
    words.insert(words.begin(), "sudo");
  for (const std::string& package : install.packages) {
    if (!IsPlain(package, "@")) return {};
    words.push_back(package);
  }
  return words;
}

ShellWords AdviceWords(Advice advice, const Finding& finding) {
  const std::string& path = finding.provider.path;
  if (advice == Advice::kInspectFile)
    return {"file", "-L", "--", path.empty() ? finding.library : path};
  if (finding.setting != Setting::kEnvironment) return {};
  if (advice == Advice::kClearExecutableStack) return {"patchelf", "--clear-execstack", path};
  if (advice == Advice::kMoveFileAside) return {"mv", path, path + ".unowned"};
  return {};
}

ShellWords WordsOfFix(const Fix& fix, const Finding& finding) {
  if (fix.installation) return InstallWords(*fix.installation);
  if (const auto* advice = std::get_if<Advice>(&fix.remedy)) return AdviceWords(*advice, finding);
  if (const auto* system = std::get_if<InstallSystemPackages>(&fix.remedy))
    return SystemInstallWords(*system);
  if (const auto* need = std::get_if<AddNeed>(&fix.remedy))
    return {"patchelf", "--add-needed", need->library, finding.consumer.path};
  const auto* edit = std::get_if<EditVariable>(&fix.remedy);
  if (edit == nullptr || !fix.variable_value) return {};
  const std::string variable(Name(edit->variable));
  if (fix.variable_value->empty()) return {"unset", variable};
  return {"export", Cat(variable, '=', *fix.variable_value)};
}

}  // namespace

std::string CommandOf(const Fix& fix, const Finding& finding) {
  ShellWords words = WordsOfFix(fix, finding);
  for (std::string& word : words) word = ShellWord(word);
  return Join(words, " ");
}

}  // namespace symdb
