// All that is known about one failure. This is the only input of the rules.
//
// doctor fills it from an environment's files, explain from a text, and check from a package, each
// with the index's help. What one of them cannot see stays unknown. "It" is the missing symbol,
// version or library.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/abi/system_habits.h"
#include "core/results/remedy.h"
#include "diagnose/facts/fact.h"

namespace symdb {

// The indexed builds of the provider.
struct BuildHistory {
  ExportedBy exporters;                    // Those that have it, oldest first.
  std::vector<std::string> absent_before;  // The versions before those, which lack it.
  std::vector<std::string> absent_after;
  bool in_newest = false;
  // Those to suggest where no model can try one, oldest first.
  std::vector<ArtifactPtr> suggestions;
};

// Where the provider's version stands towards the versions that have it.
enum class Age : uint8_t {
  kOlder,
  kSameVersion,  // Builds of this very version have it.
  kBetween,
  kNewer,
};

// A library that has it, and that the consumer does not link.
struct Holder {
  UnlinkedHolder evidence;
  std::string soname;
  bool related = false;  // The consumer's package holds it or requires it, or either has none.
  std::optional<FailedPreload> failed_preload;
  std::string missing_driver;  // The library for want of which that preload fails.
};

// The provider's version is outside the range that the consumer's package declares.
struct RangeBreach {
  BrokenRequirement requirement;
  FileRef provider;  // Its path is empty unless there is evidence for one file.
  Age age = Age::kNewer;
  std::string versions;  // That are allowed.
};

// The provider is within the declared range, and of a later series than its lower bound.
struct RangeFloor {
  LowerBound bound;
  FileRef provider;
  std::string series;          // Of the bound, such as "6.6".
  bool built_against = false;  // The bound is surely what the consumer was built with.
};

// A library that ldd shows outside the environment.
struct OutsideCopy {
  LoadedCopy copy;
  bool is_provider = false;  // Indexed builds of it have the symbol.
  bool plugin_host = false;  // It is of a package whose libraries all come from one place.
};

// A relative in the other string ABI, in builds of a version that the text lists.
struct ListedTwin {
  PackageRef package;
  bool same_source = false;  // The version alone does not tell a vendor's build from the published.
};

struct Facts {
  Setting setting = Setting::kEnvironment;
  System system;
  FileRef interpreter;  // Empty if it is not there to read.
  // Empty for a flaw in a package that makes nothing fail yet. Of several missing symbols, the rest
  // of these facts are about the first.
  std::optional<Failure> failure;
  Basis basis = Basis::kFiles;  // Of the failure.
  Fact<FailedStart> start;      // The failure itself, or what a missing library comes down to.
  bool has_index = false;
  // Holds the text of a symbol that the index had to mangle for a pasted error.
  std::shared_ptr<const std::string> raw_name;

  // In place of a failure, with what would mend it.
  Fact<Flaw> flaw;
  std::vector<Remedy> remedies_of_flaw;

  // --- The consumer.
  FileRef consumer;
  std::optional<PackageRef> consumer_package;
  bool built_by_user = false;
  bool is_published_plugin = false;  // It is installed, and extends the provider's package.
  bool consumer_is_known = false;    // Its package's name is not only read off its folder.
  bool names_string_abi = false;     // As flash-attn's wheels do, with "cxx11abiTRUE".
  bool consumer_is_indexed = false;  // Some indexed build of it needs the symbol.
  Fact<ForeignBuild> foreign_build;
  LazyFact<bool> looks_like_own;            // The symbol is named like some that it defines.
  std::vector<PackageRef> linked_packages;  // Those whose libraries it needs.
  uint64_t libraries_in_scope = 0;

  // --- The provider: the library that should have had it.
  Fact<FileRef> provider;
  LibraryKind library_kind = LibraryKind::kOrdinary;  // Its kind, or that of the missing library.
  Fact<bool> linked;                                  // The consumer names it among its needs.
  Fact<RelatedName> nearest;                          // Among its exports.
  Fact<std::string> newest_version;                   // Of its nodes in the series that is needed.
  std::string named_library;  // The one in which dyld says that it expected the symbol.
  bool is_flat = false;       // It says that it looked in all.
  bool has_under_other_version = false;
  Fact<HiddenVersion> hidden_version;
  bool interpreter_has_family = false;  // Python exports other names that start like the symbol.
  std::string plugin_host;              // The package that is imported to load the missing library.

  // --- Other copies.
  Fact<LoadedCopy> loaded_copy;
  std::vector<OtherCopy> other_copies;
  Fact<EarlierImport> earlier_import;
  std::optional<ImportFirst> better_order;
  Fact<MixedOrigins> mixed_origins;
  std::optional<InstallWithin> hosts_release;  // Of the provider, if the host's copy is loaded too.
  bool in_conda = false;
  std::vector<OutsideCopy> outside_copies;
  std::vector<FileRef> other_releases;
  LazyFact<AlteredFile> altered_file;  // The consumer, the provider or the missing library.

  // --- Who else has it.
  LazyFact<Holder> holder;                             // In the environment.
  LazyFact<Holder> system_holder;                      // Among the system's libraries.
  ExportedBy exporters;                                // In the index, whatever their package.
  Fact<MissingLibraries> missing_libraries;            // All that are missing along with it.
  std::vector<InstallSystemPackages> system_packages;  // That hold those, the likeliest first.
  std::optional<UseLighterPackage> lighter_package;
  Fact<bool> undeclared;  // No dependency of a checked package brings one of those.

  // --- Its history and its relatives, in the index.
  Fact<BuildHistory> history;
  Fact<Age> age;
  std::optional<IdentifiedBuild> identified;
  std::optional<OtherPython> other_python;
  bool links_exporter = false;  // A library of that name is in scope, from some other project.
  std::vector<RelatedName> relatives;  // Nearest first.
  Fact<ListedTwin> listed_twin;

  // --- What is declared, and broken.
  Fact<RangeBreach> range_breach;
  Fact<RangeFloor> range_floor;
  std::vector<BrokenRequirement> absent_requirements;
  Fact<ExceededPromise> exceeded_promise;
  Fact<EscapingPath> escaping_path;
  Fact<bool> calls_other_string_abi;
  // A BrokenRequirement or a MadeForOther, where nothing is known to be missing.
  Fact<Evidence> mismatch;

  // Evidence that goes with whichever cause is found.
  std::vector<Evidence> context;

  template <class Kind>
  const Kind* As() const {
    return failure ? std::get_if<Kind>(&*failure) : nullptr;
  }
  // The library is loaded, and lacks a symbol or a version.
  bool LacksDefinition() const {
    return As<MissingSymbols>() != nullptr || As<MissingVersion>() != nullptr;
  }
  // Null unless the failure is of symbols.
  const Symbol* symbol() const {
    return As<MissingSymbols>() != nullptr ? As<MissingSymbols>()->symbols.data() : nullptr;
  }
  bool FromText() const { return basis == Basis::kText; }
  SystemHabits habits() const;
};

}  // namespace symdb
