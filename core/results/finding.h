#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/results/cause_table.h"
#include "core/results/evidence.h"
#include "core/results/remedy.h"

namespace symdb {

// Of the cause. Only files can prove one.
enum class Confidence : uint8_t { kProved, kLikely, kUnknown };
constexpr auto Spellings(Confidence) { return Spelled("proved", "likely", "unknown"); }

// One cause of one or more failures. It holds no sentence of symdb's own.
struct Finding {
  Cause cause = Cause::kUnknown;
  Confidence confidence = Confidence::kUnknown;
  bool observed = false;  // A real import showed it.
  Setting setting = Setting::kEnvironment;
  System system;
  std::string message;  // The loader's own.

  // What is missing. The first symbol is the one that was examined.
  std::vector<std::string> symbols;
  std::string version_node;
  std::string library;  // The name that was asked for.
  LibraryKind library_kind = LibraryKind::kOrdinary;

  FileRef consumer;
  FileRef provider;
  std::optional<PackageRef> consumer_package;  // Also of a file that only lies in its folder.

  std::vector<Evidence> evidence;
  std::vector<Fix> fixes;
  std::vector<RejectedBuild> tried;           // The builds that did not work in the model.
  std::vector<std::string> affected;          // The modules and libraries that fail for it.
  std::vector<PackageRef> affected_packages;  // That own them.
  bool breaks_only_a_part = false;  // Importing its package is not seen to load what fails.
  std::optional<uint32_t> error;    // Its position in Diagnosis::errors.
  std::string id;                   // For a baseline. Stays the same from release to release.
  std::string former_id;            // If an earlier release named another cause for it.

  // Its first evidence of this kind, or null.
  template <class Kind>
  const Kind* Get() const {
    for (const Evidence& one : evidence) {
      if (const Kind* found = std::get_if<Kind>(&one)) return found;
    }
    return nullptr;
  }
};

}  // namespace symdb
