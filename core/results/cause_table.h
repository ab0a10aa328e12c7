// The one table of causes, for doctor, explain and check.
//
// A row CAUSE(Name, "code") makes the value Cause::kName and its spelling, and names two functions:
// the rule NameRule in diagnose/causes, and the wording NameSummary in report/diagnosis. The table
// lies here because both of those layers read it.
//
// Rules are tried in this order, and the first that is certain ends the search. So a cause comes
// before those that it would make pointless: no version helps a file for another processor.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#define SYMDB_CAUSES(CAUSE)                        \
  CAUSE(StaleVenv, "stale-venv")                   \
  CAUSE(PythonHome, "python-home")                 \
  CAUSE(Unreadable, "unreadable")                  \
  CAUSE(AbsentRequirement, "absent-requirement")   \
  CAUSE(WrongLibc, "wrong-libc")                   \
  CAUSE(WrongArch, "wrong-arch")                   \
  CAUSE(LoadOrder, "load-order")                   \
  CAUSE(Shadowed, "shadowed")                      \
  CAUSE(CpythonApi, "cpython-api")                 \
  CAUSE(NumpyAbi, "numpy-abi")                     \
  CAUSE(DuplicateLibrary, "duplicate-library")     \
  CAUSE(Clobbered, "clobbered")                    \
  CAUSE(LoaderRefusal, "loader-refusal")           \
  CAUSE(UndeclaredProvider, "undeclared-provider") \
  CAUSE(MissingLibrary, "missing-library")         \
  CAUSE(RuntimeTooOld, "runtime-too-old")          \
  CAUSE(DualAbi, "dual-abi")                       \
  CAUSE(ProviderTooNew, "provider-too-new")        \
  CAUSE(ProviderTooOld, "provider-too-old")        \
  CAUSE(BuildVariant, "build-variant")             \
  CAUSE(Underlinked, "underlinked")                \
  CAUSE(NeverDefined, "never-defined")             \
  CAUSE(PlatformTag, "platform-tag")               \
  CAUSE(SearchPath, "search-path")                 \
  CAUSE(WrongRelease, "wrong-release")             \
  CAUSE(Unknown, "unknown")

namespace symdb {

#define SYMDB_CAUSE_VALUE(name, code) k##name,
enum class Cause : uint8_t { SYMDB_CAUSES(SYMDB_CAUSE_VALUE) };

#define SYMDB_CAUSE_CODE(name, code) std::string_view(code),
constexpr auto Spellings(Cause) { return std::array{SYMDB_CAUSES(SYMDB_CAUSE_CODE)}; }

}  // namespace symdb
