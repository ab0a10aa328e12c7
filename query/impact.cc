#include "query/impact.h"

#include <algorithm>
#include <ctime>

#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/packaging/bounds.h"
#include "core/packaging/marker.h"
#include "core/records/home.h"
#include "db/candidates.h"
#include "judge/abi/numpy.h"
#include "query/compat_matrix.h"

namespace symdb::compat {
namespace {

bool UsesNumpy(const Party& party) {
  return std::ranges::any_of(party.libraries,
                             [](const Library& one) { return one.binary.numpy.UsesNumpy(); });
}

// Those that can hold on its platform, with any extra.
std::vector<Requirement> RequirementsOn(const ArtifactInfo& provider, const Party& consumer) {
  std::vector<std::string> texts;
  const std::string start = Lower(provider.name.substr(0, provider.name.find_first_of("-_.")));
  std::ranges::copy_if(consumer.dependencies, std::back_inserter(texts),
                       [&](const std::string& text) { return Contains(Lower(text), start); });
  std::vector<Requirement> requirements = ParseRequirements(provider.ecosystem, texts);
  std::erase_if(requirements, [&](const Requirement& one) {
    return one.name != provider.name ||
           (!one.marker.empty() &&
            !MayHold(one.marker, consumer.build.platform, OnlyPythonOf(*consumer.build.artifact)));
  });
  return requirements;
}

bool AllAllow(std::span<const Requirement> requirements, const ArtifactInfo& build) {
  // Of several with markers, only one may hold at a time.
  const auto allows = [&build](const Requirement& one) { return one.Allows(build); };
  return std::ranges::any_of(requirements, allows) &&
         std::ranges::all_of(requirements, [&](const Requirement& one) {
           return !one.marker.empty() || allows(one);
         });
}

class ImpactSearch {
 public:
  ImpactSearch(Catalog& catalog, const Filter& filter)
      : catalog_(catalog), filter_(filter), finder_(catalog) {}

  StatusOr<ImpactResult> Run(const PackageSpec& spec, const Artifact* file) {
    RETURN_IF_ERROR(ReadProvider(spec, file));
    ASSIGN_OR_RETURN(const std::set<db::PackageKey> packages, LinkingPackages());
    for (const db::PackageKey& key : packages) RETURN_IF_ERROR(AddConsumers(key));
    RETURN_IF_ERROR(ReadImports(catalog_, finder_, consumers_));
    ASSIGN_OR_RETURN(Providers providers,
                     Providers::For(catalog_, finder_, consumers_, targets_, releases_));
    ASSIGN_OR_RETURN(const CompatResult matrix,
                     FillMatrix(catalog_, finder_, consumers_, providers, kMostCells));
    for (size_t row = 0; row < consumers_.size(); ++row) RETURN_IF_ERROR(Judge(matrix, row));
    RETURN_IF_ERROR(AddBounds());
    std::ranges::sort(result_.unchecked);
    result_.time = std::time(nullptr);
    return std::move(result_);
  }

 private:
  static constexpr uint64_t kMostCells = 4'000'000;

  Status ReadTargets(const PackageSpec& spec) {
    Filter named = filter_;
    named.packages = {spec};
    ASSIGN_OR_RETURN(targets_, ReadProviders(catalog_, named));
    if (targets_.empty())
      return Invalid("no indexed artifact with binaries matches ", spec.text,
                     "; `symdb list` shows what is indexed");
    const ArtifactInfo& first = *targets_[0].build.artifact;
    for (const Party& party : targets_) {
      const ArtifactInfo& other = *party.build.artifact;
      if (other.ecosystem != first.ecosystem)
        return Invalid(spec.text, " matches wheels and conda packages: choose with --ecosystem");
      if (other.version != first.version)
        return Invalid(spec.text, " matches several versions, such as ", first.version, " and ",
                       other.version, ": name one");
    }
    return OkStatus();
  }

  // One without binaries stands for each platform of the other releases.
  Status TakeTargets(Artifact file) {
    if (IsEmptyAnywhere(file.info)) {
      for (const Party& release : releases_) AddOnce(file.info.platforms, release.build.platform);
    }
    targets_ = PartiesOfFile(file, filter_);
    return targets_.empty() ? Invalid(file.info.file_name, " has no binaries within the filters")
                            : OkStatus();
  }

  Status ReadProvider(const PackageSpec& spec, const Artifact* file) {
    if (file == nullptr) RETURN_IF_ERROR(ReadTargets(spec));
    const ArtifactInfo& first = file != nullptr ? file->info : *targets_[0].build.artifact;
    if (first.name.empty())
      return Invalid(
          first.file_name,
          " is a library by itself: impact needs its package, which others require by name");
    ASSIGN_OR_RETURN(
        releases_,
        ReadProviders(catalog_, {.packages = {{.ecosystem = first.ecosystem, .name = first.name}},
                                 .os = filter_.os,
                                 .arch = filter_.arch}));
    if (file != nullptr) RETURN_IF_ERROR(TakeTargets(*file));
    result_.provider = targets_[0].build.artifact;
    if (const auto damaged = std::ranges::find(targets_, true, &Party::has_unreadable);
        damaged != targets_.end())
      return Damaged("a binary of ", damaged->build.artifact->file_name,
                     " could not be read, so it cannot tell who breaks");
    KeepPlatformsOf(targets_, releases_);
    for (const std::vector<Party>* parties : {&targets_, &releases_}) {
      for (const Party& party : *parties) {
        for (const auto& [name, index] : party.names) {
          if (!names_.contains(name) && !IsVendored(party.libraries[index].binary.path))
            names_.insert(name);
        }
      }
    }
    return OkStatus();
  }

  // A module takes NumPy without linking it, so for that one every package is looked at.
  StatusOr<std::set<db::PackageKey>> LinkingPackages() {
    const ArtifactInfo& provider = *result_.provider;
    std::set<std::string> keys;
    for (const std::string& name : names_) keys.insert(LibraryKey(name));
    if (provider.name == kNumpy) keys = {""};
    std::set<db::PackageKey> packages;
    db::Reader& reader = catalog_.reader();
    for (const std::string& key : keys) {
      for (db::PackageKey from = db::MakePackageKey(provider.ecosystem, "");;) {
        ASSIGN_OR_RETURN(const std::optional<db::PackageKey> next,
                         key.empty() ? reader.NextPackage(from)
                                     : db::NextLibraryPackage(reader, Side::kImport, key, from));
        if (!next || db::EcosystemOf(*next) != provider.ecosystem) break;
        packages.insert(*next);
        from = *next + '\1';
      }
    }
    packages.erase(db::MakePackageKey(provider.ecosystem, provider.name));
    return packages;
  }

  bool Links(const Party& party) const {
    if (result_.provider->name == kNumpy) return UsesNumpy(party);
    return std::ranges::any_of(party.libraries, [&](const Library& library) {
      return std::ranges::any_of(library.binary.needed, [&](const std::string& need) {
        const std::string name = LoadName(party.build.platform.os, need);
        return !party.names.contains(name) && WithoutVendorHash(name) == name &&
               HasLibraryLike(name);
      });
    });
  }

  bool HasLibraryLike(const std::string& name) const {
    const std::string key = LibraryKey(name);
    for (auto next = names_.lower_bound(key); next != names_.end() && next->starts_with(key);
         ++next) {
      if (LibraryKey(*next) == key) return true;
    }
    return names_.contains(name);
  }

  Status AddConsumers(const db::PackageKey& key) {
    Filter one = filter_;
    one.packages = {{.ecosystem = db::EcosystemOf(key), .name = key.substr(1)}};
    ASSIGN_OR_RETURN(std::vector<Party> parties, ReadParties(catalog_, one));
    KeepPlatformsOf(targets_, parties);
    for (Party& party : parties) {
      if (!Links(party)) continue;
      std::vector<Requirement> requirements = RequirementsOn(*result_.provider, party);
      const auto is_allowed = [&](const Party& target) {
        return AllAllow(requirements, *target.build.artifact);
      };
      if (requirements.empty()) {
        AddOnce(result_.unchecked,
                {UnjudgedPackage::Kind::kUndeclared, party.build.artifact->name});
      } else if (std::ranges::none_of(targets_, is_allowed)) {
        ++result_.excluding;
      } else {
        consumers_.push_back(std::move(party));
        requirements_.push_back(std::move(requirements));
      }
    }
    return OkStatus();
  }

  Status Judge(const CompatResult& matrix, size_t row) {
    std::map<CompatCell::State, size_t> first_column;
    for (size_t column = 0; column < targets_.size(); ++column) {
      if (AllAllow(requirements_[row], *targets_[column].build.artifact))
        first_column.try_emplace(matrix.At(row, column).state, column);
    }
    const bool loads = first_column.contains(CompatCell::State::kLoads);
    const auto failing = first_column.find(CompatCell::State::kFails);
    if (failing == first_column.end()) {
      const bool unknown = first_column.contains(CompatCell::State::kUnknown);
      if (unknown)
        AddOnce(result_.unchecked,
                {UnjudgedPackage::Kind::kNotIndexed, consumers_[row].build.artifact->name});
      result_.loading += uint64_t{loads && !unknown};
      return OkStatus();
    }
    const CompatCell& cell = matrix.At(row, failing->second);
    BrokenBuild broken{.build = consumers_[row].build,
                       .provider = targets_[failing->second].build.artifact,
                       .libraries = cell.libraries,
                       .numpy = cell.numpy};
    std::set<db::NameId> missing;
    for (const uint32_t position : cell.symbols) {
      broken.symbols.push_back(matrix.missing[position].name);
      ASSIGN_OR_RETURN(const db::NameId id, finder_.IdOf(broken.symbols.back()));
      missing.insert(id);
    }
    const Requirement& declared = *std::ranges::find_if(
        requirements_[row], [&](const Requirement& one) { return one.Allows(*broken.provider); });
    broken.declared = declared.text;
    if (!loads) {
      to_bound_.push_back(consumers_[row]);
      for (Library& library : to_bound_.back().libraries)
        std::erase_if(library.imports,
                      [&missing](const Import& import) { return !missing.contains(import.name); });
      unbounded_.emplace_back(result_.broken.size(), declared);
    }
    result_.broken.push_back(std::move(broken));
    return OkStatus();
  }

  // Oldest first, with the release in question.
  std::vector<TriedVersion> TriedVersions(const CompatResult& matrix, size_t row,
                                          const Requirement& declared) const {
    const ArtifactInfo& asked = *result_.provider;
    const auto bound_of = [](const ArtifactInfo& build) {
      return std::string(build.ecosystem == Ecosystem::kWheel ? PublicVersion(build.version)
                                                              : build.version);
    };
    std::vector<TriedVersion> tried;
    for (size_t column = 0; column < matrix.providers.size(); ++column) {
      const ArtifactInfo& build = *matrix.providers[column].artifact;
      const CompatCell::State state = matrix.At(row, column).state;
      if (state == CompatCell::State::kUnrelated || bound_of(build) == bound_of(asked) ||
          !declared.Allows(build))
        continue;
      if (tried.empty() || tried.back().version != bound_of(build))
        tried.push_back({bound_of(build)});
      // One that is not known to lack the same is not ruled out.
      tried.back().works = tried.back().works || state != CompatCell::State::kFails;
    }
    const auto later = std::ranges::find_if(tried, [&](const TriedVersion& one) {
      return CompareVersions(asked.ecosystem, one.version, asked.version) > 0;
    });
    tried.insert(later, {bound_of(asked)});
    return tried;
  }

  // Asks every version for just what is missing.
  Status AddBounds() {
    ASSIGN_OR_RETURN(Providers all,
                     Providers::For(catalog_, finder_, to_bound_,
                                    to_bound_.empty() ? std::vector<Party>() : releases_, {}));
    ASSIGN_OR_RETURN(const CompatResult matrix,
                     FillMatrix(catalog_, finder_, to_bound_, all, kMostCells));
    for (size_t row = 0; row < unbounded_.size(); ++row) {
      const auto& [position, declared] = unbounded_[row];
      const std::vector<TriedVersion> tried = TriedVersions(matrix, row, declared);
      const std::string narrowed = NarrowRequirement(declared, tried);
      result_.broken[position].requirement =
          narrowed.empty() ? ExcludeVersions(declared, tried) : narrowed;
    }
    return OkStatus();
  }

  Catalog& catalog_;
  const Filter& filter_;
  ExportFinder finder_;
  std::vector<Party> targets_;   // The builds in question.
  std::vector<Party> releases_;  // Every indexed build of the provider.
  std::set<std::string> names_;  // Of their libraries.
  std::vector<Party> consumers_;
  std::vector<std::vector<Requirement>> requirements_;  // By consumer.
  std::vector<Party> to_bound_;                         // With only the imports that are missing.
  std::vector<std::pair<size_t, Requirement>>
      unbounded_;  // For each of those: its place in the result.
  ImpactResult result_;
};

}  // namespace
}  // namespace symdb::compat

namespace symdb {

StatusOr<ImpactResult> Impact(Catalog& catalog, const PackageSpec& spec, const Artifact* file,
                              const Filter& filter) {
  return compat::ImpactSearch(catalog, filter).Run(spec, file);
}

}  // namespace symdb
