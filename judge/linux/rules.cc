#include "judge/linux/rules.h"

#include "core/base/path.h"
#include "core/records/places.h"
#include "judge/environment/unix_model.h"
#include "judge/linux/ld_so.h"
#include "judge/linux/manylinux.h"
#include "judge/linux/promises.h"
#include "judge/linux/read_object.h"

namespace symdb {
namespace {

// Every version node that this release could define. None, which allows any, if it is not known.
std::vector<std::string> GlibcNodes(uint64_t minor) {
  constexpr uint64_t kLastPatch = 6;
  constexpr uint64_t kFirstWithRelr = 36;
  if (minor == 0) return {};
  std::vector<std::string> nodes = {"GLIBC_PRIVATE"};
  for (uint64_t i = 0; i <= minor; ++i) {
    nodes.push_back(Cat("GLIBC_2.", i));
    for (uint64_t patch = 1; patch <= kLastPatch && i <= 3; ++patch)
      nodes.push_back(Cat("GLIBC_2.", i, '.', patch));
  }
  if (minor >= kFirstWithRelr) nodes.emplace_back("GLIBC_ABI_DT_RELR");
  return nodes;
}

// Nothing for an entry that does not start at the file, as "$ORIGIN/../lib" does.
std::optional<std::string> FolderFromOrigin(std::string_view installed_path,
                                            std::string_view entry) {
  if (!ConsumePrefix(entry, "$ORIGIN") && !ConsumePrefix(entry, "${ORIGIN}")) return {};
  return NormalPath(Cat(DirName(PlaceInPrefix(installed_path)), entry));
}

bool IsMuslLibrary(std::string_view name) {
  return name.starts_with("libc.musl-") || name == "libc.so";
}

class LinuxModel : public UnixModel {
 public:
  std::shared_ptr<const ObjectFile> ReadObject(std::shared_ptr<const MappedFile> file,
                                               Arch /*arch*/) const override {
    return ReadElfObject(std::move(file));
  }
  const LoaderRules& LoaderOf(const Host& host) const override {
    return host.libc == Libc::kMusl ? MuslRules() : GlibcRules();
  }
  Host ReadHost(Tree& tree, const std::string& program, const Variables& variables) const override {
    return ReadLinuxHost(tree, program, variables);
  }
  std::optional<Libc> ForeignLibc(const Binary& binary, Libc own) const override {
    return LibcOtherThan(binary, own);
  }

  std::vector<std::string> LibrariesOfEveryPython() const override {
    return {"libc.so.6",    "libm.so.6",     "libpthread.so.0",      "libdl.so.2",
            "libutil.so.1", "libgcc_s.so.1", "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"};
  }
  std::string PathOfSystemLibrary(const Host& host, const std::string& name) const override {
    if (const auto cached = host.cache.find(name); cached != host.cache.end())
      return cached->second;
    // musl's loader is its C library too. Either C library has nearly all the other's names.
    if (IsMuslLibrary(name)) return Cat("/lib/ld-musl-", Name(host.platform.arch), ".so.1");
    return host.libc == Libc::kMusl && name == "libc.so.6" ? host.linker : "";
  }
  std::vector<std::string> VersionsOfSystemLibrary(const Host& host,
                                                   const std::string& name) const override {
    return IsGlibcLibrary(name) ? GlibcNodes(host.glibc_minor) : std::vector<std::string>();
  }

  StatusOr<std::optional<Arch>> Recognise(Tree& tree, const std::string& place) const override {
    return ArchOfEnvironment(tree, place, {Os::kLinux, Arch::kX86});
  }
  bool IsLibraryName(std::string_view name) const override {
    return name.ends_with(".so") || (Contains(BaseName(name), ".so.") && IsDigit(name.back()));
  }
  std::string PathForCommand(const Environment& /*environment*/,
                             const std::string& path) const override {
    return path;
  }
  Installer InstallerOfSystem(Tree& tree) const override {
    if (tree.IsFolder("/etc/apt")) return Installer::kApt;
    if (tree.IsFolder("/etc/dnf") || tree.IsFolder("/etc/yum.repos.d")) return Installer::kDnf;
    return tree.IsFolder("/etc/apk") ? Installer::kApk : Installer::kUnknown;
  }
  std::vector<std::string> ModuleSuffixes(const Environment& environment) const override {
    std::vector<std::string> platforms = {
        Cat('-', Name(environment.host.platform.arch), "-linux-gnu")};
    // Before 3.11, Python on musl also said "gnu".
    if (environment.host.libc == Libc::kMusl)
      platforms.push_back(ReplaceAll(platforms[0], "gnu", "musl"));
    return SuffixesFor(environment, platforms);
  }

  std::vector<BrokenPromise> BrokenPromises(const Artifact& package,
                                            std::span<const Binary* const> binaries,
                                            const Host& host) const override {
    return BrokenLinuxPromises(package, binaries, host);
  }
  bool PromisesLibc(const Artifact& package) const override { return PromisesLinuxLibc(package); }
};

class Linux : public SystemRules {
 public:
  std::string LoadName(std::string_view name) const override { return std::string(BaseName(name)); }

  LibraryKind KindOfSystemLibrary(std::string_view name) const override {
    if (IsGlibcLibrary(name)) return LibraryKind::kGlibc;
    if (IsMuslLibrary(name)) return LibraryKind::kMusl;
    if (IsCompilerRuntime(name)) return LibraryKind::kCompilerRuntime;
    return IsSystemLibrary(name) ? LibraryKind::kSystem : LibraryKind::kOrdinary;
  }
  bool MayHaveOwnCopy(std::string_view name) const override { return IsGccLibrary(name); }
  bool BindsOnlyInNamedLibrary() const override { return false; }

  std::vector<SearchEntry> SearchPathOf(const Binary& binary) const override {
    std::vector<SearchEntry> entries;
    const std::string list = binary.runpath.value_or(binary.rpath.value_or(""));
    if (list.empty()) return entries;
    for (const std::string_view text : Split(list, ':')) {
      const bool is_usual = text.starts_with("/usr/lib") || text.starts_with("/usr/local/lib") ||
                            text.starts_with("/lib");
      entries.push_back(
          {std::string(text), FolderFromOrigin(binary.installed_path, text), is_usual});
    }
    return entries;
  }
  bool KnowsSearchPaths() const override { return true; }

  SystemHabits habits() const override {
    return {.calls_foreign_file_absent = true,
            .obeys_library_variables = true,
            .can_add_needed_library = true,
            .has_two_string_abis = true};
  }

  bool PassesOnSearchPath(const Binary& binary, Libc libc) const override {
    return libc == Libc::kMusl || !binary.runpath;
  }

  bool KnowsOpenedLibraryByName(Libc libc) const override { return libc != Libc::kMusl; }

  const SystemModel& model() const override { return model_; }

 private:
  LinuxModel model_;
};

}  // namespace

const SystemRules& LinuxRules() {
  static const Linux kRules;
  return kRules;
}

}  // namespace symdb
