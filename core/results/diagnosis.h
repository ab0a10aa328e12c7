// What doctor, explain and check answer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/results/finding.h"
#include "core/results/note.h"
#include "core/results/reported_error.h"

namespace symdb {

struct FoundLibrary {
  std::string name;
  std::string path;
  SearchRule rule = SearchRule::kPath;
  std::string needed_by;
};

// A package of which more indexed builds could settle a cause or give a fix.
struct WantedPackage {
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string name;
  std::string near;      // A version. Empty for the newest.
  std::string versions;  // That are of use; empty for any.
  std::string channel;
  auto operator<=>(const WantedPackage&) const = default;
};

enum class EnvironmentKind : uint8_t { kVenv, kConda, kSystem };
constexpr auto Spellings(EnvironmentKind) { return Spelled("venv", "conda", "system"); }

struct EnvironmentSummary {
  std::string prefix;
  EnvironmentKind kind = EnvironmentKind::kVenv;
  uint64_t checked = 0;  // Modules, and libraries that packages open.
};

// The versions of a provider that a checked package can load against.
struct ProviderRange {
  std::string package;
  std::string declared;
  std::string proposed;  // Empty if no indexed build works.
  std::vector<std::string> working;
  std::vector<std::string> failing;  // In some build, or all.
};

// How the user's own command ended.
struct Ending {
  std::optional<int> exit_status;
  std::optional<int> signal;

  bool failed() const { return exit_status != 0; }
};

struct Diagnosis {
  enum class Command : uint8_t { kDoctor, kExplain, kCheck, kRun };
  Command command = Command::kDoctor;
  std::string subject;  // The file that was checked or loaded.
  std::optional<EnvironmentSummary> environment;
  System system;
  bool indexed = false;  // There was an index to ask.
  std::vector<ReportedError> errors;
  std::vector<Finding> findings;
  std::vector<Note> notes;
  std::vector<Unchecked> unchecked;  // Besides those in a note.
  std::optional<Ending> ending;
  std::vector<FoundLibrary> libraries;  // Only if they were asked for.
  std::vector<ProviderRange> ranges;
  std::vector<WantedPackage> wanted;
};

}  // namespace symdb
