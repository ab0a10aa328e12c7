// What commands answer. Every front end renders these, so that none can disagree with another.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/abi/difference.h"
#include "core/abi/library_name.h"
#include "core/records/artifact.h"
#include "core/records/index_origin.h"
#include "core/records/library_roles.h"
#include "core/records/totals.h"

namespace symdb {

// How a list was cut.
struct Paging {
  uint64_t total = 0;  // Of rows, from the start of the page on.
  bool exact = true;   // Otherwise `total` is a lower bound.
  std::string next;    // The cursor for the page after, if there is one.
};

// What a question was put to, so that a miss can say so.
struct Searched {
  struct Source {
    IndexOrigin origin;
    Totals totals;
  };
  std::vector<Source> indexes;
  // In all of them, where what several have counts once.
  uint64_t artifacts = 0;
  uint64_t packages = 0;
  bool exact = true;  // Otherwise there are at least so many.
  std::vector<std::string> filters;
  std::vector<std::string> unknown_packages;  // Named, and not indexed.
  bool lacks_published = false;               // The settings name one, and it could not be asked.
  bool builtin_answers = false;               // Where `list` finds nothing in the user's own.
};

// One symbol in one binary.
struct Match {
  ArtifactPtr artifact;
  Platform platform;
  BinaryKind kind = BinaryKind::kShared;
  Side side = Side::kExport;
  std::string path;
  std::string name;
  std::string version;
  std::string origin;  // See SymbolAttributes.
  SymbolTraits traits;

  // As the binary spells it.
  std::string RawName() const {
    return platform.os == Os::kMacos && !traits.bare ? '_' + name : name;
  }
};

// How the builds of one version stand towards a symbol.
struct VersionStatus {
  std::string version;
  uint32_t builds = 0;
  uint32_t with = 0;
  uint32_t unsure = 0;  // Without it so far as is known, but with a binary that could not be read.

  bool absent() const { return with == 0 && unsure == 0; }
};

// The builds of one library that have a symbol.
struct Place {
  std::vector<std::string> paths;  // Newest last.
  BinaryKind kind = BinaryKind::kShared;
  std::vector<uint32_t> versions;  // Positions in Availability::versions.
};

// Every indexed version of one package on one platform. Never cut by paging.
struct Availability {
  Ecosystem ecosystem = Ecosystem::kConda;
  std::string package;
  Platform platform;
  std::vector<VersionStatus> versions;       // Oldest first.
  std::vector<Place> places;                 // Empty if no version has the symbol.
  std::vector<std::string> symbol_versions;  // Such as "@@GLIBCXX_3.4"; "" for none.
};

// Where one name occurs.
struct Occurrences {
  Paging paging;
  std::vector<Match> matches;
  std::vector<Availability>
      availability;            // For the packages of `matches`, and those that were named.
  uint64_t artifacts = 0;      // That have it, among the rows that were counted.
  bool more_packages = false;  // Beyond those in `availability`.
};

enum class Spelling : uint8_t { kRaw, kDeclaration, kQualifiedName };
constexpr auto Spellings(Spelling) { return Spelled("raw", "demangled", "qualified-name"); }

// What was taken off the text of a question. None of it can be part of a name.
enum class Repair : uint8_t { kSpaces, kQuotes, kPunctuation, kUnderscore, kImportPrefix };
constexpr auto Spellings(Repair) {
  return Spelled("spaces", "quotes", "punctuation", "underscore", "import-prefix");
}

// How the text of a question was understood.
struct Reading {
  std::string text;  // As it was given.
  std::string cleaned;
  std::string demangled;
  Spelling spelling = Spelling::kRaw;
  std::vector<Repair> repairs;
  // The raw name or, for C++ text, the indexed names that it describes.
  std::vector<std::string> names;
};

// Another name, which the one in question may have turned into or come from.
struct Relative {
  std::string name;
  Comparison comparison;
  Occurrences found;
};

// Tells a symbol's own library from its copies, for the text of who-exports.
struct Homes {
  std::vector<std::string> stems;  // Of its own libraries. Empty if that is not known.
  std::vector<Availability>
      off_page;  // Packages with such a library, which the page did not reach.

  bool HasOwnLibrary(const Availability& package) const;
};

// who-exports, who-imports.
struct LookupResult {
  Side side = Side::kExport;
  Reading reading;
  Occurrences found;
  std::vector<Relative> each_name;  // If the text describes several: the first of them, one by one.
  std::vector<Relative> relatives;  // Nearest first.
  Homes homes;
  Searched searched;
  // For a miss.
  bool outside_filters = false;
  bool on_other_side = false;
};

// history: what some builds of one version have.
struct BuildGroup {
  std::vector<uint32_t> names;  // Positions in HistoryResult::names. Empty if they have none.
  std::string dependency;       // The package that has those for them, if it is not their own.
  // A binary could not be read, or the indexed builds of the dependency do not settle it.
  bool unsure = false;
  std::vector<std::string> artifacts;

  bool SameState(const BuildGroup& other) const {
    return names == other.names && dependency == other.dependency && unsure == other.unsure;
  }
};

struct VersionHistory {
  std::string version;
  std::vector<BuildGroup> groups;
};

struct Timeline {
  Ecosystem ecosystem = Ecosystem::kConda;
  std::string package;
  Platform platform;
  std::vector<VersionHistory> versions;  // Every indexed one, oldest first.
};

enum class HistoryState : uint8_t { kExported, kRelative, kAbsent, kUnknown };
constexpr auto Spellings(HistoryState) {
  return Spelled("exported", "relative", "absent", "unknown");
}

struct HistoryResult {
  Reading reading;
  std::vector<Relative> names;  // Without occurrences. One that was asked for has no differences.
  std::vector<Timeline> timelines;
  bool found = false;  // Some build has a name that was asked for.
  bool cut = false;    // There are more packages.
  Searched searched;

  HistoryState StateOf(const BuildGroup& group) const {
    if (!group.names.empty() && names[group.names[0]].comparison.differences.empty())
      return HistoryState::kExported;
    if (group.unsure) return HistoryState::kUnknown;
    return group.names.empty() ? HistoryState::kAbsent : HistoryState::kRelative;
  }
};

// search.
struct SearchResult {
  std::string pattern;
  bool ignores_case = false;
  Paging paging;
  std::vector<std::string> names;  // Sorted.
  Searched searched;
};

// One library or version node of one artifact.
struct LibraryMatch {
  ArtifactPtr artifact;
  Platform platform;
  BinaryKind kind = BinaryKind::kShared;
  std::string path;
  std::string name;
  NameRole role = NameRole::kSoname;
  bool vendored = false;  // It has the name only once auditwheel's hash is taken out.
  std::string library;    // That a needed version is expected in.
  std::string target;     // Of a symlink.
  bool outside = false;   // The target is no binary of this artifact.
  std::vector<std::string> target_packages;  // That hold such a target.
};

// who-provides, who-needs.
struct LibraryResult {
  Side side = Side::kExport;
  std::string name;
  Paging paging;
  std::vector<LibraryMatch> matches;
  std::vector<Availability> availability;
  std::vector<std::string> other_names;  // For a miss: those of other releases of the library.
  Searched searched;
};

// diff.
struct ExportChange {
  std::string name;
  std::string version;
  std::string path;
  // A weak C++ symbol that no indexed build imports. Whoever uses a template or an inline function
  // compiles their own.
  bool harmless = false;
  // For one that changed.
  std::string new_name;
  std::string new_version;
  Comparison comparison;
};

struct LibraryChange {
  std::string old_path;  // Empty for a library that is new, and the next for one that is gone.
  std::string new_path;
  std::string old_soname;
  std::string new_soname;
  uint64_t lost_exports = 0;      // Removed, changed, or moved to where it does not link.
  uint64_t breaking_exports = 0;  // Those of them that are not harmless.
  bool is_linkable =
      false;  // The old one is for other packages to link: no module, program or vendored copy.
  std::string dependency;  // Of the new artifact, that now has the library. `new_path` is in that.

  bool loses_file =
      false;  // Nothing is called by its SONAME any more, so the loader cannot find it.

  bool may_be_in_dependency =
      false;  // It is gone, and a dependency that is not indexed may have it.
  bool leaves_search_path =
      false;  // It is in another folder, and importing its package does not load it.

  bool BreaksSoname() const {
    return (breaking_exports > 0 || loses_file) && !new_path.empty() && old_soname == new_soname &&
           is_linkable;
  }
  bool NeedsRebuild() const {
    return is_linkable && !may_be_in_dependency &&
           (new_path.empty() || old_soname != new_soname || leaves_search_path);
  }
};

// A package that imports what is gone.
struct DiffImporter {
  Ecosystem ecosystem = Ecosystem::kConda;
  std::string package;
  std::vector<std::string> versions;
  std::vector<std::string> symbols;
  std::vector<std::string> libraries;  // As in CompatCell.
  bool refuses_numpy = false;
};

enum class DiffVerdict : uint8_t { kCompatible, kRebuild, kBreaks, kUnknown };
constexpr auto Spellings(DiffVerdict) {
  return Spelled("compatible", "rebuild", "breaks", "unknown");
}

struct DiffResult {
  DiffVerdict verdict = DiffVerdict::kCompatible;
  ArtifactPtr old_artifact;
  ArtifactPtr new_artifact;
  Platform platform;
  uint64_t other_builds = 0;  // That the two specifications also match.
  // The lists are cut at the limit; the counts are whole.
  uint64_t removed_count = 0;
  uint64_t added_count = 0;
  uint64_t changed_count = 0;
  uint64_t kept_count = 0;
  std::vector<ExportChange> removed;
  std::vector<ExportChange> added;
  std::vector<ExportChange> changed;
  std::vector<LibraryChange> libraries;  // Those with a change.
  std::vector<DiffImporter> importers;
  std::vector<std::string>
      unjudged;  // Packages that miss something which one that is not indexed may have.
  bool breaks_numpy_abi = false;  // It is the step from NumPy 1.x to 2.
};

// symbols.
struct SymbolsResult {
  Side side = Side::kExport;
  Paging paging;
  std::vector<Match> matches;
  uint64_t artifacts = 0;
  Searched searched;
};

// list, show. Only `show` reads the contents.
struct ArtifactsResult {
  bool with_contents = false;
  Paging paging;
  std::vector<Artifact> artifacts;
  std::vector<std::string> similar;  // Packages whose names are like one that is not indexed.
  Searched searched;
};

}  // namespace symdb
