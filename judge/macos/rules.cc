#include "judge/macos/rules.h"

#include "core/base/path.h"
#include "judge/environment/unix_model.h"
#include "judge/loader/read_object.h"
#include "judge/macos/dyld.h"
#include "judge/macos/layout.h"

namespace symdb {
namespace {

class MacosModel : public UnixModel {
 public:
  std::shared_ptr<const ObjectFile> ReadObject(std::shared_ptr<const MappedFile> file,
                                               Arch arch) const override {
    return ReadObjectFor({Os::kMacos, arch}, file->bytes());
  }
  const LoaderRules& LoaderOf(const Host& /*host*/) const override { return macos::Dyld(); }
  bool IsTestedAgainstLoader() const override { return false; }
  Host ReadHost(Tree& tree, const std::string& /*program*/,
                const Variables& /*variables*/) const override {
    return macos::ReadHost(tree);
  }

  StatusOr<std::optional<Arch>> Recognise(Tree& tree, const std::string& place) const override {
    return ArchOfEnvironment(tree, place, {Os::kMacos, Arch::kArm});
  }
  bool IsLibraryName(std::string_view name) const override {
    return name.ends_with(".so") || name.ends_with(".dylib");
  }
  std::string PathForCommand(const Environment& environment,
                             const std::string& path) const override {
    return macos::PathForCommand(environment, path);
  }
  Installer InstallerOfSystem(Tree& /*tree*/) const override { return Installer::kBrew; }
  std::vector<std::string> ModuleSuffixes(const Environment& environment) const override {
    return SuffixesFor(environment, {{"-darwin"}});
  }

  std::vector<BrokenPromise> BrokenPromises(const Artifact& package,
                                            std::span<const Binary* const> binaries,
                                            const Host& /*host*/) const override {
    return macos::BrokenPromises(package, binaries);
  }
};

class Macos : public SystemRules {
 public:
  std::string LoadName(std::string_view name) const override { return std::string(BaseName(name)); }

  LibraryKind KindOfSystemLibrary(std::string_view name) const override {
    return macos::ComesWithMacos(name) ? LibraryKind::kMacosSystem : LibraryKind::kOrdinary;
  }

  bool BindsOnlyInNamedLibrary() const override { return true; }
  bool OpensGlobally() const override { return true; }

  const SystemModel& model() const override { return model_; }

 private:
  MacosModel model_;
};

}  // namespace

const SystemRules& MacosRules() {
  static const Macos kRules;
  return kRules;
}

}  // namespace symdb
