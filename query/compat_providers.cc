#include "query/compat_providers.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "core/abi/platform_policy.h"
#include "core/abi/signature.h"
#include "core/base/add_once.h"
#include "query/occurrences.h"
#include "query/relatives.h"

namespace symdb::compat {
namespace {

// The outermost namespace of a C++ name, or the first word of a C one. Empty for the runtime's.
std::string NamespaceOf(std::string_view name) {
  const Signature signature = Signature::Of(name);
  const std::string& first = signature.path[0].name;
  if (signature.cxx && (signature.path.size() > 1 || !signature.special.empty()))
    return first == "std" || first.starts_with("__") ? "" : first;
  const size_t mark = first.find('_', 2);
  return mark == std::string::npos ? "" : first.substr(0, mark + 1);
}

// One that links nothing of the provider's can still be a plug-in of its program.
Scope ScopeOf(const Party& provider, std::span<const std::string> needed) {
  std::vector<std::string> start(needed.begin(), needed.end());
  std::set<std::string> keys;
  for (const std::string& one : needed) keys.insert(KeyOf(provider, one));
  for (const auto& [name, index] : provider.names) {
    const bool other_release =
        !keys.empty() && keys.contains(LibraryKey(name)) && WithoutVendorHash(name) == name;
    if (other_release || (provider.libraries[index].binary.kind == BinaryKind::kExecutable &&
                          provider.build.artifact->name == "python"))
      start.push_back(name);
  }
  Scope scope;
  for (const size_t index : Reachable(provider, start)) scope.push_back(&provider.libraries[index]);
  return scope;
}

bool IsOfCxxRuntime(const std::string& name) {
  const Signature signature = Signature::Of(name);
  return signature.cxx &&
         (signature.path[0].name == "std" || signature.path[0].name.starts_with("__"));
}

// Another instance of a template, or a namesake in another scope, may well be another library's.
bool IsFormOfOneFunction(Difference difference) {
  using enum Difference;
  constexpr std::array kForms = {kStringAbi,   kStdlib,     kInlineNamespace, kAbiTag,
                                 kNameVersion, kParameters, kQualifiers,      kReturnType};
  return std::ranges::count(kForms, difference) > 0;
}

// Its own, and those of its package's libraries that it links.
std::vector<const Binary*> BinariesLoadedWith(const Party& consumer, const Library& library) {
  std::vector<const Binary*> binaries = {&library.binary};
  for (const size_t index : Reachable(consumer, library.binary.needed))
    binaries.push_back(&consumer.libraries[index].binary);
  return binaries;
}

bool HoldsKey(const Party& build, const std::string& key) {
  return std::ranges::any_of(build.names,
                             [&key](const auto& name) { return LibraryKey(name.first) == key; });
}

std::set<std::string> DependencyNames(const Party& build) {
  std::set<std::string> names;
  for (const std::string& text : build.dependencies) {
    if (!Contains(text, "extra")) names.insert(text.substr(0, text.find_first_of(" <>=!~;[(")));
  }
  return names;
}

}  // namespace

// A library that is gone may have moved into a dependency, if the build has gained one.
bool Providers::MayHaveMoved(const Party& build, const std::string& key) {
  if (HoldsKey(build, key)) return false;
  const auto [holders, first] = dependencies_of_holders_.try_emplace(key);
  for (const std::span<const Party> parties : {builds(), witnesses_}) {
    for (size_t i = 0; first && i < parties.size(); ++i) {
      if (HoldsKey(parties[i], key)) holders->second.insert(DependencyNames(parties[i]));
    }
  }
  const std::set<std::string> own = DependencyNames(build);
  return std::ranges::none_of(holders->second, [&own](const std::set<std::string>& theirs) {
    return std::ranges::includes(theirs, own);
  });
}

StatusOr<Providers> Providers::For(Catalog& catalog, ExportFinder& finder,
                                   std::span<const Party> consumers, std::vector<Party> builds,
                                   std::span<const Party> witnesses) {
  std::set<std::string> needed;
  for (const Party& party : consumers) {
    for (const Library& library : party.libraries) {
      for (const std::string& name : library.binary.needed) needed.insert(KeyOf(party, name));
    }
  }
  Providers providers(catalog, finder);
  std::set<std::string_view> names;
  for (Party& party : builds) RETURN_IF_ERROR(AddSplitParts(catalog, needed, party));
  for (const std::span<const Party> parties : {std::span<const Party>(builds), witnesses}) {
    for (const Party& party : parties) {
      providers.files_.insert(party.files.begin(), party.files.end());
      for (const auto& [name, index] : party.names) {
        // Where a wheel has no copy of such a library, the system's serves.
        if (party.build.artifact->ecosystem == Ecosystem::kWheel && IsGccLibrary(name)) continue;
        // Some copies were renamed and kept their SONAME.
        const std::string_view file = BaseName(party.libraries[index].binary.path);
        if (name == file || WithoutVendorHash(file) == file) names.insert(name);
      }
    }
  }
  for (const std::string_view name : names) {
    // A copy that is renamed is the provider's own affair.
    if (WithoutVendorHash(name) == name || needed.contains(std::string(name)))
      providers.keys_.insert(LibraryKey(name));
  }
  providers.builds_ = std::move(builds);
  providers.witnesses_ = witnesses;
  return providers;
}

bool Providers::IsMisplaced(const Party& build, const Party& consumer, const Binary& binary,
                            const std::string& name) {
  const auto [known, first] = searched_places_.try_emplace({&binary, name});
  if (first) known->second = SearchedPlaces(consumer, binary, name);
  const std::vector<std::string>& places = known->second;
  const auto is_in = [&places](const std::set<std::string>& files) {
    return std::ranges::any_of(
        places, [&files](const std::string& place) { return files.contains(place); });
  };
  if (is_in(build.files) || !is_in(files_)) return false;
  // An import of the provider loads it from anywhere, if one of its modules links it.
  return std::ranges::none_of(build.libraries, [&](const Library& one) {
    return Contains(one.binary.installed_path, "site-packages/") &&
           !BaseName(one.binary.path).starts_with("lib") &&
           std::ranges::count(Reachable(build, one.binary.needed), build.names.at(name)) > 0;
  });
}

StatusOr<bool> Providers::AnyHas(const Scope& scope, const Import& import) {
  // On macOS and Windows an import must be in the library that it names, or in one that this
  // re-exports.
  const auto named = [&import](const Library* one) {
    return LibraryKey(compat::LoadName(one->binary.platform.os, one->binary.path)) ==
               import.library ||
           LibraryKey(BaseName(one->binary.soname)) == import.library;
  };
  const bool reexports = std::ranges::any_of(
      scope, [&](const Library* one) { return !one->binary.filtees.empty() && named(one); });
  for (const Library* library : scope) {
    if (library->binary.platform.os != Os::kLinux && !import.library.empty() && !named(library) &&
        !reexports)
      continue;
    ASSIGN_OR_RETURN(const bool has, finder_.Has(*library, import));
    if (has) return true;
  }
  return false;
}

Supply& Providers::SupplyFor(const Party& consumer, const Library& library) {
  std::vector<std::string> needed;
  for (const Binary* binary : BinariesLoadedWith(consumer, library))
    std::ranges::copy(binary->needed, std::back_inserter(needed));
  std::erase_if(needed, [&](const std::string& name) {
    return !OwnsLibrary(KeyOf(consumer, name)) ||
           consumer.names.contains(LoadName(consumer.build.platform.os, name));
  });
  std::ranges::sort(needed);
  needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
  const auto [entry, first] = supplies_.try_emplace({consumer.build.platform, needed});
  Supply& supply = entry->second;
  if (!first) return supply;
  for (const Party& build : builds_) {
    const Scope& scope = supply.scopes.emplace_back(
        build.build.platform == consumer.build.platform ? ScopeOf(build, needed) : Scope());
    const auto is_absent = [&](const std::string& name) {
      return OwnsLibrary(KeyOf(build, name)) &&
             !build.names.contains(LoadName(build.build.platform.os, name));
    };
    const auto needs_absent = [&](const Library* one) {
      return std::ranges::any_of(one->binary.needed, is_absent);
    };
    const bool reaches_part = build.lacks_part && (std::ranges::any_of(needed, is_absent) ||
                                                   std::ranges::any_of(scope, needs_absent));
    const bool moved = std::ranges::any_of(needed, [&](const std::string& name) {
      return is_absent(name) && MayHaveMoved(build, KeyOf(build, name));
    });
    supply.is_partial.push_back(build.has_unreadable || reaches_part || moved);
    supply.linked = supply.linked || !scope.empty();
  }
  for (const Party& build : witnesses_) {
    Scope scope =
        build.build.platform == consumer.build.platform ? ScopeOf(build, needed) : Scope();
    if (!scope.empty()) supply.witness_scopes.push_back(std::move(scope));
  }
  supply.linked = supply.linked || !supply.witness_scopes.empty();
  return supply;
}

StatusOr<const std::vector<bool>*> Providers::Holders(Supply& supply, const Import& import) {
  const auto [holders, first] =
      supply.holders.try_emplace({import.name, Cat(import.version, ' ', import.library)});
  if (!first) return &holders->second;
  for (const Scope& scope : supply.scopes) {
    ASSIGN_OR_RETURN(const bool has, AnyHas(scope, import));
    holders->second.push_back(has);
  }
  if (std::ranges::count(holders->second, true) > 0) supply.held.push_back(import.name);
  return &holders->second;
}

StatusOr<bool> Providers::SomeBuildHas(Supply& supply, const Import& import) {
  ASSIGN_OR_RETURN(const std::vector<bool>* holders, Holders(supply, import));
  bool has = std::ranges::count(*holders, true) > 0;
  for (size_t i = 0; i < supply.witness_scopes.size() && !has; ++i) {
    ASSIGN_OR_RETURN(has, AnyHas(supply.witness_scopes[i], import));
  }
  return has;
}

StatusOr<bool> Providers::HasNamespace(Supply& supply, const std::string& name) {
  const std::string wanted = NamespaceOf(name);
  for (; !wanted.empty() && !supply.namespaces.contains(wanted) && !supply.held.empty();
       supply.held.pop_back()) {
    ASSIGN_OR_RETURN(const std::string other, finder_.NameOf(supply.held.back()));
    supply.namespaces.insert(NamespaceOf(other));
  }
  return !wanted.empty() && supply.namespaces.contains(wanted);
}

StatusOr<bool> Providers::HasAnotherForm(Supply& supply, const std::string& name) {
  if (Signature::Of(name).path.back().name.starts_with("operator"))
    return false;  // Anyone may overload one.
  ASSIGN_OR_RETURN(const std::vector<Relative> relatives, FindRelatives(catalog_, name));
  for (const Relative& relative : relatives) {
    if (!std::ranges::all_of(relative.comparison.differences, IsFormOfOneFunction)) continue;
    ASSIGN_OR_RETURN(const db::NameId id, finder_.IdOf(relative.name));
    ASSIGN_OR_RETURN(const bool has, SomeBuildHas(supply, {id}));
    if (has) return true;
  }
  return false;
}

// The needed libraries that are not the provider's or its own, and whose names come without a
// version.
std::vector<std::string> Providers::OtherSuppliers(const Party& consumer,
                                                   const Library& library) const {
  std::vector<std::string> others;
  for (const Binary* binary : BinariesLoadedWith(consumer, library)) {
    for (const std::string& need : binary->needed) {
      if (!OwnsLibrary(KeyOf(consumer, need)) &&
          !consumer.names.contains(LoadName(consumer.build.platform.os, need)) &&
          std::ranges::count(library.binary.versions_needed, need, &VersionNeed::library) == 0)
        AddOnce(others, need);
    }
  }
  return others;
}

StatusOr<Whose> Providers::BlameByName(Supply& supply, const Party& consumer,
                                       std::vector<std::string> others, const Import& import) {
  ASSIGN_OR_RETURN(const std::string name, finder_.NameOf(import.name));
  const Filter same{.os = consumer.build.platform.os, .arch = consumer.build.platform.arch};
  const auto libpython = keys_.lower_bound("libpython");
  const bool owns_libpython = libpython != keys_.end() && libpython->starts_with("libpython");
  // Most imports that a provider lacks are these, and asking all its builds for each is slow.
  if (IsPythonApi(name) && builds_[0].build.artifact->name != "python" && !owns_libpython)
    return Whose::kOthers;
  ASSIGN_OR_RETURN(const bool held, SomeBuildHas(supply, import));
  ASSIGN_OR_RETURN(const bool in_namespace, held ? true : HasNamespace(supply, name));
  if (!in_namespace) {
    if (!others.empty() || IsPythonApi(name) || same.os != Os::kLinux) return Whose::kOthers;
    ASSIGN_OR_RETURN(const bool exported, Occurs(catalog_, {{name}}, Side::kExport, same));
    return exported ? Whose::kOthers : Whose::kUnsure;
  }
  // The system's libstdc++ may have what a provider once had linked in.
  const bool of_runtime = IsOfCxxRuntime(name) && !OwnsLibrary("libstdc++");
  std::erase_if(others, [](const std::string& one) {
    return IsGlibcLibrary(one) || IsCompilerRuntime(one) || one.starts_with("libc.musl-");
  });
  if (of_runtime) others.emplace_back("libstdc++.so.6");
  if (others.empty()) return Whose::kProviders;
  ASSIGN_OR_RETURN(const Occurrences found,
                   FindOccurrences(catalog_, {{name}}, Side::kExport, same, {.limit = 1000}));
  for (const Match& match : found.matches) {
    const auto is_it = [&](const std::string& need) {
      return KeyOf(consumer, need) == KeyOf(consumer, match.path);
    };
    if (std::ranges::any_of(others, is_it)) return Whose::kOthers;
  }
  ASSIGN_OR_RETURN(const bool evident, held ? !of_runtime : HasAnotherForm(supply, name));
  return evident ? Whose::kProviders : Whose::kUnsure;
}

StatusOr<Whose> Providers::Blame(Supply& supply, const Party& consumer, const Library& library,
                                 const Import& import) {
  // A library may also rely on the one of its package that loads it.
  for (const Library& own : consumer.libraries) {
    ASSIGN_OR_RETURN(const bool has, finder_.Has(own, import));
    if (has) return Whose::kOthers;
  }
  if (!import.library.empty()) {
    // An export that has a name is stored without its ordinal.
    ASSIGN_OR_RETURN(const std::string name, finder_.NameOf(import.name));
    ASSIGN_OR_RETURN(const bool held, SomeBuildHas(supply, import));
    return name.starts_with('#') && !held ? Whose::kUnsure : Whose::kProviders;
  }
  const std::vector<std::string> others = OtherSuppliers(consumer, library);
  const auto [verdict, first] = supply.verdicts.try_emplace({import.name, import.version, others});
  if (first) {
    ASSIGN_OR_RETURN(verdict->second, BlameByName(supply, consumer, others, import));
  }
  return verdict->second;
}

}  // namespace symdb::compat
