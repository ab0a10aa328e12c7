#include "judge/matrix/impact.h"

#include <algorithm>
#include <ctime>
#include "core/base/add_once.h"
#include "judge/matrix/dependants.h"
#include "judge/matrix/matrix.h"
#include "judge/matrix/provider_builds.h"
#include "judge/requirements.h"

namespace symdb {
namespace {

using CellState = CompatCell::State;

// A bound cannot tell 2.0+cpu from 2.0+cu118.
std::string BoundOf(const ArtifactInfo& build) {
  return std::string(build.ecosystem == Ecosystem::kWheel ? PublicVersion(build.version)
                                                          : build.version);
}

class ImpactSearch {
 public:
  ImpactSearch(Index& index, const Filter& filter) : index_(index), filter_(filter) {}

  StatusOr<ImpactResult> Run(const PackageSpec& spec, const Artifact* file) {
    RETURN_IF_ERROR(ReadProvider(spec, file));
    ASSIGN_OR_RETURN(const std::set<matrix::PackageName> packages,
                     matrix::PackagesThatMayLink(index_, *result_.provider, names_));
    for (const matrix::PackageName& package : packages) RETURN_IF_ERROR(AddConsumers(package));
    ASSIGN_OR_RETURN(const CompatResult judged,
                     matrix::FillMatrix(index_, {.consumers = consumers_,
                                                 .providers = targets_,
                                                 .other_providers = releases_,
                                                 .python = filter_.python}));
    for (size_t row = 0; row < consumers_.size(); ++row) AddOutcome(judged, row);
    AddBuildsForOtherPythons();
    RETURN_IF_ERROR(AddBounds());
    std::ranges::sort(result_.unchecked);
    result_.time = std::time(nullptr);
    return std::move(result_);
  }

 private:
  struct ToBound {
    size_t position = 0;   // In the result.
    Requirement declared;  // Only the name, if it declares nothing.
  };

  Status ReadTargets(const PackageSpec& spec) {
    Filter named = filter_;
    named.packages = {spec};
    ASSIGN_OR_RETURN(targets_, matrix::ReadBuilds(index_, named));
    if (targets_.empty())
      return Invalid("no indexed artifact with binaries matches ", spec.text,
                     filter_.Flags().empty() ? "" : " and ", Join(filter_.Flags(), " "),
                     "; `symdb list --all` shows what is indexed");
    const ArtifactInfo& first = targets_[0].info();
    for (const matrix::BuildView& view : targets_) {
      const ArtifactInfo& other = view.info();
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
    if (matrix::IsEmptyAnywhere(file.info)) {
      for (const matrix::BuildView& release : releases_)
        AddOnce(file.info.platforms, release.build.platform);
    }
    targets_ = matrix::BuildsOfFile(file, filter_);
    return targets_.empty() ? Invalid(file.info.file_name, " has no binaries within the filters")
                            : OkStatus();
  }

  Status ReadProvider(const PackageSpec& spec, const Artifact* file) {
    if (file == nullptr) RETURN_IF_ERROR(ReadTargets(spec));
    const ArtifactInfo& first = file != nullptr ? file->info : targets_[0].info();
    if (first.name.empty())
      return Invalid(
          first.file_name,
          " is a library by itself: impact needs its package, which others require by name");
    ASSIGN_OR_RETURN(releases_, matrix::AllBuildsOf(index_, first, filter_));
    if (file != nullptr) RETURN_IF_ERROR(TakeTargets(*file));
    result_.provider = targets_[0].build.artifact;
    if (const auto damaged = std::ranges::find(targets_, true, &matrix::BuildView::has_unreadable);
        damaged != targets_.end())
      return Damaged("a binary of ", damaged->info().file_name,
                     " could not be read, so it cannot tell who breaks");
    matrix::KeepPlatformsOf(targets_, releases_);
    for (auto* views : {&targets_, &releases_}) {
      for (matrix::BuildView& view : *views)
        RETURN_IF_ERROR(matrix::AbsorbOwnParts(index_, view, filter_.python));
    }
    names_ = matrix::LinkableNames(releases_);
    names_.merge(matrix::LinkableNames(targets_));
    for (const matrix::BuildView& target : targets_)
      target_pythons_.push_back(PythonsOf(target.info()));
    return OkStatus();
  }

  DeclaredRange RangeOf(const matrix::BuildView& consumer) const {
    return {consumer.info().ecosystem, consumer.dependencies, consumer.build.platform,
            result_.provider->name};
  }

  // Those on which it would be installed with a target or, if there are none, its own.
  PythonSet PythonsWith(const matrix::BuildView& consumer, size_t target) const {
    const PythonSet own = PythonsOf(consumer.info(), filter_.python);
    return (own & target_pythons_[target]) != 0 ? own & target_pythons_[target] : own;
  }

  Status AddConsumers(const matrix::PackageName& package) {
    Filter one = filter_;
    one.packages = {{.ecosystem = package.first, .name = package.second}};
    ASSIGN_OR_RETURN(std::vector<matrix::BuildView> views, matrix::ReadConsumers(index_, one));
    matrix::KeepPlatformsOf(targets_, views);
    for (matrix::BuildView& view : views) {
      if (!matrix::Links(view, *result_.provider, names_)) continue;
      const DeclaredRange range = RangeOf(view);
      std::set<std::optional<bool>> answers;
      for (size_t i = 0; i < targets_.size(); ++i) {
        if (targets_[i].build.platform == view.build.platform)
          answers.insert(range.Allows(targets_[i].info(), PythonsWith(view, i)));
      }
      if (!answers.contains(true) && !answers.contains(std::nullopt)) {
        ++result_.excluding;
        continue;
      }
      ASSIGN_OR_RETURN(
          const bool has_other_source,
          answers.contains(true)
              ? false
              : matrix::HasOtherSource(index_, view, *result_.provider, names_, filter_.python));
      if (has_other_source) {
        AddOnce(result_.unchecked, {UnjudgedPackage::Kind::kUndeclared, view.info().name});
      } else {
        consumers_.push_back(std::move(view));
      }
    }
    return OkStatus();
  }

  void AddOutcome(const CompatResult& judged, size_t row) {
    const matrix::BuildView& consumer = consumers_[row];
    std::map<CellState, size_t> first_column;
    for (size_t column = 0; column < targets_.size(); ++column) {
      if (judged.At(row, column).allowed != false)
        first_column.try_emplace(judged.At(row, column).state, column);
    }
    const bool loads = first_column.contains(CellState::kLoads);
    const auto failing = first_column.find(CellState::kFails);
    if (failing == first_column.end()) {
      const bool unknown = first_column.contains(CellState::kUnknown);
      if (unknown)
        AddOnce(result_.unchecked, {UnjudgedPackage::Kind::kNotIndexed, consumer.info().name});
      result_.loading += uint64_t{loads && !unknown};
      return;
    }
    const size_t column = failing->second;
    const CompatCell& cell = judged.At(row, column);
    BrokenBuild broken{.build = consumer.build,
                       .provider = targets_[column].build.artifact,
                       .libraries = cell.libraries,
                       .numpy = cell.numpy};
    for (const uint32_t position : cell.symbols)
      broken.symbols.push_back(judged.missing[position].name);
    const DeclaredRange range = RangeOf(consumer);
    const Requirement* declared =
        range.RequirementAllowing(*broken.provider, PythonsWith(consumer, column));
    if (declared != nullptr) broken.declared = declared->text;
    if (!loads) {
      to_bound_.push_back(
          {result_.broken.size(), declared != nullptr
                                      ? *declared
                                      : Requirement{.ecosystem = broken.provider->ecosystem,
                                                    .name = broken.provider->name}});
      broken_consumers_.push_back(consumer);
    }
    result_.broken.push_back(std::move(broken));
  }

  // Their builds for this Python may well break, and are not indexed.
  void AddBuildsForOtherPythons() {
    PythonSet asked = 0;
    for (const PythonSet pythons : target_pythons_) asked |= pythons;
    std::map<std::pair<std::string, std::string>, PythonSet> by_release;
    for (const matrix::BuildView& view : consumers_)
      by_release[{view.info().name, view.info().version}] |= PythonsOf(view.info());
    for (const auto& [release, pythons] : by_release) {
      if ((pythons & asked) == 0)
        AddOnce(result_.unchecked, {UnjudgedPackage::Kind::kOtherPython, release.first});
    }
  }

  // Oldest first, with the release in question.
  std::vector<TriedVersion> TriedVersions(const CompatResult& judged, size_t row) const {
    const ArtifactInfo& asked = *result_.provider;

    std::vector<TriedVersion> tried;
    for (size_t column = 0; column < judged.providers.size(); ++column) {
      const ArtifactInfo& build = *judged.providers[column].artifact;
      const CompatCell& cell = judged.At(row, column);
      if (cell.state == CellState::kUnrelated || BoundOf(build) == BoundOf(asked) ||
          !to_bound_[row].declared.Allows(build))
        continue;
      if (tried.empty() || tried.back().version != BoundOf(build))
        tried.push_back({BoundOf(build)});
      tried.back().works = tried.back().works || cell.state != CellState::kFails;
    }
    const auto later = std::ranges::find_if(tried, [&](const TriedVersion& one) {
      return CompareVersions(asked.ecosystem, one.version, asked.version) > 0;
    });
    tried.insert(later, {BoundOf(asked)});
    return tried;
  }

  Status AddBounds() {
    if (to_bound_.empty()) return OkStatus();
    ASSIGN_OR_RETURN(const CompatResult judged,
                     matrix::FillMatrix(index_, {.consumers = std::move(broken_consumers_),
                                                 .providers = releases_,
                                                 .python = filter_.python,
                                                 .lists_missing = false}));
    for (size_t row = 0; row < to_bound_.size(); ++row) {
      const auto& [position, declared] = to_bound_[row];
      BrokenBuild& broken = result_.broken[position];
      const std::vector<TriedVersion> tried = TriedVersions(judged, row);
      broken.requirement = RequirementThatWorks(declared, tried, broken.numpy);
      if (broken.requirement.empty()) broken.requirement = ExcludeVersions(declared, tried);
    }
    return OkStatus();
  }

  Index& index_;
  const Filter& filter_;
  std::vector<matrix::BuildView> targets_;  // The builds in question.
  std::vector<PythonSet> target_pythons_;
  std::vector<matrix::BuildView> releases_;  // Every indexed build of the provider.
  std::set<std::string> names_;              // Of their libraries.
  std::vector<matrix::BuildView> consumers_;
  std::vector<ToBound> to_bound_;
  std::vector<matrix::BuildView> broken_consumers_;  // One for each of those.
  ImpactResult result_;
};

}  // namespace

StatusOr<ImpactResult> Impact(Index& index, const PackageSpec& spec, const Artifact* file,
                              const Filter& filter) {
  return ImpactSearch(index, filter).Run(spec, file);
}

}  // namespace symdb
