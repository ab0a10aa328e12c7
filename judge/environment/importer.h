// Loads an environment's modules in the loader model, as Python would: each in a fresh process,
// after whatever its package opens first.
//
// Python code decides what is opened, and it is never run. Yet torchvision's _C.so loads only
// because `import torch` has loaded libtorch before it. So the importer follows the recipes of
// packages.toml, and when a module still fails, it tries the libraries that the module's own
// package may open first. What it so takes on trust is in Attempt::assumed.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "judge/data/packages.h"
#include "judge/environment/environment.h"
#include "judge/environment/export_search.h"
#include "judge/environment/modules.h"
#include "judge/environment/ownership.h"
#include "judge/loader/process.h"

namespace symdb {

// What became of one module or library.
struct Attempt {
  enum class Role : uint8_t {
    kRequired,
    kAskedFor,  // The user needs it, whatever its package thinks.
    kOptional,  // Its package can do without it.
    kSpare,     // Nothing is known to load it.
  };
  std::string path;
  Role role = Role::kRequired;
  bool after_import = false;  // It is opened only once the package is used.
  std::vector<LoadFailure> failures;
  std::vector<LoadFailure> caught;   // Of preloads that its package lets fail.
  std::vector<std::string> assumed;  // It loads only after these, which its package seems to open.
  std::string after;                 // It fails only if this module was imported before it.
};

class Importer {
 public:
  // Both must outlive it. Without an interpreter, Python's API counts as bound.
  Importer(Tree& tree, Environment& environment);

  const std::vector<LoadFailure>& start_failures() const { return start_failures_; }
  const Ownership& ownership() const { return ownership_; }
  ExportSearch& exports() { return exports_; }  // Of the environment's libraries.
  const Process& started() const { return started_; }

  // The modules, and the plug-ins that packages open, that this interpreter would pick.
  std::vector<std::string> Roots();
  // The libraries in site-packages that no attempt so far has touched.
  std::vector<std::string> UnlinkedLibraries();

  // Leaves in `process` the state afterwards.
  Attempt Import(const std::string& path, Process& process);
  Attempt Import(const std::string& path);
  // The same, but it also fails if the file lacks the function that an import statement calls.
  Attempt ImportByStatement(const std::string& path);

  // For a library that no module links. Its failure counts if its package's code names it, and
  // opens libraries. Nothing for a program.
  std::optional<Attempt> OpenUnlinked(const std::string& path);
  // Whether the code that has been read so far shows that such a failure would not count.
  bool IsKnownToBeSpare(const std::string& path) const;

  // The imports that work alone and fail after one of another package.
  std::vector<Attempt> FindOrderFailures();

  // Of all attempts so far: the libraries that the system has to have, and was not asked for.
  const std::set<std::string>& left_to_system() const { return left_to_system_; }
  // Those that are loaded at their first call, and that the environment lacks.
  const std::set<std::string>& absent_delayed() const { return absent_delayed_; }

  // Each library once, in the order in which they were first loaded.
  const std::vector<FoundLibrary>& found() const { return found_; }

 private:
  struct Context {
    Process process;
    Attempt attempt;
  };

  // An open that has failed, and for which preloads are tried.
  struct Opening {
    const std::string& user;
    Process& process;
    Attempt& attempt;
    int depth = 0;
    std::vector<LoadFailure> blocked;  // Of the first preload that would have helped.
  };

  std::vector<std::string> Matching(std::string_view pattern, bool each = false);
  void AddOwnFolders(const std::string& path, Process& process);
  bool NeedsHost(const std::string& path, const ImportRecipe& recipe);
  bool MayUse(const std::string& user, const std::string& library);
  void Follow(const ImportRecipe& recipe, Process& process, Attempt& attempt);
  std::vector<LoadFailure> Open(const std::string& path, OpenMode mode, const std::string& user,
                                Process& process, Attempt& attempt, int depth = 0);
  bool Preload(const std::string& path, OpenMode mode, Opening& opening, int depth);
  bool SupplySymbol(const LoadFailure& failure, Opening& opening);
  bool ImportsUndeclared(const std::string& user, const std::string& library);
  bool MayBeOpenedByCode(const std::string& library, const LoadFailure& failure,
                         const Opening& opening);
  bool SupplyCudaFolders(const LoadFailure& failure, Opening& opening);
  bool SupplyLibrary(const LoadFailure& failure, Opening& opening);
  void Remember(std::span<const Loaded> objects);
  void RememberDelayedNeeds(const Binary& binary);

  Tree& tree_;
  Environment& environment_;
  const Ownership ownership_;
  ExportSearch exports_;
  Process started_;
  std::vector<LoadFailure> start_failures_;
  std::vector<const ImportRecipe*> recipes_;  // Of the packages that are installed.
  std::map<const ImportRecipe*, Context> contexts_;
  std::multimap<std::string, std::string, std::less<>> by_name_;  // Library paths, by file name.
  std::map<std::pair<std::string, std::string>, bool> may_use_;   // By their folders.
  std::set<std::string> touched_;                                 // Real paths.
  std::set<std::string> listed_;                                  // The paths of `found_`.
  std::set<std::string> left_to_system_;
  std::set<std::string> absent_delayed_;
  std::vector<FoundLibrary> found_;
  // For each name that was searched for: the files that it led to, and for each the importers.
  // The system's own file, if that is not there to read, has the empty path.
  std::map<std::string, std::map<std::string, std::vector<std::string>>> resolutions_;
  std::set<std::string> listed_folders_;  // The added folders whose DLLs are among those.
};

}  // namespace symdb
