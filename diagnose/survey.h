// doctor's first step: loads an environment's files in the model.
#pragma once

#include "diagnose/doctor.h"
#include "diagnose/fixes/trial.h"
#include "judge/environment/importer.h"

namespace symdb {

struct Survey {
  std::vector<Attempt> attempts;  // Those that were asked for, after the interpreter's own start.
  KnownProblems known;            // Of those and of all others, since a fix must add to none.
  std::vector<std::string> foreign_modules;
  std::vector<GoneFile> gone_files;
  std::vector<std::string> failing_outside_imports;    // Left out by --import.
  std::optional<std::set<std::string>> imported_tops;  // The top folders that --import reaches.
  uint64_t checked = 0;
  std::vector<FoundLibrary> libraries;  // If the options ask for them.
};

// The options' files are paths within the tree.
StatusOr<Survey> LoadEverything(const Inspection& inspection, Importer& importer,
                                const DoctorOptions& options);

bool LacksDriver(const Attempt& attempt);
// Whether its failure is a finding, and not only a note.
bool MustLoad(const Attempt& attempt);

}  // namespace symdb
