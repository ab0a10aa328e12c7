// The facts that a finding rests on, as data. report/ words each, and gives it in the JSON under
// its kKind. "It" is the missing symbol, version or library.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/abi/difference.h"
#include "core/results/compat.h"
#include "core/results/failure.h"
#include "core/results/references.h"

namespace symdb {

// --- What the loader found.

struct SearchedFolders {
  static constexpr std::string_view kKind = "searched";
  std::vector<std::string> folders;
};

struct RefusedFile {
  static constexpr std::string_view kKind = "refused";
  FileRef file;
  Refusal refusal;
  bool passed_over = false;  // The search went on.
};

// The copy that is in use, which lacks it.
struct LoadedCopy {
  static constexpr std::string_view kKind = "loaded-copy";
  std::string name;
  std::string path;
  std::optional<SearchRule> rule;  // Empty if only the text shows the copy.
  std::string entry;               // Of the search path.
};

// A copy that would do.
struct OtherCopy {
  static constexpr std::string_view kKind = "other-copy";
  std::string path;
  bool on_search_path = false;  // The search would reach it, but ends sooner.
  std::optional<PackageRef> package;
};

// The import that brought the loaded copy into the process.
struct EarlierImport {
  static constexpr std::string_view kKind = "earlier-import";
  FileRef module;
};

// The consumer and its provider lie on different sides of the environment's edge.
struct MixedOrigins {
  static constexpr std::string_view kKind = "mixed-origins";
  bool provider_outside = false;
};

// A package tries to load the library that has it, and goes on when that fails.
struct FailedPreload {
  static constexpr std::string_view kKind = "failed-preload";
  std::string message;  // The loader's.
};

// No library in the consumer's scope has it.
struct NotInScope {
  static constexpr std::string_view kKind = "not-in-scope";
  uint64_t libraries = 0;
};

// ldd's list for the consumer is whole, and lacks the provider.
struct NotLinked {
  static constexpr std::string_view kKind = "not-linked";
};

// All the libraries that have to come from elsewhere.
struct MissingLibraries {
  static constexpr std::string_view kKind = "missing-libraries";
  std::vector<std::string> names;
  std::optional<PackageRef> going_by;  // The indexed build that needs them, and does not ship them.
  bool of_several_packages = false;    // Not all are needed by the finding's own consumer.
};

// --- What files hold.

// A loaded library keeps the name only for what was linked with it under an old version.
struct HiddenVersion {
  static constexpr std::string_view kKind = "hidden-version";
  std::string path;
  std::string version;
};

// A file that was built for another system or interpreter.
struct ForeignBuild {
  static constexpr std::string_view kKind = "foreign-build";
  enum class Aspect : uint8_t { kArch, kLibc, kPython };
  FileRef file;
  Aspect aspect = Aspect::kArch;
  std::string built_for;     // Such as "musl", "3.9" or a module suffix's "riscv64-linux-gnu".
  bool by_its_name = false;  // Its module suffix says so, and Python passes it over.
};
constexpr auto Spellings(ForeignBuild::Aspect) { return Spelled("arch", "libc", "python"); }

// A file that is not as its package's record has it.
struct AlteredFile {
  static constexpr std::string_view kKind = "altered-file";
  enum class State : uint8_t { kChanged, kGone, kUnowned };
  FileRef file;
  State state = State::kChanged;
  std::optional<PackageRef> replaced_by;
  bool lacks_it = false;  // It is the provider.
};
constexpr auto Spellings(AlteredFile::State) { return Spelled("changed", "gone", "unowned"); }

// A library that has it, and that the consumer does not link.
struct UnlinkedHolder {
  static constexpr std::string_view kKind = "unlinked-holder";
  FileRef file;
  std::vector<std::string> others;  // Paths of other libraries that have it.
};

// Releases of the missing library under other SONAMEs.
struct OtherReleases {
  static constexpr std::string_view kKind = "other-releases";
  std::vector<FileRef> files;
};

struct NewestVersion {
  static constexpr std::string_view kKind = "newest-version";
  std::string version;  // The provider's, of the series that is asked for.
};

// The provider has the name, under another version than this.
struct OtherSymbolVersion {
  static constexpr std::string_view kKind = "other-symbol-version";
  std::string wanted;
};

// A name that it may have turned into or come from: in the provider, or else in indexed builds.
struct RelatedName {
  static constexpr std::string_view kKind = "relative";
  std::string name;
  Comparison comparison;
  std::vector<ArtifactPtr> builds;
  bool other_arch = false;  // None of them is for the architecture of the text.
};

// The consumer asks for it under this version.
struct VersionedReference {
  static constexpr std::string_view kKind = "versioned-reference";
  std::string version;
};

// What is wrong with an environment, though no loader has failed.
struct Flaw {
  static constexpr std::string_view kKind = "flaw";
  enum class Kind : uint8_t {
    kPythonChanged,      // `detail` is the version that the venv was made with.
    kPythonHome,         // `path` is its value.
    kUnreadable,         // The folder `path`.
    kBrokenLinks,        // A package's files lead nowhere, as does its record in `path`.
    kTwoOwners,          // `other` has overwritten the module `path`, and left files of the first.
    kAbsentRequirement,  // `detail`, whose module `path` the package imports.
  };
  Kind kind = Kind::kUnreadable;
  std::string path;
  std::string detail;
  std::optional<PackageRef> other;
};
constexpr auto Spellings(Flaw::Kind) {
  return Spelled("python-changed", "python-home", "unreadable", "broken-links", "two-owners",
                 "absent-requirement");
}

// --- What packages declare.

struct BrokenRequirement {
  static constexpr std::string_view kKind = "broken-requirement";
  PackageRef package;
  std::string requirement;
  bool installed = true;  // Otherwise what it requires is absent.
};

// The consumer was compiled against another release of the provider.
struct MadeForOther {
  static constexpr std::string_view kKind = "made-for";
  MadeFor made_for;  // Without a series, it is only known to be an earlier one.
};

// The lowest version that a requirement allows, which is likely the one that was built against.
struct LowerBound {
  static constexpr std::string_view kKind = "lower-bound";
  PackageRef package;
  std::string requirement;
};

// A checked package's requirement allows builds that it cannot load with.
struct AllowedBuilds {
  static constexpr std::string_view kKind = "allowed-builds";
  std::string requirement;
  PackageRef package;  // Without a version.
  std::vector<std::string> versions;
  bool some_builds_work = false;
  bool none_works = false;  // Of all that are allowed and indexed.
};

// A checked package needs a newer version node than its platform promises.
struct ExceededPromise {
  static constexpr std::string_view kKind = "exceeded-promise";
  std::string needed;
  std::string ceiling;  // Empty if it needs a library, or a series, that is not promised at all.
  std::string requirement;       // conda's on __glibc. Empty if a wheel's tag makes the promise.
  uint64_t tag_glibc_minor = 0;  // 0 for musllinux.
};

struct EscapingPath {
  static constexpr std::string_view kKind = "escaping-path";
  std::string entry;
  bool in_working_folder = false;
};

// --- What the index says.

struct ExportedBy {
  static constexpr std::string_view kKind = "exported-by";
  std::vector<ArtifactPtr> builds;
  std::string library;               // Empty if it does not matter.
  std::optional<Platform> platform;  // Likewise.
  std::vector<std::string> files;    // What each build calls the library, if they differ.
};

struct AbsentFrom {
  static constexpr std::string_view kKind = "absent-from";
  PackageRef package;  // Without a version.
  std::vector<std::string> versions;
};

// One build lacks a symbol, or else a library.
struct BuildLacks {
  static constexpr std::string_view kKind = "build-lacks";
  PackageRef build;
  std::string symbol;
  std::string library;
  std::optional<Comparison> nearest;
};

// No indexed build has it.
struct NotIndexed {
  static constexpr std::string_view kKind = "not-indexed";
  bool has_index = false;
};

// The indexed build that has the symbols of the installed provider.
struct IdentifiedBuild {
  static constexpr std::string_view kKind = "identified-build";
  std::string artifact;  // Empty if there is none.
};

// The text shows this package, whose indexed builds settle the question.
struct ListedPackage {
  static constexpr std::string_view kKind = "listed-package";
  PackageRef package;
};

// The findings go by builds for a platform that the text does not name.
struct AssumedPlatform {
  static constexpr std::string_view kKind = "assumed-platform";
  Platform platform;
};

// The index has the provider only for another Python, whose builds may differ.
struct OtherPython {
  static constexpr std::string_view kKind = "other-python";
  std::string artifact;  // The build that was gone by.
};

// A build that has it, and with which something else would fail in the model.
struct RejectedBuild {
  static constexpr std::string_view kKind = "rejected-build";
  PackageRef build;
  std::string file;     // That would fail. Empty if it is not known.
  std::string symbol;   // That it would lack, or else
  std::string library;  // the library or version node. With neither, the file would be gone.
  bool fails_to_start = false;  // Unless it would load, and then refuse what is installed.
};

// --- What would settle a guess.

struct OpenQuestion {
  static constexpr std::string_view kKind = "open-question";
  enum class Topic : uint8_t { kInstalledVersion, kLinked, kLoadedCopy, kStringAbi };
  Topic topic = Topic::kInstalledVersion;
};
constexpr auto Spellings(OpenQuestion::Topic) {
  return Spelled("installed-version", "linked", "loaded-copy", "string-abi");
}

// The loader only warns of it.
struct OnlyAWarning {
  static constexpr std::string_view kKind = "warning";
};

using Evidence =
    std::variant<SearchedFolders, RefusedFile, LoadedCopy, OtherCopy, EarlierImport, MixedOrigins,
                 FailedPreload, NotInScope, NotLinked, ForeignBuild, AlteredFile, UnlinkedHolder,
                 OtherReleases, NewestVersion, OtherSymbolVersion, RelatedName, VersionedReference,
                 BrokenRequirement, AllowedBuilds, ExceededPromise, EscapingPath, ExportedBy,
                 AbsentFrom, BuildLacks, NotIndexed, IdentifiedBuild, ListedPackage,
                 AssumedPlatform, RejectedBuild, OpenQuestion, OnlyAWarning, FailedStart,
                 MissingLibraries, HiddenVersion, LowerBound, OtherPython, Flaw, MadeForOther>;

}  // namespace symdb
