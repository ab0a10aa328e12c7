#include "judge/windows/rules.h"

#include "core/base/path.h"
#include "judge/loader/read_object.h"
#include "judge/windows/layout.h"
#include "judge/windows/loader.h"
#include "judge/windows/system_dlls.h"

namespace symdb {
namespace {

class WindowsModel : public SystemModel {
 public:
  std::shared_ptr<const ObjectFile> ReadObject(std::shared_ptr<const MappedFile> file,
                                               Arch arch) const override {
    return ReadObjectFor({Os::kWindows, arch}, file->bytes());
  }
  const LoaderRules& LoaderOf(const Host& /*host*/) const override { return windows::Loader(); }
  Host ReadHost(Tree& tree, const std::string& program, const Variables& variables) const override {
    return windows::ReadHost(tree, program, variables);
  }

  StatusOr<std::optional<Arch>> Recognise(Tree& tree, const std::string& place) const override {
    return windows::Recognise(tree, place);
  }
  std::vector<std::string> PythonsOnPath(const Variables& variables) const override {
    std::vector<std::string> programs = FoldersOfList(variables.Get("PATH"));
    for (std::string& program : programs) program += "/python.exe";
    return programs;
  }
  Status FindInterpreter(Tree& tree, const std::string& place,
                         Environment& environment) const override {
    return windows::FindInterpreter(tree, place, environment);
  }
  std::vector<std::string> FindSites(Tree& tree, const Variables& variables,
                                     Environment& environment) const override {
    return windows::FindSites(tree, variables, environment);
  }
  std::string SiteOfPrefix(const Environment& environment) const override {
    return windows::SiteOfPrefix(environment);
  }
  std::vector<std::string> LibraryFolders(const Environment& environment) const override {
    return windows::LibraryFolders(environment);
  }
  bool IsLibraryName(std::string_view name) const override {
    return Lower(name).ends_with(".dll") || name.ends_with(".pyd");
  }
  std::string PathForCommand(const Environment& environment,
                             const std::string& path) const override {
    return windows::PathForCommand(environment, path);
  }
  Installer InstallerOfSystem(Tree& /*tree*/) const override { return Installer::kWinget; }
  void ImagineLayout(Environment& environment) const override {
    windows::ImagineLayout(environment);
  }
  std::vector<std::string> ModuleSuffixes(const Environment& environment) const override {
    return windows::ModuleSuffixes(environment);
  }
};

class Windows : public SystemRules {
 public:
  std::string LoadName(std::string_view name) const override { return Lower(BaseName(name)); }

  LibraryKind KindOfSystemLibrary(std::string_view name) const override {
    const std::string lower = LoadName(name);
    if (StarMatch("python3*.dll", lower)) return LibraryKind::kLibpython;
    // Python's installer brings that one.
    if (windows::ComesWithWindows(lower) || lower == "vcruntime140.dll")
      return LibraryKind::kWindowsSystem;
    return windows::IsCppRuntime(lower) ? LibraryKind::kCompilerRuntime : LibraryKind::kOrdinary;
  }

  bool BindsOnlyInNamedLibrary() const override { return true; }

  const SystemModel& model() const override { return model_; }

 private:
  WindowsModel model_;
};

}  // namespace

const SystemRules& WindowsRules() {
  static const Windows kRules;
  return kRules;
}

}  // namespace symdb
