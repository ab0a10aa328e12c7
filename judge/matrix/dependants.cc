#include "judge/matrix/dependants.h"

#include <algorithm>
#include "core/abi/library_name.h"
#include "core/records/home.h"
#include "db/candidates.h"
#include "judge/abi/numpy.h"
#include "judge/matrix/provider_builds.h"

namespace symdb::matrix {
namespace {

bool HasNameLike(const std::set<std::string>& names, const std::string& name) {
  const std::string key = LibraryKey(name);
  for (auto next = names.lower_bound(key); next != names.end() && next->starts_with(key); ++next) {
    if (LibraryKey(*next) == key) return true;
  }
  return names.contains(name);
}

// With an empty key, every package.
Status AddPackagesNeeding(db::JointReader& reader, Ecosystem ecosystem, const std::string& key,
                          std::set<PackageName>& packages) {
  for (db::PackageKey from = db::MakePackageKey(ecosystem, "");;) {
    ASSIGN_OR_RETURN(const std::optional<db::PackageKey> next,
                     key.empty() ? reader.NextPackage(from)
                                 : db::NextLibraryPackage(reader, Side::kImport, key, from));
    if (!next || db::EcosystemOf(*next) != ecosystem) return OkStatus();
    packages.emplace(ecosystem, next->substr(1));
    from = *next + '\1';
  }
}

}  // namespace

std::set<std::string> LinkableNames(std::span<const BuildView> providers) {
  std::set<std::string> names;
  for (const BuildView& view : providers) {
    for (const auto& [name, position] : view.names) {
      if (!names.contains(name) && !IsVendored(view.libraries[position].binary.path))
        names.insert(name);
    }
  }
  return names;
}

StatusOr<std::set<PackageName>> PackagesThatMayLink(Index& index, const ArtifactInfo& provider,
                                                    const std::set<std::string>& names) {
  std::set<std::string> keys;
  for (const std::string& name : names) keys.insert(LibraryKey(name));
  if (provider.name == kNumpy) keys = {""};
  std::set<PackageName> packages;
  if (Catalog* const catalog = index.catalog()) {
    for (const std::string& key : keys)
      RETURN_IF_ERROR(AddPackagesNeeding(catalog->reader(), provider.ecosystem, key, packages));
  }
  packages.erase({provider.ecosystem, NormalizeName(provider.name)});
  return packages;
}

bool Links(const BuildView& consumer, const ArtifactInfo& provider,
           const std::set<std::string>& names) {
  return std::ranges::any_of(consumer.libraries, [&](const Library& library) {
    if (provider.name == kNumpy) return library.binary.numpy.UsesNumpy();
    return std::ranges::any_of(library.binary.needed, [&](const std::string& need) {
      const std::string name = consumer.LoadName(need);
      return !consumer.Holds(name) && WithoutVendorHash(name) == name && HasNameLike(names, name);
    });
  });
}

StatusOr<bool> HasOtherSource(Index& index, const BuildView& consumer, const ArtifactInfo& provider,
                              const std::set<std::string>& names,
                              std::optional<PythonVersion> python) {
  // A wheel's copy of another project's library, as Qt's of FFmpeg, is for those who require the
  // wheel.
  std::set<std::string> namesakes = names;
  std::erase_if(namesakes, [&provider](const std::string& name) {
    return !IsNamesakeOfPackage(name, provider.name);
  });
  if (provider.ecosystem == Ecosystem::kWheel && !Links(consumer, provider, namesakes)) return true;
  ASSIGN_OR_RETURN(const Brought brought, DependenciesOf(index, consumer, python));
  // conda's builder declares whatever a package links.
  if (consumer.info().ecosystem == Ecosystem::kConda && !brought.dependencies.unseen.empty())
    return true;
  return std::ranges::any_of(brought.dependencies.builds, [&](const Build& build) {
    return std::ranges::any_of(build.contents->binaries, [&](const Binary& binary) {
      return !IsVendored(binary.path) && HasNameLike(names, consumer.LoadName(binary.path));
    });
  });
}

}  // namespace symdb::matrix
