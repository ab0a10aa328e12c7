// What `fix` answers.
#pragma once

#include "core/results/diagnosis.h"

namespace symdb {

// Of one package. It was installed again if the two versions are the same.
struct PackageChange {
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string package;
  std::string from;   // Empty if it is new.
  std::string to;     // Empty if it is removed.
  std::string build;  // conda's, of the new one.

  auto operator<=>(const PackageChange&) const = default;
};

// One trial in a copy of the environment.
struct TriedCure {
  enum class Outcome : uint8_t {
    kNoSuchBuild,  // Or none that goes with the other packages.
    kNotInstalled,
    kSameFailure,
    kOtherFailure,
    kHarmful,  // The test passes, and something else no longer does.
    kCures,
  };
  std::vector<std::string> asked;  // Requirements, as the installer got them.
  std::vector<PackageChange> changes;
  Outcome outcome = Outcome::kNotInstalled;
  std::string error;  // The installer's or Python's, or the requirement that is now broken.
};
constexpr auto Spellings(TriedCure::Outcome) {
  return Spelled("no-such-build", "not-installed", "same-failure", "other-failure", "harmful",
                 "cures");
}

// With it, the test really passed.
struct Cure {
  std::vector<PackageChange>
      changes;  // None if it changes no package, and is for the user to take.
  std::vector<Step> steps;
  std::string python;  // The version of the other Python, if the steps make the venv again with it.
  std::string recorded_in;              // The project's file that the steps change.
  std::vector<std::string> unrecorded;  // The requirements that they do not write there.
  std::vector<std::string> outdated;  // The files from which an install may bring the failure back.
};

struct FixResult {
  enum class State : uint8_t { kHealthy, kCured, kCureFound, kNotCured };
  // Why it went no further.
  enum class Obstacle : uint8_t {
    kNone,
    kNotAllowed,  // Nobody said yes.
    kDryRun,
    kSystemPython,
    kReadOnly,
    kNoPackageHelps,
    kNotInstalled,  // Nothing provides the module `detail`, and symdb knows no package for it.
    kHiddenByFile,  // The user's own file `detail` hides a module.
    kAbsentRequirements,  // `detail`, of the project.
    kBypassesCopy,        // The command runs the real environment, whichever it is given.
    kNoScreen,
    kNoProgram,    // `detail`, of the system.
    kUnreachable,  // The installer's index. `detail` is its error.
    kNoInstaller,  // `detail` is the program.
    kTrialLimit,
    kDownloadLimit,
    kDiskFull,
    kRolledBack,  // It did not work in the real environment. `detail` is the error.
  };
  State state = State::kNotCured;
  Obstacle obstacle = Obstacle::kNone;
  std::string detail;
  std::vector<Step> steps;  // By which the user can remove the obstacle. They were not tried.
  std::string prefix;
  std::vector<std::string> modules;  // That were imported, unless a command is the test.
  Step command;
  std::string error;    // The test's, before any change.
  std::string uncured;  // The modules for which no cure was found, with commas between.
  Diagnosis diagnosis;
  std::vector<TriedCure> tried;
  std::optional<Cure> cure;
  bool is_on_screen = false;  // The cure, which was shown with the question whether to apply it.
  bool was_applied = false;
};
constexpr auto Spellings(FixResult::State) {
  return Spelled("healthy", "cured", "cure-found", "not-cured");
}
constexpr auto Spellings(FixResult::Obstacle) {
  return Spelled("none", "not-allowed", "dry-run", "system-python", "read-only", "no-package-helps",
                 "not-installed", "hidden-by-file", "absent-requirements", "bypasses-copy",
                 "no-screen", "no-program", "unreachable", "no-installer", "trial-limit",
                 "download-limit", "disk-full", "rolled-back");
}

struct UndoResult {
  std::string prefix;
  std::vector<PackageChange> changes;
  std::vector<std::string> files;  // Of the project.
};

}  // namespace symdb
