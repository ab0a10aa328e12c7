#include "diagnose/facts/from_text.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/sort_stably.h"
#include "diagnose/facts/missing_library.h"
#include "diagnose/facts/text_clues.h"
#include "diagnose/facts/text_indirect_error.h"
#include "diagnose/facts/text_symbol.h"
#include "diagnose/facts/text_windows.h"
#include "diagnose/facts/unshipped.h"
#include "judge/data/packages.h"
#include "judge/data/system_packages.h"
#include "judge/indexed.h"
#include "judge/system.h"

namespace symdb {
namespace {

// Of one project, in the text's own ecosystem if it has any, oldest first.
std::vector<ArtifactPtr> Installable(std::vector<ArtifactPtr> builds, const Clues& clues,
                                     std::string_view library) {
  std::erase_if(builds, [](const ArtifactPtr& build) { return build->yanked; });
  const auto is_foreign = [&clues](const ArtifactPtr& build) {
    return build->ecosystem != clues.ecosystem.value_or(build->ecosystem);
  };
  if (!std::ranges::all_of(builds, is_foreign)) std::erase_if(builds, is_foreign);
  if (builds.empty()) return builds;
  // The package that the library is named after is its home.
  const auto home = std::ranges::find_if(builds, [library](const ArtifactPtr& build) {
    return Contains(NormalizeName(library), NormalizeName(build->name));
  });
  const ArtifactPtr first = home != builds.end() ? *home : builds[0];
  std::erase_if(builds,
                [&](const ArtifactPtr& build) { return !SameProject(first->name, build->name); });
  SortStably(builds, [](const ArtifactPtr& a, const ArtifactPtr& b) {
    return CompareVersions(a->ecosystem, a->version, b->version) < 0;
  });
  return builds;
}

// The builds that hold a library or a version node. Those for the other architecture count only if
// the text names none.
Status AddHolders(const ReportedError& error, const Clues& clues, Index& index,
                  std::string_view name, std::string_view stem, Facts& facts) {
  const Arch likely = LikelyArch(error, clues);
  for (const Arch arch : {likely, likely == Arch::kX86 ? Arch::kArm : Arch::kX86}) {
    ASSIGN_OR_RETURN(facts.exporters.builds,
                     BuildsHolding(index, {.os = error.os, .arch = arch}, name, stem));
    if (!facts.exporters.builds.empty()) {
      facts.history = {
          {.exporters = facts.exporters,
           .suggestions = Installable(facts.exporters.builds, clues, stem.empty() ? name : stem)},
          Basis::kText};
      NotePlatform(arch, facts);
    }
    if (facts.history || clues.arch) break;
  }
  return OkStatus();
}

Status AddVersionFacts(const ReportedError& error, const Clues& clues, Index& index, Facts& facts) {
  const std::string& node = error.symbol_version;
  facts.failure = MissingVersion{error.library, error.provider, node};
  facts.provider = {{error.provider}, Basis::kText};
  facts.linked = {true, Basis::kText};
  facts.library_kind = node.starts_with("GLIBC_") ? LibraryKind::kGlibc
                                                  : KindOfLibrary(facts.system.os, error.library);
  if (node.empty() || facts.library_kind == LibraryKind::kGlibc) return OkStatus();

  RETURN_IF_ERROR(AddHolders(error, clues, index, node, LibraryStem(error.library), facts));
  if (!facts.history->suggestions.empty())
    facts.provider.value.package = AsListed(clues, PackageRef::Of(*facts.history->suggestions[0]));
  const bool outside = clues.IsOutsideEnvironment(error.provider);
  if (!clues.prefixes.empty() && !error.consumer.empty() &&
      outside != clues.IsOutsideEnvironment(error.consumer))
    facts.mixed_origins = {{outside}, Basis::kText};
  const auto is_systems = [](std::string_view path) {
    return path.starts_with("/lib") || path.starts_with("/usr/lib");
  };
  if (facts.in_conda && clues.prefixes.empty() && is_systems(error.provider) &&
      !error.consumer.empty() && !is_systems(error.consumer))
    facts.mixed_origins = {{true}, Basis::kText};
  return OkStatus();
}

// A package that the environment's own installer supplies is a provider like any other.
void NameOnlySupplier(const Clues& clues, Facts& facts) {
  if (facts.system_packages.empty() || facts.system_packages[0].packages.size() != 1) return;
  const auto& [installer, packages, checked] = facts.system_packages[0];
  if (installer != Installer::kPip && installer != Installer::kConda) return;
  const Ecosystem ecosystem = installer == Installer::kPip ? Ecosystem::kWheel : Ecosystem::kConda;
  facts.provider = {{.package = AsListed(clues, {ecosystem, packages[0]})}, Basis::kText};
}

Status AddLibraryFacts(const ReportedError& error, const Clues& clues, Index& index, Facts& facts) {
  const std::string_view name = BaseName(error.library);
  facts.failure = NotFound{error.library};
  // glibc does not say who needs it. As a rule, that is the package of the last frame.
  if (error.consumer.empty() && !PackageOfPath(clues.last_frame).empty())
    facts.consumer_package = AsListed(clues, {Ecosystem::kWheel, PackageOfPath(clues.last_frame)});
  if (!error.consumer.empty() && !facts.consumer_package) {
    ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                     BuildsHolding(index, {.os = error.os}, BaseName(error.consumer), ""));
    const auto is_of_first = [&builds](const ArtifactPtr& one) {
      return one->name == builds[0]->name;
    };
    if (!builds.empty() && std::ranges::all_of(builds, is_of_first))
      facts.consumer_package = AsListed(clues, {builds[0]->ecosystem, builds[0]->name});
  }
  facts.library_kind = KindOfLibrary(facts.system.os, name);
  facts.plugin_host = HostPackageOf(name);
  const bool on_musl = error.libc == Libc::kMusl;
  if (name.starts_with("libc.musl") || (on_musl && name.starts_with("ld-linux"))) {
    facts.system.libc = on_musl ? Libc::kMusl : Libc::kGlibc;
    const std::string other(Name(on_musl ? Libc::kGlibc : Libc::kMusl));
    facts.foreign_build = {{facts.consumer, ForeignBuild::Aspect::kLibc, other}, Basis::kText};
    return OkStatus();
  }
  RETURN_IF_ERROR(AddHolders(error, clues, index, name, "", facts));
  // The loader stops at the first library that it misses, and the user would meet the next.
  MissingLibraries all{clues.missing_libraries};
  if (error.os == Os::kMacos) {
    ASSIGN_OR_RETURN(const auto needs, FindUnshippedNeeds(index, clues, error.os, error.consumer));
    if (needs) all = *needs;
  }
  const std::vector<Installer> installers = InstallersFor(facts.system, facts.in_conda);
  if (all.going_by || !SystemPackagesFor({&error.library, 1}, installers).empty()) {
    AddOnce(all.names, error.library);
    AddSystemPackages(all, facts);
    NameOnlySupplier(clues, facts);
  } else if (!facts.history->suggestions.empty()) {
    const PackageRef holder = PackageRef::Of(*facts.history->suggestions.back());
    facts.provider = {{.package = AsListed(clues, holder)}, Basis::kText};
  }
  return OkStatus();
}

Status AddRefusalFacts(const ReportedError& error, const Clues& clues, Index& index, Facts& facts) {
  facts.failure = Refused{error.library, error.provider, *error.refusal};
  facts.provider = {{error.provider}, Basis::kText};
  if (!error.refusal->IsUnexplained()) return OkStatus();
  ASSIGN_OR_RETURN(const auto needs, FindUnshippedNeeds(index, clues, error.os, error.library));
  if (needs) {
    facts.consumer_package = AsListed(clues, *needs->going_by);
    AddSystemPackages(*needs, facts);
  }
  return error.os == Os::kWindows ? AddWindowsFacts(error, clues, index, facts) : OkStatus();
}

}  // namespace

StatusOr<TextFacts> FactsOfError(const ReportedError& error, const Clues& clues, Index& index) {
  Facts facts = FactsOfConsumer(error, clues);
  facts.has_index = index.exists();
  switch (error.kind) {
    case ReportedError::Kind::kSymbol:
    case ReportedError::Kind::kLink:
      return FactsOfSymbolError(error, clues, index, std::move(facts));
    case ReportedError::Kind::kVersion:
      RETURN_IF_ERROR(AddVersionFacts(error, clues, index, facts));
      break;
    case ReportedError::Kind::kLibrary:
      RETURN_IF_ERROR(AddLibraryFacts(error, clues, index, facts));
      break;
    case ReportedError::Kind::kRefusal:
    case ReportedError::Kind::kUnnamed:
      RETURN_IF_ERROR(AddRefusalFacts(error, clues, index, facts));
      break;
    case ReportedError::Kind::kIndirect:
      RETURN_IF_ERROR(AddIndirectErrorFacts(*error.start, clues, index, facts));
      break;
  }
  return TextFacts{{std::move(facts)}};
}

}  // namespace symdb
