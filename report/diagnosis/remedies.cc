#include "core/base/escape.h"
#include "core/base/path.h"
#include "report/diagnosis/advice.h"
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"

namespace symdb {
namespace {

// A visitor that gives the sentence of each kind of remedy.
struct RemedyWriter {
  const Finding& finding;

  std::string operator()(Advice advice) const { return AdviceSentence(advice, finding); }

  std::string operator()(const EditVariable& change) const {
    const bool preload = change.variable == EditVariable::Variable::kPreload;
    switch (change.edit) {
      case EditVariable::Edit::kRemove:
        if (preload) return Cat("Take ", change.entry, " out of LD_PRELOAD.");
        return Cat("Take ", change.entry.empty() ? "the empty entry" : change.entry,
                   " off LD_LIBRARY_PATH.");
      case EditVariable::Edit::kPrepend:
        if (preload) return Cat("Have ", FileName(change.entry), " loaded first.");
        return "Put the environment's folder first on the search path.";
      case EditVariable::Edit::kAppend:
        break;
    }
    if (!preload) return "Put its folder on the search path.";
    if (IsFromText(finding)) return "Import its package first, or load it when Python starts.";
    return "Load it when Python starts, while there is room.";
  }

  std::string operator()(const AddNeed& need) const {
    return Cat("Add ", need.library, " to the file's needs.");
  }

  std::string operator()(const InstallBuilds& install) const {
    std::vector<std::string> labels;
    labels.reserve(install.builds.size());
    for (const ArtifactPtr& build : install.builds) labels.push_back(Label(PackageRef::Of(*build)));
    if (install.same_version)
      labels[0] = Cat("another build of ", labels[0], " (", install.builds[0]->file_name, ')');
    return Cat("Install ", Join(labels, ", "),
               install.with_companions ? ", with what that requires." : ".");
  }

  std::string operator()(const SyncProject& sync) const {
    std::vector<std::string> labels;
    labels.reserve(sync.locked.size());
    for (const PackageRef& package : sync.locked) labels.push_back(Label(package));
    return Cat("Sync the environment with the project's lock, which has ", Join(labels, " and "),
               '.');
  }

  std::string operator()(const Reinstall& reinstall) const {
    const std::string start = "Reinstall " + Label(reinstall.package);
    if (!reinstall.rival) return start + '.';
    return Cat(start, "; if you do not need ", reinstall.rival->name, ", remove it first.");
  }

  std::string operator()(const TryVersion& version) const {
    const ArtifactInfo& build = *version.build;
    if (!version.package)
      return Cat("Look for a build that matches conda's ", build.name, ' ', build.version, '.');
    const std::string start = "Try " + Label(*version.package);
    if (version.package->ecosystem == build.ecosystem) return start + '.';
    return Cat(start, " (going by conda's ", build.name, " of that version).");
  }

  std::string operator()(const InstallWithin& within) const {
    return Cat("Install ", within.package.name,
               !within.versions.empty() && IsDigit(within.versions[0]) ? " " : "", within.versions,
               '.');
  }

  std::string operator()(const InstallSystemPackages& install) const {
    if (install.installer == Installer::kPip)
      return Cat(
          "Install ", Join(install.packages, ", "), ". Unless the package looks there by itself, ",
          finding.system.os == Os::kWindows ? "give the wheel's bin folder to os.add_dll_directory."
                                            : "put the wheel's lib folder on LD_LIBRARY_PATH.");
    return Cat("Install ", Join(install.packages, ", "), " with ", Name(install.installer),
               install.checked ? "." : " (these names were not checked).");
  }

  std::string operator()(const UseLighterPackage& use) const {
    return Cat("If it need not show windows, remove ", use.installed, " and install ", use.lighter,
               '.');
  }

  std::string operator()(const UseCondaPackage& use) const {
    return Cat("Replace the wheel of ", use.name, " with conda's package, if the channel has one.");
  }

  std::string operator()(const RemakeVenv& /*venv*/) const {
    return "Make the venv again, and install its packages.";
  }

  std::string operator()(const LoadListedCopy& copy) const {
    return Cat("The text shows ", Label(copy.package),
               ", which should have it: have that copy loaded.");
  }

  std::string operator()(const ImportFirst& order) const {
    if (!order.before.empty()) return Cat("Import ", order.package, " before ", order.before, '.');
    return Cat("Import ", order.package, " first. If you do, the installed ", order.package,
               " is a build without ", MissingPhrase(finding), '.');
  }

  std::string operator()(const InstallDriverFor& driver) const {
    return Cat("Install the NVIDIA driver, which has ", driver.library,
               ", or use a build for the CPU.");
  }

  std::string operator()(const Require& require) const {
    switch (require.kind) {
      case Require::Kind::kAnyVersion:
        return Cat("Require ", require.package, "; `symdb compat` shows which versions.");
      case Require::Kind::kRange:
        return Cat("Require `", require.range, "`.");
      case Require::Kind::kSomeBuilds:
        return "Narrow the requirement to the builds that work; `symdb compat` lists them.";
      case Require::Kind::kNoneWorks:
        break;
    }
    return Cat("Build it again against an allowed version, or require the ", require.package,
               " that it was built for.");
  }
};

std::string ModelSentence(const Fix& fix, const InstallBuilds* install) {
  if (fix.verified)
    return "Checked against the binaries, not run: it then loads, and nothing else breaks.";
  if (fix.leaves) return Cat("This cures only this problem: ", RejectionPhrase(*fix.leaves), '.');
  if (install == nullptr) return "";
  if (!install->with_companions) return "Checked against the binaries, not run: it then loads.";
  std::vector<std::string> labels;
  labels.reserve(install->companions.size());
  for (const PackageRef& companion : install->companions) labels.push_back(Label(companion));
  return Cat(install->loads_without_companions ? "By itself it loads in symdb's model."
                                               : "It has what is missing.",
             " Not tested: what the installer changes with it",
             labels.empty() ? "." : Cat(" (", Join(labels, ", "), ")."));
}

// As cmd.exe has them.
std::vector<Step> WindowsSteps(std::span<const Step> steps) {
  std::vector<Step> own;
  for (const Step& step : steps) {
    if (step[0] == "unset") {
      for (size_t i = 1; i < step.size(); ++i) own.push_back({"set", step[i] + '='});
    } else if (step[0] == "export" && step.size() == 2) {
      own.push_back({"set", step[1]});
    } else if (step[0] == "mv" && step.size() == 3) {
      own.push_back({"move", SystemPath(step[1]), SystemPath(step[2])});
    } else {
      own.push_back(step);
      own.back()[0] = SystemPath(step[0]);
    }
  }
  return own;
}

}  // namespace

std::string ShellCommand(std::span<const Step> steps, Os os) {
  std::vector<std::string> lines;
  for (Step step :
       os == Os::kWindows ? WindowsSteps(steps) : std::vector(steps.begin(), steps.end())) {
    for (std::string& word : step) {
      const std::optional<std::string> quoted =
          os == Os::kWindows ? WindowsShellWord(word) : ShellWord(word);
      if (!quoted) return "";
      word = *quoted;
    }
    lines.push_back(Join(step, " "));
  }
  return Join(lines, " && ");
}

std::string ShownCommand(std::span<const Step> steps, Os os) {
  const std::string command = ShellCommand(steps, os);
  return command.empty() && !steps.empty()
             ? "(cmd.exe cannot quote this command's % or $; --json has it)"
             : command;
}

std::string CommandOf(const Fix& fix) { return ShellCommand(fix.steps, fix.os); }

std::string PersistOf(const Fix& fix) {
  return fix.lasting_steps.empty() ? Join(fix.lasting_lines, "\n")
                                   : ShellCommand(fix.lasting_steps, fix.os);
}

std::string TestedSentence(const Fix& fix) {
  const auto* install = std::get_if<InstallBuilds>(&fix.remedy);
  std::string text = ModelSentence(fix, install);
  if (install != nullptr && install->other_python)
    text +=
        " This goes by its build for another Python; the one for yours may differ, or be missing.";
  if (install != nullptr && install->other_source)
    text +=
        " This goes by a build from another source; the one in yours may differ, or be missing.";
  if (fix.resolves)
    text += *fix.resolves ? " It resolves in the installer's dry run."
                          : " But the installer's dry run finds no solution: your index may lack "
                            "this build, or what it requires.";
  return std::string(Trim(text));
}

std::string SummaryOf(const Fix& fix, const Finding& finding) {
  return Cat(std::visit(RemedyWriter{finding}, fix.remedy),
             fix.lacks_login ? " Add your password or token to the command's address." : "");
}

}  // namespace symdb
