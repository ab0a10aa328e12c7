// One error of a loader or a linker, as a pasted text reports it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/abi/binding.h"
#include "core/abi/difference.h"
#include "core/results/failure.h"

namespace symdb {

// What was done to the text to read it.
struct TextRepair {
  enum class Kind : uint8_t {
    kJoinedSymbol,
    kJoinedLines,
    kCutShort,
    kFullStop,
    kUnderscore,
    kGluedText,
    kIndexedName,
  };
  Kind kind = Kind::kJoinedSymbol;
  std::string text;       // What was glued on, or the symbol before an indexed name replaced it.
  Comparison comparison;  // To that name.
};

struct ReportedError {
  enum class Kind : uint8_t { kSymbol, kVersion, kLibrary, kRefusal, kLink, kUnnamed, kIndirect };
  Kind kind = Kind::kSymbol;
  std::string symbol;
  std::string symbol_version;
  std::string library;
  std::string consumer;
  std::string provider;
  std::optional<Refusal> refusal;    // For kRefusal and kUnnamed, which may name no library.
  std::optional<FailedStart> start;  // For kIndirect, whose consumer may be a file of Python code.
  Os os = Os::kLinux;
  std::optional<Libc> libc;  // If the shape of the message tells.
  std::vector<TextRepair> repairs;
  bool is_flat = false;      // dyld has looked for the symbol in every loaded library.
  bool only_by_ldd = false;  // Which knows nothing of what Python loads first.
};
constexpr auto Spellings(ReportedError::Kind) {
  return Spelled("symbol", "version", "library", "refusal", "link", "unnamed", "stand-in");
}

}  // namespace symdb
