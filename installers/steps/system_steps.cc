// The steps of the fixes that change the system or a file, and not a package.
#include <algorithm>
#include "installers/steps/tools.h"

namespace symdb {
namespace {

// An image is built as root, by nobody who could answer a question, and has no lists of packages.
Steps StepsToInstallIn(Installer installer, bool is_image) {
  const std::string name(Name(installer));
  if (installer == Installer::kApk)
    return {is_image ? Step{name, "add", "--no-cache"} : Step{name, "add"}};
  if (installer != Installer::kApt && installer != Installer::kDnf) return {Step{name, "install"}};
  if (!is_image) return {{"sudo", name, "install"}};
  if (installer == Installer::kDnf) return {{name, "install", "-y"}};
  return {Step{"apt-get", "update"}, Step{"apt-get", "install", "-y", "--no-install-recommends"}};
}

Steps SystemInstallSteps(const InstallSystemPackages& install, const System& system) {
  Steps steps = StepsToInstallIn(install.installer, system.is_image);
  for (const std::string& package : install.packages) {
    if (!IsPlainWord(package, "@:()")) return {};
    steps.back().push_back(package);
  }
  return steps;
}

Steps RemakingSteps(const RemakeVenv& venv, const std::optional<Project>& project) {
  Steps steps = {{"mv", venv.prefix, venv.prefix + ".old"}};
  if (project && project->HasTool()) {
    steps.push_back(SyncSteps({.project = project})[0]);
    return steps;
  }
  steps.push_back({venv.python, "-m", "venv", venv.prefix});
  Step install = {venv.prefix + "/bin/python", "-m", "pip", "install"};
  const auto is_plain = [](const std::string& name) { return IsPlainWord(name); };
  if (project) {
    AddWords(install, {"-r", project->file});
  } else {
    std::ranges::copy_if(venv.packages, std::back_inserter(install), is_plain);
  }
  if (project || !venv.packages.empty()) steps.push_back(install);
  return steps;
}

Steps AdviceSteps(Advice advice, const Finding& finding) {
  const std::string& path = finding.provider.path;
  if (advice == Advice::kInspectFile)
    return {Step{"file", "-L", "--", path.empty() ? finding.library : path}};
  if (advice == Advice::kCompileWheelHere && IsPlainWord(finding.consumer_package->name)) {
    const std::string& name = finding.consumer_package->name;
    return {Step{"python", "-m", "pip", "install", "--force-reinstall", "--no-deps",
                 "--no-cache-dir", "--no-build-isolation", "--no-binary", name, name}};
  }
  if (advice == Advice::kSignAgain && path.starts_with('/'))
    return {Step{"codesign", "--force", "--sign", "-", path}};
  if (finding.setting != Setting::kEnvironment) return {};
  if (advice == Advice::kClearExecutableStack) return {Step{"patchelf", "--clear-execstack", path}};
  if (advice == Advice::kUnsetPythonHome) return {Step{"unset", "PYTHONHOME"}};
  if (advice == Advice::kMakeReadable) return {Step{"chmod", "-R", "a+rX", path}};
  if (advice == Advice::kMoveFileAside) return {Step{"mv", path, path + ".unowned"}};
  return {};
}

}  // namespace

Steps StepsForSystem(Steps steps, const Finding& finding) {
  const Os os = finding.system.os;
  for (Step& step : steps) {
    const std::string& program = step[0];
    // Those take paths as this machine has them.
    const bool takes_path =
        program == "mv" || program == "chmod" || program == "sed" || program == "patchelf";
    const bool is_unix = takes_path || program == "file" || program == "env" ||
                         program == "export" || program == "unset";
    if ((os == Os::kMacos && takes_path) || (os == Os::kWindows && is_unix)) return {};
  }
  return steps;
}

Steps SystemSteps(const Fix& fix, const Finding& finding) {
  if (const auto* advice = std::get_if<Advice>(&fix.remedy)) return AdviceSteps(*advice, finding);
  if (const auto* system = std::get_if<InstallSystemPackages>(&fix.remedy))
    return SystemInstallSteps(*system, finding.system);
  if (const auto* venv = std::get_if<RemakeVenv>(&fix.remedy))
    return RemakingSteps(*venv, fix.project);
  if (const auto* need = std::get_if<AddNeed>(&fix.remedy))
    return {Step{"patchelf", "--add-needed", need->library, finding.consumer.path}};
  const auto* edit = std::get_if<EditVariable>(&fix.remedy);
  if (edit == nullptr || !fix.variable_value) return {};
  const std::string variable(Name(edit->variable));
  if (fix.variable_value->empty()) return {Step{"unset", variable}};
  return {Step{"export", Cat(variable, '=', *fix.variable_value)}};
}

}  // namespace symdb
