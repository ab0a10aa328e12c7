// The commands of the fixes that change the system or a file, and not a package.
#include "report/diagnosis/shell_words.h"
#include "report/diagnosis/wording.h"

namespace symdb {
namespace {

ShellWords SystemInstallWords(const InstallSystemPackages& install) {
  ShellWords words = {std::string(Name(install.installer)),
                      install.installer == Installer::kApk ? "add" : "install"};
  if (install.installer == Installer::kApt || install.installer == Installer::kDnf)
    words.insert(words.begin(), "sudo");
  for (const std::string& package : install.packages) {
    if (!IsPlainWord(package, "@")) return {};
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
  return fix.installation ? InstallCommand(fix) : ShellLine(WordsOfFix(fix, finding));
}

}  // namespace symdb
