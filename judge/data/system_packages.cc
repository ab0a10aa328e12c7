#include "judge/data/system_packages.h"

#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/base/text.h"

namespace symdb {
namespace {

constexpr std::string_view kSystemPackages =
#include "system_packages.txt.inc"
    ;

// With its mark, if it has one. Empty if there is none.
std::string_view PackageFor(std::string_view library, Installer installer) {
  for (const char* cellar : {"/usr/local/opt/", "/opt/homebrew/opt/"}) {
    if (installer == Installer::kBrew && ConsumePrefix(library, cellar))
      return library.substr(0, library.find('/'));
  }
  const size_t start = kSystemPackages.find(Cat('\n', FoldLibraryName(BaseName(library)), ' '));
  if (start == std::string_view::npos) return "";
  const std::string_view rest = kSystemPackages.substr(start + 1);
  for (std::string_view word : Words(rest.substr(0, rest.find('\n')))) {
    if (ConsumePrefix(word, Cat(Name(installer), ':'))) return word;
  }
  return "";
}

}  // namespace

std::vector<InstallSystemPackages> SystemPackagesFor(std::span<const std::string> libraries,
                                                     std::span<const Installer> installers) {
  std::vector<InstallSystemPackages> choices;
  for (const Installer installer : installers) {
    InstallSystemPackages choice{installer};
    for (const std::string& library : libraries) {
      std::string_view package = PackageFor(library, installer);
      if (ConsumeSuffix(package, "?")) choice.checked = false;
      if (!package.empty()) AddOnce(choice.packages, std::string(package));
    }
    if (!choice.packages.empty()) choices.push_back(std::move(choice));
  }
  return choices;
}

bool HasSystemPackage(std::string_view library) {
  return !PackageFor(library, Installer::kApt).empty();
}

std::vector<std::string_view> KnownSystemLibraries() {
  std::vector<std::string_view> names;
  for (const std::string_view line : Split(kSystemPackages, '\n')) {
    if (line.starts_with("lib") && Contains(line, " apt:"))
      names.push_back(line.substr(0, line.find(' ')));
  }
  return names;
}

std::vector<std::string_view> KnownSystemPrograms() {
  std::vector<std::string_view> names;
  for (const std::string_view line : Split(kSystemPackages, '\n')) {
    const std::string_view name = line.substr(0, line.find(' '));
    if (!Contains(name, ".") && Contains(line, " apt:")) names.push_back(name);
  }
  return names;
}

std::vector<Installer> InstallersFor(const System& system, bool conda_package) {
  std::vector<Installer> installers = {Installer::kApt, Installer::kDnf, Installer::kApk};
  if (system.libc == Libc::kMusl) installers = {Installer::kApk};
  if (system.installer != Installer::kUnknown) installers = {system.installer};
  if (system.os == Os::kMacos) installers = {Installer::kBrew};
  if (system.os == Os::kWindows) installers = {Installer::kWinget};
  if (conda_package) installers.insert(installers.begin(), Installer::kConda);
  installers.push_back(Installer::kPip);
  return installers;
}

}  // namespace symdb
