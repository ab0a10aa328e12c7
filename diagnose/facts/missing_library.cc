#include "diagnose/facts/missing_library.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "core/records/home.h"
#include "diagnose/facts/altered_files.h"
#include "diagnose/facts/declared_range.h"
#include "judge/data/packages.h"
#include "judge/data/system_packages.h"
#include "judge/indexed.h"
#include "judge/system.h"

namespace symdb {
namespace {

void AddFilesOfThatName(const Inspection& inspection, const std::string& name, Facts& facts) {
  const std::string key = LibraryKey(name);
  const std::string wanted = inspection.environment.SearchedName(name);
  for (const std::string& path : inspection.environment.libraries) {
    if (inspection.environment.LoadName(path) == wanted && !Contains(path, "/stubs/") &&
        inspection.tree.Find(path) != nullptr) {
      facts.other_copies.push_back({path});
    } else if (LibraryKey(BaseName(path)) == key && inspection.tree.RealPath(path) == path &&
               !IsVendored(path)) {
      facts.other_releases.push_back(inspection.owners.Refer(path));
    }
  }
}

// The installed package of which another version has the library.
std::optional<PackageRef> InstalledSupplier(const Environment& environment, const Facts& facts) {
  for (const ArtifactPtr& build : facts.exporters.builds) {
    if (const InstalledPackage* package = environment.Find(build->ecosystem, build->name))
      return package->Ref();
  }
  for (const FileRef& release : facts.other_releases) {
    if (release.package) return release.package;
  }
  return std::nullopt;
}

bool WouldSupply(const Requirement& requirement, const std::string& library, const Facts& facts) {
  const std::string stem = NormalizeName(LibraryStem(library));
  const std::string name = NormalizeName(requirement.name);
  return stem == name || stem == "lib" + name ||
         std::ranges::any_of(facts.exporters.builds, [&](const ArtifactPtr& build) {
           return SameProject(build->name, requirement.name);
         });
}

void AddRequirements(const Environment& environment, const std::string& name, Facts& facts) {
  const PackageRef& consumer = *facts.consumer_package;
  const std::vector<Requirement> requirements =
      environment.RequirementsOf(*environment.Find(consumer));
  if (facts.provider) AddDeclaredRange(consumer, requirements, *facts.provider, facts);
  for (const Requirement& one : requirements) {
    if (environment.Find(one.ecosystem, one.name) != nullptr) continue;
    facts.absent_requirements.push_back({consumer, one.text, false});
    if (facts.provider || one.by_url || !WouldSupply(one, name, facts)) continue;
    facts.provider = {{.package = PackageRef{one.ecosystem, one.name}}, Basis::kInferred};
    facts.range_breach = {{.requirement = facts.absent_requirements.back(),
                           .provider = *facts.provider,
                           .versions = one.versions},
                          Basis::kInferred};
  }
}

// As libc10_cuda.so is a part of only those builds of torch that are for CUDA.
void AddCpuOnlyHost(const Environment& environment, const std::string& name, Facts& facts) {
  const InstalledPackage* host = environment.Find(Ecosystem::kWheel, HostPackageOf(name));
  const auto is_cuda_part = [](std::string_view path) {
    return !HostPackageOf(BaseName(path)).empty() &&
           Contains(BaseName(path), Packages().cuda.part_mark);
  };
  if (host == nullptr || !is_cuda_part(name) ||
      std::ranges::any_of(environment.libraries, is_cuda_part))
    return;
  facts.provider = {{.package = host->Ref()}, Basis::kFiles};
  facts.start = {{FailedStart::Reason::kOtherCuda, host->info.name}, Basis::kFiles};
}

}  // namespace

void AddSystemPackages(const MissingLibraries& libraries, Facts& facts) {
  const bool conda = facts.consumer_package && !facts.FromText()
                         ? facts.consumer_package->ecosystem == Ecosystem::kConda
                         : facts.in_conda;
  facts.system_packages = SystemPackagesFor(libraries.names, InstallersFor(facts.system, conda));
  if (facts.system_packages.empty() && !libraries.going_by) return;
  facts.missing_libraries = {libraries, facts.basis};
  const std::string consumer = facts.consumer_package.value_or(PackageRef()).name;
  if (!LighterPackage(consumer).empty() && facts.system.os == Os::kLinux)
    facts.lighter_package = {consumer, std::string(LighterPackage(consumer))};
}

Status AddMissingLibraryFacts(const Inspection& inspection, const std::string& name, Facts& facts) {
  const Environment& environment = inspection.environment;
  facts.library_kind = KindOfLibrary(environment.host.platform.os, name);
  facts.altered_file = FindDeletedLibrary(inspection, name);

  ASSIGN_OR_RETURN(facts.exporters.builds,
                   BuildsHolding(inspection.index, inspection.SamePlatform(), name));
  // Another package's copy of Microsoft's runtime is no substitute for the system's.
  if (facts.library_kind == LibraryKind::kCompilerRuntime && facts.system.os == Os::kWindows) {
    facts.exporters.builds.clear();
  } else {
    AddFilesOfThatName(inspection, name, facts);
  }
  const std::optional<PackageRef> supplier = InstalledSupplier(environment, facts);
  if (supplier && facts.other_copies.empty())
    facts.provider = {{.package = supplier}, Basis::kInferred};
  if (facts.consumer_package) AddRequirements(environment, name, facts);
  AddCpuOnlyHost(environment, name, facts);
  // A package that merely ships a library of this name does not keep the system from supplying it.
  if (!facts.range_breach && !facts.start && facts.other_copies.empty())
    AddSystemPackages({{name}}, facts);
  if (facts.missing_libraries && facts.other_releases.empty()) facts.provider = {};
  return OkStatus();
}

}  // namespace symdb
