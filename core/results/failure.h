// The ways in which a loader fails, whether its model found one or a pasted text reports it.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/abi/symbol.h"
#include "core/packaging/platform.h"

namespace symdb {

// Why a loader does not take a file.
struct Refusal {
  enum class Reason : uint8_t {
    // The file is out of reach.
    kUnreadable,
    kNotInReport,
    // It is something else than a library.
    kFolder,
    kEmpty,
    kLfsPointer,
    kStaticArchive,
    kLinkerScript,
    kLinkAsText,
    kCutShort,
    kNotElf,
    kNoLibrary,  // The same on another system.
    kNoDynamicSection,
    kDamaged,
    kProgram,
    // It is for another system.
    kMacosBinary,
    kWindowsBinary,
    kOtherSystem,
    kOtherArch,
    kThirtyTwoBit,
    // It is a sound library, and asks for what it cannot have.
    kNoOpen,
    kExecutableStack,
    kStaticTls,
    kPageAlignment,
    kTooManyLibraries,
    kRepeatedSearchPath,
    kRepeatedNeed,
    kForLaterSystem,
    // The system's rules forbid it.
    kSignature,
    kPolicy,
    // All that Windows says.
    kSomeDllMissing,
    kSomeSymbolMissing,
    kStartUpFailed,
    kDelayedImportFailed,
    kUnexplained,
  };
  Reason reason = Reason::kNotElf;
  std::optional<Arch> arch;  // That the file is for, if symdb reads that one.
  uint64_t amount = 0;       // The bytes of static TLS, or the limit on libraries.
  std::string quoted;        // The words of the pasted text, or of the reader that found damage.

  bool IsForOtherSystem() const {
    return reason == Reason::kMacosBinary || reason == Reason::kWindowsBinary ||
           reason == Reason::kOtherSystem;
  }
  bool IsForOtherArch() const {
    return reason == Reason::kOtherArch || reason == Reason::kThirtyTwoBit;
  }
  // It stands where a library for this system was.
  bool IsDamage() const {
    return reason == Reason::kEmpty || reason == Reason::kLfsPointer ||
           reason == Reason::kLinkAsText || reason == Reason::kCutShort ||
           reason == Reason::kDamaged;
  }
  bool IsUnexplained() const { return reason >= Reason::kSomeDllMissing; }
};
constexpr auto Spellings(Refusal::Reason) {
  return Spelled("unreadable", "not-in-report", "folder", "empty", "lfs-pointer", "static-archive",
                 "linker-script", "link-as-text", "cut-short", "not-elf", "no-library",
                 "no-dynamic-section", "damaged", "program", "macos-binary", "windows-binary",
                 "other-system", "other-architecture", "32-bit", "no-open", "executable-stack",
                 "static-tls", "page-alignment", "too-many-libraries", "repeated-search-path",
                 "repeated-need", "for-later-system", "signature", "policy", "some-dll-missing",
                 "some-symbol-missing", "start-up-failed", "delayed-import-failed", "unexplained");
}

// In each of these, `library` is the name that was asked for.
struct Refused {
  std::string library;
  std::string path;
  Refusal refusal;
};

struct NotFound {
  std::string library;
  std::vector<std::string> searched;  // Folders.
  std::vector<Refused> passed_over;   // Files of that name, after which the search went on.
};

struct MissingVersion {
  std::string library;
  std::string path;
  std::string version;          // Empty if the library has no versions at all.
  std::vector<Symbol> symbols;  // That ask for it.
};

struct MissingSymbols {
  std::vector<Symbol> symbols;  // Never empty.
};

// A failure that is not the loader's, or whose message hides the loader's.
struct FailedStart {
  static constexpr std::string_view kKind = "failed-start";
  enum class Reason : uint8_t {
    // Files can show these.
    kNumpyTooNew,
    kNumpyTooOld,    // `wanted` is the module's floor, if that is known.
    kOtherCuda,      // `wanted` and `found` are CUDA's versions. A build for the CPU has none.
    kSecondCopy,     // `wanted` says of what.
    kOldCppRuntime,  // `copies` has its path, and `wanted` and `found` are versions of it.
    kNoEntryPoint,   // `wanted` is the function that Python calls; `found` is another module's.
    // These stand in for an error that a package has swallowed.
    kHiddenLoadError,
    kQtPlugin,  // `wanted` is the platform.
    // Only running shows these.
    kNoDisplay,
    kCythonFunction,  // It is not there.
    kCythonLayout,    // A type's size or a function's signature differs.
    kIllegalInstruction,
    kCrash,
    kException,
  };
  Reason reason = Reason::kException;
  std::string provider;  // A package's name, if one is implied.
  std::string wanted;
  std::string found;
  std::vector<std::string> copies;  // Paths, or only names.
  std::string quoted;               // The words of a text.

  bool IsOfNumpy() const { return reason <= Reason::kNumpyTooOld; }
};
constexpr auto Spellings(FailedStart::Reason) {
  return Spelled("numpy-too-new", "numpy-too-old", "other-cuda", "second-copy", "old-cpp-runtime",
                 "no-entry-point", "hidden-load-error", "qt-plugin", "no-display",
                 "cython-function", "cython-layout", "illegal-instruction", "crash", "exception");
}

// The text of its symbols belongs to the consumer's file, or to the pasted error.
using Failure = std::variant<NotFound, Refused, MissingVersion, MissingSymbols, FailedStart>;

// Each is empty for a failure that has none.
std::string_view LibraryOf(const Failure& failure);
std::string_view VersionOf(const Failure& failure);
std::vector<Symbol> SymbolsOf(const Failure& failure);

// How the loader came by a library.
enum class SearchRule : uint8_t {
  kProgram,
  kPreload,
  kPath,
  kRpath,
  kLibraryPath,
  kRunpath,
  kCache,
  kDefault,
  kModuleFolder,
  kProgramFolder,
  kAddedFolder,
};
constexpr auto Spellings(SearchRule) {
  return Spelled("program", "LD_PRELOAD", "path", "RPATH", "LD_LIBRARY_PATH", "RUNPATH",
                 "ld.so.cache", "default-folder", "module-folder", "program-folder",
                 "added-folder");
}

}  // namespace symdb
