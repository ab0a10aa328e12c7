#include "diagnose/check/requirement_check.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/packaging/bounds.h"
#include "judge/abi/numpy.h"
#include "judge/matrix/compat.h"
#include "judge/requirements.h"

namespace symdb {
namespace {

struct FailingBuild {
  const CompatCell* cell;
  ArtifactPtr artifact;
};

// How the allowed, indexed builds of one version fare.
struct VersionOutcome : TriedVersion {
  std::vector<FailingBuild> failing;
};

// A bound cannot tell 2.0+cpu from 2.0+cu118, so they are builds of one version.
std::string VersionForBounds(const ArtifactInfo& build) {
  if (build.ecosystem != Ecosystem::kWheel) return build.version;
  return build.version.substr(0, build.version.find('+'));
}

// As for pip, pre-releases count only if one is named or there is nothing else.
bool CountsPreReleases(const Requirement& declared, std::span<const Build> allowed) {
  return declared.NamesPreRelease() || std::ranges::all_of(allowed, [](const Build& build) {
           return IsPreRelease(build.info().ecosystem, build.info().version);
         });
}

std::vector<VersionOutcome> OutcomesByVersion(Review& review, const Requirement& declared,
                                              const CompatResult& matrix,
                                              std::span<const Build> allowed) {
  std::map<std::string_view, const Build*> by_hash;
  for (const Build& build : allowed) by_hash[build.info().sha256] = &build;
  const bool counts_early = CountsPreReleases(declared, allowed);
  std::vector<VersionOutcome> versions;
  Unchecked unjudged{Unchecked::Kind::kIncompleteBuild, declared.name};
  FailingPreReleases early{declared.name};
  const auto note = [](std::vector<std::string>& list, const std::string& version) {
    if (list.empty() || list.back() != version) list.push_back(version);
  };
  for (size_t column = 0; column < matrix.providers.size(); ++column) {
    const ArtifactPtr& artifact = matrix.providers[column].artifact;
    const CompatCell& cell = matrix.At(0, column);
    if (!by_hash.contains(artifact->sha256) || cell.state == CompatCell::State::kUnrelated)
      continue;
    for (const uint32_t position : cell.symbols)
      review.blamed.insert(matrix.missing[position].name);
    review.blamed.insert(cell.libraries.begin(), cell.libraries.end());
    const std::string version = VersionForBounds(*artifact);
    if (!counts_early && IsPreRelease(artifact->ecosystem, artifact->version)) {
      if (cell.state == CompatCell::State::kFails) note(early.versions, version);
      continue;
    }
    if (cell.state == CompatCell::State::kUnknown) {
      note(unjudged.names, version);
      continue;
    }
    if (versions.empty() || versions.back().version != version) versions.push_back({{version}});
    if (cell.state == CompatCell::State::kFails) {
      versions.back().failing.push_back({&cell, artifact});
    } else {
      versions.back().works = true;
      review.best[artifact->name] = *by_hash[artifact->sha256];
    }
  }
  if (!unjudged.names.empty()) review.Skip(unjudged);
  if (!early.versions.empty()) review.result.notes.emplace_back(std::move(early));
  return versions;
}

// Where each version stands towards those that work.
std::vector<Age> AgesOf(std::span<const VersionOutcome> versions) {
  const bool some_works = std::ranges::any_of(versions, &TriedVersion::works);
  Age failing = some_works ? Age::kOlder : Age::kBetween;
  std::vector<Age> ages;
  ages.reserve(versions.size());
  for (const VersionOutcome& version : versions) {
    if (version.works) failing = Age::kNewer;
    ages.push_back(version.works ? Age::kBetween : failing);
  }
  return ages;
}

const Relative* NearestIn(const MissingSymbol& symbol, const ArtifactInfo& build) {
  for (const Relative& relative : symbol.relatives) {
    for (const Match& match : relative.found.matches) {
      if (match.artifact->sha256 == build.sha256) return &relative;
    }
  }
  return nullptr;
}

Facts FactsOfBuild(const Review& review, const CompatResult& matrix, const FailingBuild& failing) {
  constexpr size_t kMostShown = 4;
  const CompatCell& cell = *failing.cell;
  const PackageRef build = PackageRef::Of(*failing.artifact);
  Facts facts = review.FactsAbout(cell.consumer_path);
  facts.provider = {{failing.artifact->file_name, build}, Basis::kFiles};
  facts.linked = {true, Basis::kFiles};
  if (cell.numpy) {
    facts.start = {*NumpyRefusal(*cell.numpy, failing.artifact->version), Basis::kFiles};
    facts.failure = *facts.start;
  }
  if (!cell.libraries.empty()) facts.failure = NotFound{cell.libraries[0]};
  for (size_t i = 0; i < std::min(cell.symbols.size(), kMostShown); ++i) {
    const MissingSymbol& symbol = matrix.missing[cell.symbols[i]];
    const Relative* nearest = NearestIn(symbol, *failing.artifact);
    const bool twin = nearest != nullptr && nearest->comparison.Only(Difference::kStringAbi);
    if (i == 0 || twin) facts.failure = MissingSymbols{{Symbol{symbol.name}}};
    if (twin) facts.nearest = {{nearest->name, nearest->comparison}, Basis::kFiles};
    BuildLacks lack{build, symbol.name};
    if (nearest != nullptr) lack.nearest = nearest->comparison;
    facts.context.emplace_back(std::move(lack));
  }
  for (const std::string& library : cell.libraries)
    facts.context.emplace_back(BuildLacks{build, "", library});
  return facts;
}

Require NarrowerRequirement(const ProviderRange& range, bool some_builds_work) {
  if (range.proposed.empty()) return {Require::Kind::kNoneWorks, range.package};
  if (some_builds_work) return {Require::Kind::kSomeBuilds, range.package};
  return {Require::Kind::kRange, range.package, range.proposed};
}

void AddRangeFinding(Review& review, const CompatResult& matrix, const ProviderRange& range,
                     Age age, std::span<const VersionOutcome> versions) {
  // The build nearest to those that work shows the break best.
  const FailingBuild& shown = (age == Age::kOlder ? versions.back() : versions.front()).failing[0];
  AllowedBuilds allowed{.requirement = range.declared,
                        .package = {shown.artifact->ecosystem, range.package},
                        .some_builds_work = versions[0].works,
                        .none_works = range.proposed.empty()};
  std::set<uint32_t> missing;
  for (const VersionOutcome& one : versions) {
    allowed.versions.push_back(one.version);
    for (const FailingBuild& build : one.failing)
      missing.insert(build.cell->symbols.begin(), build.cell->symbols.end());
  }
  Facts facts = FactsOfBuild(review, matrix, shown);
  // With no build that works, nothing shows that these are the wrong variant and not the wrong age.
  facts.age = {age, allowed.none_works ? Basis::kInferred : Basis::kFiles};
  facts.context.emplace_back(allowed);

  Finding& finding =
      review.Add(facts, Cat(range.package, ' ', Join(shown.cell->libraries, " ")),
                 age == Age::kNewer ? std::optional(Cause::kBuildVariant) : std::nullopt);
  for (const uint32_t position : missing) AddOnce(finding.symbols, matrix.missing[position].name);
  finding.fixes = {{NarrowerRequirement(range, allowed.some_builds_work)}};
}

void AddRange(Review& review, const Requirement& declared, const CompatResult& matrix,
              const std::vector<VersionOutcome>& versions) {
  const std::vector<TriedVersion> tried(versions.begin(), versions.end());
  std::optional<NumpyBuild> numpy;
  for (const VersionOutcome& version : versions) {
    for (const FailingBuild& build : version.failing) {
      if (build.cell->numpy) numpy = build.cell->numpy;
    }
  }
  ProviderRange range{declared.name, declared.text, RequirementThatWorks(declared, tried, numpy)};
  Unchecked others{Unchecked::Kind::kUnindexedVersions, declared.name};
  std::map<Age, std::vector<VersionOutcome>> failing;
  const std::vector<Age> ages = AgesOf(versions);
  for (size_t i = 0; i < versions.size(); ++i) {
    others.names.push_back(versions[i].version);
    if (versions[i].works) range.working.push_back(versions[i].version);
    if (versions[i].failing.empty()) continue;
    range.failing.push_back(versions[i].version);
    failing[ages[i]].push_back(versions[i]);
  }
  for (const Age side : {Age::kNewer, Age::kOlder, Age::kBetween}) {
    if (failing.contains(side)) AddRangeFinding(review, matrix, range, side, failing[side]);
  }
  review.Skip(others);
  review.result.ranges.push_back(std::move(range));
}

}  // namespace

Status CheckRequirement(Review& review, const Requirement& declared,
                        std::span<const Requirement> others) {
  ASSIGN_OR_RETURN(std::vector<Build> builds, InstallableBuilds(review.index, review.target,
                                                                declared.ecosystem, declared.name));
  const ArtifactInfo& own = review.artifact.info;
  const DeclaredRange range(own.ecosystem, review.artifact.contents.dependencies,
                            review.target.host.platform, declared.name);
  const PythonSet pythons = PythonsOf(own, review.target.Describe().python);
  std::erase_if(builds,
                [&](const Build& build) { return range.Allows(build.info(), pythons) == false; });
  // Those of one extra, and those that a dependency declares, narrow each other too.
  for (const Requirement& one : others) {
    if (one.name == declared.name &&
        (!one.IsConditional() ||
         std::tie(one.marker, one.condition) == std::tie(declared.marker, declared.condition)))
      std::erase_if(builds, [&one](const Build& build) { return !one.Allows(build.info()); });
  }
  if (builds.empty()) return OkStatus();
  const auto newest_release =
      std::ranges::find_if(builds.rbegin(), builds.rend(), [](const Build& build) {
        return !IsPreRelease(build.info().ecosystem, build.info().version);
      });
  review.best.try_emplace(declared.name,
                          newest_release != builds.rend() ? *newest_release : builds.back());
  if (std::ranges::all_of(builds, [](const Build& build) { return build.info().portable; }))
    return OkStatus();

  constexpr uint64_t kMostExplained = 64;
  const Platform platform = review.target.host.platform;
  const CompatQuestion question{.file = &review.artifact,
                                .provider = {declared.name, declared.ecosystem, declared.name},
                                .filter = {.os = platform.os, .arch = platform.arch},
                                .explained = kMostExplained};
  ASSIGN_OR_RETURN(const CompatResult matrix, Compat(review.index, question));
  const std::vector<VersionOutcome> versions = OutcomesByVersion(review, declared, matrix, builds);
  if (!versions.empty()) AddRange(review, declared, matrix, versions);
  return OkStatus();
}

void CheckNumpyBound(Review& review) {
  std::vector<Requirement> of_numpy = review.requirements;
  std::erase_if(of_numpy,
                [](const Requirement& one) { return one.name != kNumpy || one.IsOfExtra(); });
  // One that declares nothing of NumPy may still get a bound through a dependency.
  const bool is_undeclared =
      std::ranges::count(review.requirements, kNumpy, &Requirement::name) == 0 &&
      !review.artifact.info.name.empty() && review.artifact.info.name != kNumpy;
  if (is_undeclared)
    of_numpy = ParseRequirements(review.artifact.info.ecosystem, {std::string(kNumpy)});
  const std::optional<ArtifactInfo> numpy2 =
      FirstNumpy2Allowed(of_numpy, review.target.Describe().python);
  if (!numpy2 || std::ranges::count(review.result.findings, Cause::kNumpyAbi, &Finding::cause) > 0)
    return;
  const Requirement* declared = &of_numpy.back();
  for (const Binary* binary : review.Loadable()) {
    const std::optional<FailedStart> refusal = NumpyRefusal(binary->numpy, numpy2->version);
    if (!refusal || refusal->reason != FailedStart::Reason::kNumpyTooNew) continue;
    Facts facts = review.FactsAbout(binary->path);
    facts.start = {*refusal, is_undeclared ? Basis::kInferred : Basis::kFiles};
    facts.failure = *facts.start;
    facts.provider = {{.package = PackageRef{numpy2->ecosystem, declared->name}}, Basis::kFiles};
    facts.context = {AllowedBuilds{declared->text, *facts.provider->package, {"2"}}};
    const std::string range = RequirementThatWorks(*declared, {}, binary->numpy);
    const Require::Kind kind = range.empty() ? Require::Kind::kNoneWorks : Require::Kind::kRange;
    review.Add(facts, kNumpy).fixes = {{Require{kind, declared->name, range}}};
    return;
  }
}

}  // namespace symdb
