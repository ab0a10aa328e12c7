// What doctor, explain and check answer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/artifact.h"
#include "core/enum_names.h"
#include "core/platform.h"

namespace symdb {

enum class Cause : uint8_t {
  kProviderTooNew,
  kProviderTooOld,
  kDualAbi,
  kShadowed,
  kUnderlinked,
  kRuntimeTooOld,
  kMissingLibrary,
  kClobbered,
  kLoadOrder,
  kCpythonApi,
  kWrongLibc,
  kWrongArch,
  kLoaderRefusal,
  kBuildVariant,
  kNeverDefined,
  kUnknown,
  // Only of a package that is checked.
  kUndeclaredProvider,
  kPlatformTag,
  kSearchPath,
};
constexpr auto Spellings(Cause) {
  return Spelled("provider-too-new", "provider-too-old", "dual-abi", "shadowed", "underlinked",
                 "runtime-too-old", "missing-library", "clobbered", "load-order", "cpython-api",
                 "wrong-libc", "wrong-arch", "loader-refusal", "build-variant", "never-defined",
                 "unknown", "undeclared-provider", "platform-tag", "search-path");
}

// Of the cause. Only files can prove one.
enum class Confidence : uint8_t { kProved, kLikely, kUnknown };
constexpr auto Spellings(Confidence) { return Spelled("proved", "likely", "unknown"); }

struct Fix {
  std::string summary;
  std::vector<std::string> command;  // Its words, not yet quoted.
  std::string package;
  std::string version;
  std::vector<std::string> conflicts;  // Declared requirements that it goes against.
  bool verified = false;               // It was put into the model, and everything loaded.
};

struct Finding {
  Cause cause = Cause::kUnknown;
  Confidence confidence = Confidence::kUnknown;
  std::string summary;  // One sentence.
  std::string message;  // As the loader words it.
  std::vector<std::string> symbols;
  std::string library;  // The name that was asked for.
  std::string consumer;
  std::string provider;
  std::vector<std::string> evidence;
  std::vector<Fix> fixes;
  std::vector<std::string> affected;  // The modules and libraries that fail for it.
  std::optional<uint32_t> error;      // Its position in Diagnosis::errors.
  std::string id;                     // For a baseline. Stays the same from release to release.
};

struct Note {
  enum class Code : uint8_t {
    kOptional,
    kGpuDriver,
    kAssumed,
    kNotChecked,
    kAccepted,
    kNextStep,
    kHazard
  };
  Code code = Code::kOptional;
  std::string summary;
  std::vector<std::string> details;
};
constexpr auto Spellings(Note::Code) {
  return Spelled("optional", "gpu-driver", "assumed", "not-checked", "accepted", "next-step",
                 "hazard");
}

// One error in a pasted text.
struct ReportedError {
  enum class Kind : uint8_t { kSymbol, kVersion, kLibrary, kRefusal, kLink, kUnnamed };
  Kind kind = Kind::kSymbol;
  std::string symbol;
  std::string symbol_version;
  std::string library;
  std::string consumer;
  std::string provider;
  std::string reason;  // Of a refusal.
  Os os = Os::kLinux;
  std::vector<std::string> repairs;
  bool only_by_ldd = false;  // Which knows nothing of what Python loads first.
};
constexpr auto Spellings(ReportedError::Kind) {
  return Spelled("symbol", "version", "library", "refusal", "link", "unnamed");
}

// How the loader came by a library.
enum class Rule : uint8_t {
  kProgram,
  kPreload,
  kPath,
  kRpath,
  kLibraryPath,
  kRunpath,
  kCache,
  kDefault
};
constexpr auto Spellings(Rule) {
  return Spelled("program", "LD_PRELOAD", "path", "RPATH", "LD_LIBRARY_PATH", "RUNPATH",
                 "ld.so.cache", "default-folder");
}

struct FoundLibrary {
  std::string name;
  std::string path;
  Rule rule = Rule::kPath;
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

struct EnvironmentSummary {
  std::string prefix;
  std::string kind;      // "conda", "venv" or "system".
  std::string libc;      // "glibc 2.36" or "musl".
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

struct Diagnosis {
  enum class Command : uint8_t { kDoctor, kExplain, kCheck };
  Command command = Command::kDoctor;
  std::string subject;  // The file that was checked or loaded.
  std::optional<EnvironmentSummary> environment;
  std::optional<Platform> platform;
  std::string python;        // "3.11".
  std::string platform_tag;  // "manylinux" or "musllinux", if that is known.
  bool indexed = false;      // There was an index to ask.
  std::vector<ReportedError> errors;
  std::vector<Finding> findings;
  std::vector<Note> notes;
  std::vector<FoundLibrary> libraries;  // Only if they were asked for.
  std::vector<ProviderRange> ranges;
  std::vector<WantedPackage> wanted;
};

}  // namespace symdb
