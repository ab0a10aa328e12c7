// The facts about a symbol or a version that no loaded library has.
//
// `ext.so: undefined symbol: parse` names only the consumer. So each library in its scope is a
// suspect, its own needs first, and judge/provider.h chooses by what this machine and the index
// show of each.
#include "diagnose/facts/missing_definition.h"

#include <algorithm>

#include "core/abi/signature.h"
#include "core/abi/version_node.h"
#include "core/base/add_once.h"
#include "core/records/home.h"
#include "diagnose/facts/altered_files.h"
#include "diagnose/facts/copies.h"
#include "diagnose/facts/declared_range.h"
#include "diagnose/facts/holders.h"
#include "diagnose/facts/lookalike.h"
#include "diagnose/facts/provider_history.h"
#include "judge/provider.h"
#include "judge/system.h"

namespace symdb {
namespace {

using Suspects = std::vector<const Loaded*>;

const Loaded* LibraryNamed(const LoadFailure& failure, std::string_view name) {
  if (name.empty()) return nullptr;
  if (const Loaded* need = failure.process->NeedOf(*failure.Consumer(), name)) return need;
  for (const Loaded& object : failure.process->objects) {
    if (object.binary().soname == name || std::ranges::count(object.names, name) > 0)
      return &object;
  }
  return nullptr;
}

Suspects LibrariesInScope(const LoadFailure& failure) {
  std::vector<uint32_t> order = failure.Consumer()->needs;
  order.insert(order.end(), failure.process->scope.begin(), failure.process->scope.end());
  Suspects suspects;
  for (const uint32_t index : order) {
    if (index != failure.consumer) AddOnce(suspects, &failure.process->objects[index]);
  }
  return suspects;
}

const Loaded* FindNearestName(const Suspects& suspects, const Symbol& symbol, Facts& facts) {
  const Loaded* holder = nullptr;
  for (const Loaded* library : suspects) {
    const std::optional<Lookalike> one = FindLookalike(*library->file, symbol.name);
    if (!one || (facts.nearest && one->comparison.distance >= facts.nearest->comparison.distance))
      continue;
    facts.nearest = {{std::string(one->name), one->comparison}, Basis::kFiles};
    holder = library;
  }
  return holder;
}

// A library that is linked without versions names none, even for the standard library's symbols.
const Loaded* StandardLibraryFor(const Suspects& suspects, const Symbol& symbol) {
  const Signature signature = Signature::Of(symbol.name);
  if (!signature.cxx || signature.path[0].name != "std" || signature.path.size() < 2 ||
      Contains(symbol.name, "St3__1"))
    return nullptr;
  const auto runtime = std::ranges::find_if(
      suspects, [](const Loaded* one) { return one->binary().soname.starts_with("libstdc++."); });
  return runtime != suspects.end() ? *runtime : nullptr;
}

// Other projects have names like PyArray_New too.
bool InterpreterHasFamily(const Suspects& suspects, std::string_view name) {
  ConsumePrefix(name, "_");
  const std::string_view family = name.substr(0, name.find('_') + 1);
  return !family.empty() && std::ranges::any_of(suspects, [&](const Loaded* library) {
    return library->file->Exports("PyModule_Create2") &&
           std::ranges::any_of(library->file->exports(),
                               [&](const Symbol& one) { return one.name.starts_with(family); });
  });
}

// The provider, the consumer and, if the provider is not known, each library that it needs.
Fact<AlteredFile> FindAlteredParty(const Inspection& inspection, const LoadFailure& failure,
                                   const Loaded* provider) {
  const Loaded& consumer = *failure.Consumer();
  if (provider != nullptr) {
    Fact<AlteredFile> altered = FindChangedFile(inspection, provider->real_path);
    if (!altered) altered = FindUnownedFile(inspection, provider->real_path);
    altered.value.lacks_it = true;
    if (altered) return altered;
  }
  if (Fact<AlteredFile> altered = FindChangedFile(inspection, consumer.real_path)) return altered;
  if (provider == nullptr) {
    for (const uint32_t need : consumer.needs) {
      const std::string& path = failure.process->objects[need].real_path;
      if (Fact<AlteredFile> altered = FindChangedFile(inspection, path)) return altered;
    }
  }
  if (inspection.owners.EnclosingPackage(consumer.real_path) == nullptr) return {};
  return FindUnownedFile(inspection, consumer.real_path);
}

Fact<Holder> FindUnlinkedHolder(const Inspection& inspection, const Attempt& attempt,
                                const LoadFailure& failure, const Symbol& symbol, bool of_system) {
  const std::vector<std::string> paths = FindHolders(inspection, symbol, of_system);
  const auto is_copy = [&](const Loaded* one) {
    return LibraryStem(one->real_path) == LibraryStem(paths[0]);
  };
  if (paths.empty() || std::ranges::any_of(LibrariesInScope(failure), is_copy)) return {};

  Holder holder{{inspection.owners.Refer(paths[0]), {paths.begin() + 1, paths.end()}}};
  const std::string& soname = inspection.tree.Object(paths[0])->binary().soname;
  holder.soname = soname.empty() ? std::string(BaseName(paths[0])) : soname;
  const InstalledPackage* from = inspection.owners.Owner(failure.Consumer()->real_path);
  const InstalledPackage* to = inspection.owners.Owner(paths[0]);
  holder.related =
      from == nullptr || to == nullptr || from == to || inspection.environment.Requires(*from, *to);
  const std::string real_path = inspection.tree.RealPath(paths[0]);
  for (const LoadFailure& caught : attempt.caught) {
    if (std::ranges::count(caught.process->objects, real_path, &Loaded::real_path) == 0) continue;
    holder.failed_preload = {caught.message};
    if (IsDriverLibrary(LibraryOf(caught.failure)))
      holder.missing_driver = LibraryOf(caught.failure);
    break;
  }
  return {holder, holder.related && paths.size() == 1 ? Basis::kFiles : Basis::kInferred};
}

// A DLL has no SONAME.
LibraryKind KindOf(const Loaded& library) {
  const Binary& binary = library.binary();
  return KindOfLibrary(binary.platform.os,
                       binary.soname.empty() ? BaseName(library.real_path) : binary.soname);
}

// The system's libxml2.so.2 is taken once the environment's package has moved on to libxml2.so.16.
std::optional<PackageRef> OwnerOfOtherRelease(const Inspection& inspection, const Loaded& library) {
  const std::string& soname = library.binary().soname;
  std::optional<PackageRef> owner;
  if (soname.empty() || IsOfSystem(KindOf(library))) return owner;
  for (const std::string& path : inspection.environment.libraries) {
    if (LibraryStem(path) != LibraryStem(soname) || IsVendored(path)) continue;
    if (BaseName(path) == soname) return std::nullopt;
    if (!owner) owner = inspection.owners.Refer(path).package;
  }
  return owner;
}

// Without evidence for a file, only the package of a suspect is named.
void AddDeclaredRanges(const Inspection& inspection, const Loaded* provider,
                       const Suspects& suspects, Facts& facts) {
  const Environment& environment = inspection.environment;
  const PackageRef& consumer = *facts.consumer_package;
  const std::vector<Requirement> requirements =
      environment.RequirementsOf(*environment.Find(consumer));
  for (const Loaded* library : provider != nullptr ? Suspects{provider} : suspects) {
    FileRef file = inspection.owners.Refer(library->real_path);
    if (provider == nullptr) file.path.clear();
    if (!inspection.owners.InEnvironment(library->real_path))
      file = {.package = OwnerOfOtherRelease(inspection, *library)};
    if (file.package) AddDeclaredRange(consumer, requirements, file, facts);
  }
  // Nearly every package is past some lower bound, so that alone singles none out.
  const bool singled_out =
      provider != nullptr ||
      std::ranges::all_of(facts.linked_packages, [&](const PackageRef& linked) {
        return linked == consumer || linked == facts.range_floor->provider.package;
      });
  if (!singled_out || (provider == nullptr && facts.linked_packages.empty()))
    facts.range_floor = {};
}

// A copy from outside may be in use only because the environment's own is gone.
Fact<AlteredFile> FindDeletedCopy(const Inspection& inspection, const Suspects& suspects) {
  for (const Loaded* library : suspects) {
    if (library->names.empty() || inspection.owners.InEnvironment(library->real_path)) continue;
    if (Fact<AlteredFile> gone = FindDeletedLibrary(inspection, library->names[0])) return gone;
  }
  return {};
}

// As libm keeps __pow_finite: a module that was not linked with it cannot have the name.
Fact<HiddenVersion> FindHiddenVersion(const Suspects& suspects, const Symbol& symbol) {
  if (!symbol.attributes.version.empty()) return {};
  for (const Loaded* library : suspects) {
    if (!library->file->Exports(symbol.name)) continue;
    const SymbolAttributes& kept =
        std::ranges::find(library->file->exports(), symbol.name, &Symbol::name)->attributes;
    if (kept.traits.hidden_version)
      return {{library->real_path, std::string(kept.version)}, Basis::kFiles};
  }
  return {};
}

// The first suspect for which each kind of evidence was found, or null.
struct FoundEvidence : SuspectEvidence {
  const Suspects& suspects;
  const Loaded* with_other_copy = nullptr;
  const Loaded* with_other_builds = nullptr;
  const Loaded* with_other_form = nullptr;

  explicit FoundEvidence(const Suspects& all) : suspects(all) {}
  OtherBuilds InOtherBuilds(size_t i) override {
    return suspects[i] == with_other_builds ? OtherBuilds::kHaveIt : OtherBuilds::kLackIt;
  }
  bool OtherCopyHasIt(size_t i) override { return suspects[i] == with_other_copy; }
  bool HasOtherForm(size_t i) override { return suspects[i] == with_other_form; }
};

// A finding proves what it says of its provider, so the symbol's name alone is not enough here.
const Loaded* ProviderByEvidence(const Symbol* symbol, FoundEvidence& evidence) {
  std::vector<Suspect> suspects;
  suspects.reserve(evidence.suspects.size());
  for (const Loaded* library : evidence.suspects)
    suspects.push_back(Suspect::Seen(BaseName(library->real_path)));
  const Provider provider = FindProvider(
      symbol != nullptr ? SymbolWords::Of(symbol->name) : SymbolWords(), "", suspects, evidence);
  const bool is_shown = provider.kind == Provider::Kind::kSeen && !provider.is_by_name_alone;
  return is_shown ? evidence.suspects[provider.suspect] : nullptr;
}

void AddProvider(const Inspection& inspection, const Loaded& provider, Basis basis, Facts& facts) {
  facts.provider = {inspection.owners.Refer(provider.real_path), basis};
  facts.library_kind = KindOf(provider);
  if (facts.library_kind == LibraryKind::kCompilerRuntime &&
      !provider.binary().file_version.empty())
    AddSourcesOfRuntime(inspection, provider, facts);
  std::string_view series = VersionOf(*facts.failure);
  if (series.empty() && facts.library_kind == LibraryKind::kCompilerRuntime) series = "GLIBCXX_3";
  const std::string newest =
      series.empty() ? "" : NewestVersionNode(provider.binary().versions_defined, series);
  if (!newest.empty()) facts.newest_version = {newest, Basis::kFiles};
  facts.has_under_other_version =
      std::ranges::any_of(SymbolsOf(*facts.failure),
                          [&](const Symbol& one) { return provider.file->Exports(one.name); });
}

void AddConsumer(const Inspection& inspection, const LoadFailure& failure, Facts& facts) {
  facts.libraries_in_scope = failure.process->scope.size();
  for (const uint32_t need : failure.Consumer()->needs) {
    const Loaded& library = failure.process->objects[need];
    const InstalledPackage* owner = inspection.owners.Owner(library.real_path);
    if (owner != nullptr && !IsOfSystem(KindOf(library)))
      AddOnce(facts.linked_packages, owner->Ref());
  }
}

void AddSymbol(const Inspection& inspection, const Attempt& attempt, const LoadFailure& failure,
               Facts& facts) {
  const Symbol symbol = *facts.symbol();
  if (IsPythonApi(symbol.name))
    facts.interpreter_has_family = InterpreterHasFamily(LibrariesInScope(failure), symbol.name);
  facts.hidden_version = FindHiddenVersion(LibrariesInScope(failure), symbol);
  facts.looks_like_own = LazyFact<bool>::From([&failure, symbol] {
    return Fact<bool>{LooksLikeOwn(*failure.Consumer()->file, symbol.name), Basis::kInferred};
  });
  const auto holder = [&](bool of_system) {
    return LazyFact<Holder>::From([&inspection, &attempt, &failure, symbol, of_system] {
      return FindUnlinkedHolder(inspection, attempt, failure, symbol, of_system);
    });
  };
  facts.holder = holder(false);
  facts.system_holder = holder(true);
}

}  // namespace

Status AddMissingDefinitionFacts(const Inspection& inspection, const Attempt& attempt,
                                 const LoadFailure& failure, Facts& facts) {
  const Host& host = inspection.environment.host;
  const Symbol* symbol = facts.symbol();
  const Supplies supplies = [&](const ObjectFile* file) {
    if (file == nullptr || !file->sound() || file->binary().platform != host.platform) return false;
    return symbol != nullptr ? file->Satisfies(*symbol, host.libc)
                             : file->DefinesVersion(VersionOf(*facts.failure));
  };
  AddConsumer(inspection, failure, facts);
  if (symbol != nullptr) AddSymbol(inspection, attempt, failure, facts);

  const std::string_view named =
      symbol != nullptr ? symbol->attributes.origin : LibraryOf(*facts.failure);
  const Loaded* provider = LibraryNamed(failure, named);
  if (!named.empty()) facts.linked = {true, Basis::kFiles};
  const Suspects suspects = provider != nullptr ? Suspects{provider} : LibrariesInScope(failure);

  const Loaded* shadowing = FindLosingCopy(inspection, attempt, failure, suspects, supplies, facts);
  if (shadowing == nullptr) shadowing = FindUnsearchedCopy(inspection, suspects, supplies, facts);
  ASSIGN_OR_RETURN(const Loaded* indexed, FindProviderHistory(inspection, suspects, facts));
  FoundEvidence evidence(suspects);
  evidence.with_other_copy = shadowing;
  evidence.with_other_builds = indexed;
  if (shadowing == nullptr && symbol != nullptr)
    evidence.with_other_form =
        FindNearestName(indexed != nullptr ? Suspects{indexed} : suspects, *symbol, facts);
  if (provider == nullptr) provider = ProviderByEvidence(symbol, evidence);

  facts.altered_file = LazyFact<AlteredFile>::From([&inspection, &failure, provider] {
    return FindAlteredParty(inspection, failure, provider);
  });
  if (const Fact<AlteredFile> gone =
          FindDeletedCopy(inspection, provider != nullptr ? Suspects{provider} : suspects)) {
    facts.altered_file = gone;
    facts.other_copies.clear();
  }
  for (const Loaded* library : suspects) {
    const std::string path = Absolute(host, library->found.path);
    if (const Fact<AlteredFile> link = FindOverwrittenLink(inspection, path, supplies))
      facts.altered_file = link;
  }
  if (facts.consumer_package) AddDeclaredRanges(inspection, provider, suspects, facts);
  if (provider != nullptr) {
    AddProvider(inspection, *provider, Basis::kFiles, facts);
  } else if (const Loaded* runtime =
                 symbol != nullptr ? StandardLibraryFor(suspects, *symbol) : nullptr) {
    AddProvider(inspection, *runtime, Basis::kInferred, facts);
  }
  return OkStatus();
}

}  // namespace symdb
