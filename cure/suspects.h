// Which installed packages have a part in a failure.
//
// `import tsdate` ends in numba_scipy's `ValueError: No function '__pyx_fuse_0pdtr' found in
// __pyx_capi__ of 'scipy.special.cython_special'`. The traceback has numba-scipy and tsdate, and
// the message names scipy. Any of the three may be the one to change.
#pragma once

#include "cure/test.h"

namespace symdb::cure {

using Installed = std::vector<const InstalledPackage*>;

// They point into the environment. Each package is in one list at most, and the likeliest is first.
struct Suspects {
  Installed running;   // Those of the traceback, the innermost first.
  Installed named;     // By the message or the failing line, or blamed by the model.
  Installed required;  // By those that were running, and loaded before the failure.

  Installed All() const;
};

Suspects FindSuspects(const Environment& environment, const TestRun& run,
                      const Diagnosis& diagnosis);

// Those that have a module at that path within a site. There are several if they overwrite each
// other.
Installed OwnersOfModule(const Environment& environment, std::string_view in_site);
// Those that no other package requires.
Installed PackagesNotRequired(const Environment& environment);
// The name by which users import it. Empty if it has none.
std::string MainModuleOf(const InstalledPackage& package);
// The dotted name of an extension module's file. Empty if it is none.
std::string NameOfModuleFile(Tree& tree, const Environment& environment, const std::string& path);
// That of each "No module named". A package may have tried several in turn.
std::vector<std::string> MissingModulesOf(const TestRun& run);
// The last of them. Empty if there is none.
std::string MissingModuleOf(const TestRun& run);
// The words of the messages, each once.
std::vector<std::string> WordsOfMessages(const TestRun& run);

}  // namespace symdb::cure
