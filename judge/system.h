// The seam between the judge and an operating system.
//
// Each system has a folder (linux/, macos/, windows/) with a SystemRules, which is all that
// `compat`, `impact`, `diff` and `explain` need, and a SystemModel, for `doctor`, `check` and
// `pick`. No other code may include those folders, so what a system does differently has to be a
// function here.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>
#include "core/abi/binding.h"
#include "core/abi/system_habits.h"
#include "core/records/artifact.h"
#include "core/results/evidence.h"

namespace symdb {

class LoaderRules;
class MappedFile;
class ObjectFile;
class Tree;
struct Environment;
struct Host;
struct Variables;

// One entry of a binary's own search path.
struct SearchEntry {
  std::string text;
  // From the prefix on, if the entry starts at the binary. Outside the prefix it starts with "..".
  std::optional<std::string> folder;
  bool is_searched_anyway = false;  // By the loader, for every binary.
};

// A package's promise about the systems that it runs on, which some of its binaries exceed.
struct BrokenPromise {
  ExceededPromise promise;
  std::vector<std::string> paths;
};

class SystemModel {
 public:
  virtual ~SystemModel() = default;

  // --- Files and the loader.
  virtual std::shared_ptr<const ObjectFile> ReadObject(std::shared_ptr<const MappedFile> file,
                                                       Arch arch) const = 0;
  virtual const LoaderRules& LoaderOf(const Host& host) const = 0;
  // Whether tests hold that to a real loader. Otherwise nothing that it finds is proved.
  virtual bool IsTestedAgainstLoader() const { return true; }
  // For a process of this program. With no program, it is for the tree's own shell.
  virtual Host ReadHost(Tree& tree, const std::string& program,
                        const Variables& variables) const = 0;
  // The other C library, if the binary was built against it.
  virtual std::optional<Libc> ForeignLibc(const Binary& /*binary*/, Libc /*own*/) const {
    return std::nullopt;
  }

  // --- The system's own libraries, for an environment that is only imagined.
  // The names of those that every Python process has loaded.
  virtual std::vector<std::string> LibrariesOfEveryPython() const { return {}; }
  // The file on this host that says best what such a library exports. Empty if there is none.
  virtual std::string PathOfSystemLibrary(const Host& /*host*/, const std::string& /*name*/) const {
    return "";
  }
  // The version nodes that it has on that host. None, which allows any, if that is not known.
  virtual std::vector<std::string> VersionsOfSystemLibrary(const Host& /*host*/,
                                                           const std::string& /*name*/) const {
    return {};
  }

  // --- Python's environments.
  // The architecture of the environment or interpreter at `place`, if that shows itself to be this
  // system's.
  virtual StatusOr<std::optional<Arch>> Recognise(Tree& tree, const std::string& place) const = 0;
  // Where a shell would look for it, in order.
  virtual std::vector<std::string> PythonsOnPath(const Variables& variables) const = 0;
  // Sets the prefix, the interpreter and its version. `place` is the first or the second.
  virtual Status FindInterpreter(Tree& tree, const std::string& place,
                                 Environment& environment) const = 0;
  // Sets the sites. Gives those that may be checkouts: the folders of PYTHONPATH and of .pth files.
  virtual std::vector<std::string> FindSites(Tree& tree, const Variables& variables,
                                             Environment& environment) const = 0;
  // Where conda puts Python's packages.
  virtual std::string SiteOfPrefix(const Environment& environment) const = 0;
  // Those outside the sites that hold the environment's libraries.
  virtual std::vector<std::string> LibraryFolders(const Environment& environment) const = 0;
  // Whether a file of this name is a module or a library that the loader may be asked for.
  virtual bool IsLibraryName(std::string_view name) const = 0;
  // A path of the environment, as a command on its own machine would name it.
  virtual std::string PathForCommand(const Environment& environment,
                                     const std::string& path) const = 0;
  virtual Installer InstallerOfSystem(Tree& tree) const = 0;
  // Sets the interpreter, the sites and the folders that it searches, as an installer would lay
  // them out.
  virtual void ImagineLayout(Environment& environment) const = 0;
  // What may follow a module's name, in the order in which that Python tries them.
  virtual std::vector<std::string> ModuleSuffixes(const Environment& environment) const = 0;

  // --- Platform tags. `binaries` are those of the package for the host's platform.
  virtual std::vector<BrokenPromise> BrokenPromises(const Artifact& /*package*/,
                                                    std::span<const Binary* const> /*binaries*/,
                                                    const Host& /*host*/) const {
    return {};
  }
  // Whether the package says which C library it is for.
  virtual bool PromisesLibc(const Artifact& /*package*/) const { return false; }
};

class SystemRules {
 public:
  virtual ~SystemRules() = default;

  // A library's name as the loader compares it.
  virtual std::string LoadName(std::string_view name) const = 0;
  // kOrdinary unless it comes with the system.
  virtual LibraryKind KindOfSystemLibrary(std::string_view name) const = 0;
  // Whether the system may have a library that some wheels carry a copy of under the same name.
  virtual bool MayHaveOwnCopy(std::string_view /*name*/) const { return false; }
  // Whether an import that names a library binds only there, and in what that re-exports. An ELF
  // import names one by its version, and may bind in any other all the same.
  virtual bool BindsOnlyInNamedLibrary() const = 0;

  // Whether the next function knows where a binary looks for its libraries.
  virtual bool KnowsSearchPaths() const { return false; }
  virtual std::vector<SearchEntry> SearchPathOf(const Binary& /*binary*/) const { return {}; }
  // Whether that path also serves the libraries that the binary loads.
  virtual bool PassesOnSearchPath(const Binary& /*binary*/, Libc /*libc*/) const { return false; }

  // Whether a library that was opened by its path then answers to its name.
  virtual bool KnowsOpenedLibraryByName(Libc /*libc*/) const { return true; }

  // Whether what Python opens serves the imports of all that is opened later.
  virtual bool OpensGlobally() const { return false; }

  virtual SystemHabits habits() const { return {}; }
  virtual const SystemModel& model() const = 0;
};

const SystemRules& RulesOf(Os os);
const SystemModel& ModelOf(Os os);

// Whether the binary needs a library that is called as the file at this path is.
bool NeedsLibrary(const Binary& binary, std::string_view path);
// Who is expected to supply a library of this name.
LibraryKind KindOfLibrary(Os os, std::string_view name);
bool IsCLibrary(LibraryKind kind);
// A package may expect it of every system. Python's library and a GPU's driver are not such.
bool IsOfSystem(LibraryKind kind);
// The C library that a build is for, where a system has several.
Libc LibcOf(const ArtifactInfo& build);
// False only if each says which it is for, and they differ.
bool SharesLibc(const ArtifactInfo& a, const ArtifactInfo& b);

}  // namespace symdb
