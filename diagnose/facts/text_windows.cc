#include "diagnose/facts/text_windows.h"

#include "diagnose/facts/text_clues.h"
#include "diagnose/facts/text_indirect_error.h"
#include "judge/data/packages.h"
#include "judge/data/system_packages.h"

namespace symdb {
namespace {

// The package that it extends, going by its name or by what its newest indexed build links.
StatusOr<std::string> HostOf(const std::string& package, const Clues& clues, Index& index) {
  for (const ImportRecipe& recipe : Packages().recipes) {
    const bool is_shown =
        Contains(package, recipe.folder) || FindListed(clues, recipe.folder) != nullptr;
    if (!recipe.plugin_libraries.empty() && package != recipe.folder && is_shown)
      return recipe.folder;
  }
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                   index.Builds(Ecosystem::kWheel, package, {}));
  if (builds.empty()) return "";
  ASSIGN_OR_RETURN(const ArtifactContents contents, index.Contents(*builds.back()));
  for (const Binary& binary : contents.binaries) {
    for (const std::string& name : binary.needed) {
      const std::string_view host = HostPackageOf(name);
      if (!host.empty() && host != package) return std::string(host);
    }
  }
  return "";
}

}  // namespace

Status AddWindowsFacts(const ReportedError& error, const Clues& clues, Index& index, Facts& facts) {
  std::string package = PackageOfPath(error.library);
  if (package.empty()) package = PackageOfPath(clues.last_frame);
  if (!facts.consumer_package && !package.empty())
    facts.consumer_package = AsListed(clues, {Ecosystem::kWheel, package});
  if (error.refusal->reason != Refusal::Reason::kSomeSymbolMissing) {
    // Python does not bring that one, and nearly every module in C++ needs it.
    if (facts.system_packages.empty())
      facts.system_packages =
          SystemPackagesFor({{"msvcp140.dll"}}, InstallersFor(facts.system, facts.in_conda));
    return OkStatus();
  }
  // torch opens its plug-ins itself, so the last frame is its own.
  for (auto folder = clues.folders.rbegin();
       folder != clues.folders.rend() && facts.plugin_host.empty(); ++folder) {
    ASSIGN_OR_RETURN(facts.plugin_host, HostOf(*folder, clues, index));
    if (!facts.plugin_host.empty())
      facts.consumer_package = AsListed(clues, {Ecosystem::kWheel, *folder});
  }
  if (facts.plugin_host.empty()) return OkStatus();
  facts.provider = {{.package = AsListed(clues, {Ecosystem::kWheel, facts.plugin_host})},
                    Basis::kText};
  return AddListedRange(clues, index, facts);
}

}  // namespace symdb
