// The facts about an undefined symbol in a pasted text.
//
// The text names the consumer and the symbol, and the index says who exports that. The rest of a
// post often holds more: `pip list` gives the installed version, ldd what is linked and from where,
// and nm what the provider has instead. Each possible provider gets its own set of facts.
#include "diagnose/facts/text_symbol.h"

#include <algorithm>

#include "core/abi/demangle.h"
#include "core/abi/signature.h"
#include "core/abi/version_node.h"
#include "core/records/home.h"
#include "diagnose/facts/text_clues.h"
#include "diagnose/facts/text_indirect_error.h"
#include "diagnose/facts/text_providers.h"
#include "judge/data/packages.h"
#include "judge/indexed.h"
#include "judge/system.h"

namespace symdb {
namespace {

std::string ConsumerStem(const ReportedError& error) {
  return std::string(LibraryStem(ReplaceAll(error.consumer, "\\", "/")));
}

// Those for the text's architecture or, if there are none, for any.
StatusOr<Occurrences> FindExports(Index& index, const SymbolSpec& symbol, const System& system) {
  ASSIGN_OR_RETURN(Occurrences found,
                   index.Lookup(symbol, Side::kExport, {.os = system.os, .arch = system.arch}));
  if (!found.matches.empty() || !system.arch) return found;
  return index.Lookup(symbol, Side::kExport, {.os = system.os});
}

Status AddRelatives(Index& index, const Subject& subject, const Clues& clues, Facts& facts) {
  constexpr size_t kMostRelatives = 6;
  ASSIGN_OR_RETURN(const std::vector<Relative> relatives, index.Relatives(subject, false));
  for (const Relative& relative : relatives) {
    if (facts.relatives.size() == kMostRelatives) break;
    ASSIGN_OR_RETURN(Occurrences found,
                     index.Lookup({{relative.name}}, Side::kExport, {.os = facts.system.os}));
    std::erase_if(found.matches, [](const Match& match) { return IsVendored(match.path); });
    if (found.matches.empty()) continue;
    const bool other_arch =
        clues.arch && std::ranges::none_of(found.matches, [&](const Match& match) {
          return match.platform.arch == clues.arch;
        });
    facts.relatives.push_back({.name = relative.name,
                               .comparison = relative.comparison,
                               .builds = BuildsOf(found.matches),
                               .other_arch = other_arch});
  }
  return OkStatus();
}

// The same function in the other string ABI, in lines of nm or in builds of a listed version.
void AddStringAbiTwin(const Clues& clues, std::string_view name, Facts& facts) {
  const Signature signature = Signature::Of(name);
  for (const std::string& other : clues.exports) {
    if (other == name || RelativeKeyOf(other).base != RelativeKey::Of(signature).base) continue;
    const Comparison comparison = Compare(signature, Signature::Of(other));
    if (comparison.Only(Difference::kStringAbi))
      facts.nearest = {{other, comparison}, Basis::kText};
  }
  const auto twin = std::ranges::find_if(facts.relatives, [](const RelatedName& one) {
    return one.comparison.Only(Difference::kStringAbi);
  });
  if (twin == facts.relatives.end()) return;
  for (const ArtifactPtr& build : twin->builds) {
    const Clues::Package* listed = FindListed(clues, build->name);
    if (listed == nullptr || !listed->version.starts_with(build->version) ||
        facts.listed_twin->same_source)
      continue;
    const bool same_source = PublicVersion(listed->version) == build->version &&
                             clues.EcosystemOf(*listed) == build->ecosystem;
    facts.listed_twin = {{AsListed(clues, PackageRef::Of(*build)), same_source}, Basis::kText};
  }
}

// The libraries that ldd shows outside the environment, other than the system's own.
void AddOutsideCopies(const Clues& clues, const Occurrences& exports, Facts& facts) {
  for (const Clues::Resolution& line : clues.resolutions) {
    if (clues.prefixes.empty() || !clues.IsOutsideEnvironment(line.path)) continue;
    const bool is_provider = std::ranges::any_of(exports.matches, [&](const Match& match) {
      return LibraryStem(match.path) == LibraryStem(line.name);
    });
    const bool of_system = line.path.starts_with("/lib") || line.path.starts_with("/usr/lib") ||
                           IsOfSystem(KindOfLibrary(Os::kLinux, line.name)) ||
                           IsDriverLibrary(line.name);
    if (is_provider || !of_system)
      facts.outside_copies.push_back(
          {{line.name, line.path}, is_provider, !HostPackageOf(line.name).empty()});
  }
}

// Then it was compiled against the headers that are installed.
bool IsUsersOwnBuild(const ReportedError& error, const Clues& clues, bool indexed) {
  if (error.kind == ReportedError::Kind::kLink) return true;
  const std::string& path = error.consumer;
  const bool elsewhere = clues.IsOutsideEnvironment(path) && PackageOfPath(path).empty() &&
                         !path.starts_with("/usr/lib") && !path.starts_with("/lib");
  return !indexed && (clues.builds_from_source || elsewhere);
}

// Whether the consumer's needs name the library, if the text or the index shows them.
Fact<bool> IsLinked(const ReportedError& error, const Clues& clues,
                    std::span<const std::string> indexed_needs, std::string_view library) {
  const auto same = [&](std::string_view name) {
    return LibraryStem(name) == LibraryStem(library);
  };
  if (error.kind == ReportedError::Kind::kLink) return {};
  // A version, or the name of the library that dyld expected, comes from linking.
  if (!error.symbol_version.empty() || !error.provider.empty()) return {true, Basis::kText};
  size_t lines = 0;
  bool complete = true;  // ldd cannot list the needs of a library that it does not find.
  for (const Clues::Resolution& line : clues.resolutions) {
    if (!line.subject.empty() && LibraryStem(line.subject) != ConsumerStem(error)) continue;
    if (same(line.name)) return {true, Basis::kText};
    ++lines;
    complete = complete && !line.path.empty();
  }
  if (complete && lines > 3) return {false, Basis::kText};
  // Otherwise it may still come by way of another library.
  if (std::ranges::any_of(indexed_needs, same)) return {true, Basis::kText};
  return {};
}

// An indexed file of the consumer's name that imports the symbol, and is of no other package than
// the text shows. Its path is empty if there is none.
StatusOr<Binary> IndexedConsumer(Index& index, const ReportedError& error,
                                 const Occurrences& imports) {
  const std::string stem = ConsumerStem(error);
  const std::string folder = PackageOfPath(error.consumer);
  for (auto match = imports.matches.rbegin(); match != imports.matches.rend(); ++match) {
    if (LibraryStem(match->path) != stem || IsVendored(match->path)) continue;
    const bool in_package = IsPrivateLibrary(*match->artifact, match->path);
    if (!in_package || folder.empty() || PackageOfPath("site-packages/" + match->path) == folder)
      return BinaryOf(index, *match);
  }
  return Binary();
}

// Every C++ library that is linked statically exports some of these, and none is their home.
bool IsOfStandardLibrary(const ReportedError& error, std::string_view name) {
  const Signature signature = Signature::Of(name);
  return error.os == Os::kLinux && error.kind != ReportedError::Kind::kLink && signature.cxx &&
         signature.path.size() > 1 && signature.path[0].name == "std" && !Contains(name, "St3__1");
}

// The name is exported, but never under the version that is asked for.
void AddOtherVersions(const ReportedError& error, const Occurrences& exports, Facts& facts) {
  if (error.symbol_version.empty()) return;
  for (const Match& match : exports.matches) {
    const bool is_home =
        IsNamedAfter(match.name, match.path) ||
        SplitVersionNode(match.version).first == SplitVersionNode(error.symbol_version).first;
    if (!is_home || match.version == error.symbol_version || IsVendored(match.path) ||
        match.kind != BinaryKind::kShared)
      continue;
    facts.has_under_other_version = true;
    facts.exporters.builds.push_back(match.artifact);
    facts.exporters.library = BaseName(match.path);
    facts.provider = {
        {facts.exporters.library, PackageRef{match.artifact->ecosystem, match.artifact->name}},
        Basis::kText};
  }
}

LibraryKind KindOfProvider(const ReportedError& error,
                           std::span<const PossibleProvider> providers) {
  const std::string& version = error.symbol_version;
  if (error.os == Os::kMacos &&
      (error.provider.starts_with("/usr/lib/") || error.provider.starts_with("/System/")))
    return LibraryKind::kMacosSystem;
  if (version.starts_with("GLIBC_")) return LibraryKind::kGlibc;
  const bool added_to_runtime =
      !providers.empty() &&
      KindOfLibrary(Os::kLinux, providers[0].library) == LibraryKind::kCompilerRuntime &&
      providers[0].availability->versions[0].absent();
  if (version.starts_with("GLIBCXX_") || version.starts_with("CXXABI_") ||
      IsOfStandardLibrary(error, error.symbol) ||
      (added_to_runtime && error.symbol.starts_with("_Z")))
    return LibraryKind::kCompilerRuntime;
  return LibraryKind::kOrdinary;
}

// The package of which more indexed builds would help most.
std::optional<WantedPackage> PackageToIndex(const ReportedError& error, const Clues& clues,
                                            std::string_view name,
                                            std::span<const std::string> needed,
                                            std::span<const PossibleProvider> providers) {
  if (!providers.empty()) {
    const Availability& package = *providers[0].availability;
    return WantedPackage{package.ecosystem, package.package,
                         providers[0].listed != nullptr ? providers[0].listed->version : ""};
  }
  const Signature signature = Signature::Of(name);
  const std::string& outermost = signature.path[0].name;
  std::string project;
  if (signature.path.size() > 1 && FindListed(clues, outermost) != nullptr) project = outermost;
  for (const ImportRecipe& recipe : Packages().recipes) {
    if (project.empty() &&
        (FindListed(clues, recipe.folder) != nullptr || outermost == recipe.folder))
      project = recipe.folder;
  }
  for (const std::string& library : needed) {
    std::string_view stem = LibraryStem(library);
    ConsumePrefix(stem, "lib");
    if (project.empty() && FindListed(clues, stem) != nullptr) project = stem;
  }
  if (project.empty()) project = PackageOfPath(error.consumer);
  if (project.empty()) return std::nullopt;
  const PackageRef package = AsListed(clues, {Ecosystem::kWheel, project});
  return WantedPackage{package.ecosystem, package.name, package.version};
}

}  // namespace

StatusOr<TextFacts> FactsOfSymbolError(const ReportedError& error, const Clues& clues, Index& index,
                                       Facts facts) {
  ASSIGN_OR_RETURN(const Subject subject, index.Understand(error.symbol));
  const std::string& name = subject.spec.names.empty() ? error.symbol : subject.spec.names[0];
  facts.raw_name = std::make_shared<const std::string>(name);
  facts.failure = MissingSymbols{
      {{*facts.raw_name, {.version = error.symbol_version, .origin = error.library}}}};
  ASSIGN_OR_RETURN(const Occurrences exports, FindExports(index, subject.spec, facts.system));
  ASSIGN_OR_RETURN(const Occurrences imports,
                   index.Lookup(subject.spec, Side::kImport, {.os = error.os}));
  ASSIGN_OR_RETURN(const Binary indexed_consumer, IndexedConsumer(index, error, imports));
  Closeness closeness(error, clues, index, indexed_consumer.needed, imports.matches);
  ASSIGN_OR_RETURN(std::vector<PossibleProvider> providers,
                   FindPossibleProviders(error, clues, index, exports, closeness));
  if (IsOfStandardLibrary(error, name))
    std::erase_if(providers, [](const PossibleProvider& one) {
      return KindOfLibrary(Os::kLinux, one.library) != LibraryKind::kCompilerRuntime;
    });
  if (providers.empty()) AddOtherVersions(error, exports, facts);
  RETURN_IF_ERROR(AddRelatives(index, subject, clues, facts));
  AddStringAbiTwin(clues, name, facts);
  AddOutsideCopies(clues, exports, facts);
  facts.consumer_is_indexed = !indexed_consumer.path.empty();
  facts.built_by_user = IsUsersOwnBuild(error, clues, facts.consumer_is_indexed);
  facts.consumer_is_known = facts.consumer_package &&
                            (facts.consumer_is_indexed || !facts.consumer_package->version.empty());
  facts.names_string_abi =
      MentionsOldString(name) ? clues.has_old_abi_wheel : clues.has_new_abi_wheel;
  facts.library_kind = KindOfProvider(error, providers);
  if (!error.provider.empty()) facts.provider = {{error.provider}, Basis::kText};

  TextFacts result{.wanted =
                       PackageToIndex(error, clues, name, indexed_consumer.needed, providers)};
  if (providers.empty()) {
    result.readings.push_back(std::move(facts));
    return result;
  }
  NotePlatform(providers[0].availability->platform.arch, facts);
  facts.exporters.builds = providers[0].builds;
  for (const PossibleProvider& provider : providers) {
    Facts& reading = result.readings.emplace_back(facts);
    const PackageRef package = AsListed(clues, PackageRef::Of(*provider.builds[0]));
    reading.provider = {{provider.library, package}, Basis::kText};
    reading.linked = IsLinked(error, clues, indexed_consumer.needed, provider.library);
    reading.is_published_plugin = facts.consumer_package && !facts.built_by_user &&
                                  !HostPackageOf(provider.library).empty() &&
                                  !SameProject(facts.consumer_package->name, package.name);
    reading.history = {provider.History(), Basis::kText};
    reading.age = provider.AgeOfListed(clues);
    RETURN_IF_ERROR(AddListedRange(clues, index, reading));
    reading.range_floor = {};  // The history says more.
    // A package is never too new or too old for its own file.
    if (facts.consumer_package && SameProject(facts.consumer_package->name, package.name)) {
      reading.history.value.absent_before.clear();
      reading.history.value.absent_after.clear();
      reading.age = {};
    }
  }
  return result;
}

}  // namespace symdb
