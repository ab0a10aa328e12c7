#include <algorithm>

#include "diagnose/case.h"
#include "diagnose/check/review.h"
#include "query/compat.h"
#include "query/libraries.h"

namespace symdb {
namespace {

using State = CompatCell::State;

// How the allowed, indexed builds of one version fare.
struct Standing {
  std::string version;
  uint32_t working = 0;
  std::vector<std::pair<const CompatCell*, ArtifactPtr>> failing;
};

// Adds bounds to what is declared, at the versions that are known to fail.
std::string Tightened(const Requirement& declared, const std::vector<Standing>& versions) {
  const auto works = [](const Standing& one) { return one.working > 0; };
  const auto first = std::ranges::find_if(versions, works);
  if (first == versions.end()) return "";
  const auto end = std::find_if(versions.rbegin(), versions.rend(), works).base();
  const bool conda = declared.ecosystem == Ecosystem::kConda;
  std::vector<std::string> parts;
  if (first != versions.begin()) parts.push_back(">=" + first->version);
  for (const std::string_view part : Split(declared.versions, ',')) {
    const bool replaced = (first != versions.begin() && Trim(part).starts_with('>')) ||
                          (end != versions.end() && Trim(part).starts_with('<'));
    if (!Trim(part).empty() && Trim(part) != "*" && !replaced && !Contains(declared.versions, "|"))
      parts.emplace_back(Trim(part));
  }
  if (Contains(declared.versions, "|")) parts.push_back(Cat('(', declared.versions, ')'));
  for (auto one = first; one != end; ++one) {
    if (!works(*one)) parts.push_back("!=" + one->version);
  }
  if (end != versions.end()) parts.push_back(Cat('<', end->version, conda ? "a0" : ""));
  if (conda)
    return std::string(Trim(Cat(declared.name, ' ',
                                parts.empty() && !declared.build.empty() ? "*" : Join(parts, ","),
                                ' ', declared.build)));
  return Cat(declared.name,
             declared.extras.empty() ? "" : Cat('[', Join(declared.extras, ","), ']'),
             Join(parts, ","), declared.marker.empty() ? "" : "; ", declared.marker);
}

void Report(Review& review, const Requirement& declared, const CompatResult& matrix,
            std::span<const Standing* const> failing, Cause cause, const std::string& proposed) {
  if (failing.empty()) return;
  std::vector<std::string> versions;
  for (const Standing* one : failing) versions.push_back(one->version);
  // The build nearest to those that work shows the break best.
  const auto& [cell, build] =
      (cause == Cause::kProviderTooOld ? failing.back() : failing.front())->failing[0];

  std::vector<std::string> evidence;
  for (const uint32_t position :
       std::span(cell->symbols).first(std::min<size_t>(cell->symbols.size(), 4))) {
    const MissingSymbol& one = matrix.missing[position];
    evidence.push_back(Cat(build->version, " lacks ", ShortName(one.name)));
    for (const Relative& relative : one.relatives) {
      if (std::ranges::count(relative.found.matches, build->sha256,
                             [](const Match& match) { return match.artifact->sha256; }) == 0)
        continue;
      Append(evidence.back(), "; its nearest name ", Join(relative.comparison.details, " and "));
      if (relative.comparison.Only(Difference::kStringAbi)) cause = Cause::kDualAbi;
      break;
    }
  }
  for (const std::string& library : cell->libraries)
    evidence.push_back(Cat(build->version, " lacks ", library));
  Finding& finding =
      review.Add(cause, Confidence::kProved, Cat(declared.name, ' ', Join(cell->libraries, " ")),
                 Cat("The requirement `", declared.text, "` allows ",
                     failing[0]->working > 0 ? "builds of " : "", declared.name, ' ',
                     VersionsPhrase(declared.ecosystem, versions), ", with which ",
                     BaseName(cell->consumer_path), " cannot load."));
  finding.consumer = cell->consumer_path;
  finding.provider = build->file_name;
  finding.evidence = std::move(evidence);
  std::set<uint32_t> positions;
  for (const Standing* one : failing) {
    for (const auto& [other, artifact] : one->failing)
      positions.insert(other->symbols.begin(), other->symbols.end());
  }

  for (const uint32_t position : positions)
    finding.symbols.push_back(matrix.missing[position].name);
  finding.fixes = {
      {proposed.empty() ? Cat("Build against one of these, or index the ", declared.name,
                              " that it was built for.")
       : failing[0]->working > 0
           ? "Narrow the requirement to the builds that work; `symdb compat` lists them."
           : Cat("Require `", proposed, "`."),
       {},
       declared.name}};
}

Status CheckRequirement(Review& review, const Requirement& declared,
                        std::span<const Requirement> others) {
  const auto allowed = [&](const ArtifactInfo& info) {
    return std::ranges::all_of(others, [&](const Requirement& one) {
      return one.name != declared.name || (!one.marker.empty() && one.marker != declared.marker) ||
             one.Allows(info);
    });
  };
  ASSIGN_OR_RETURN(std::vector<Build> builds, InstallableBuilds(*review.catalog, review.target,
                                                                declared.ecosystem, declared.name));
  std::erase_if(builds, [&](const Build& build) { return !allowed(build.info()); });
  if (builds.empty()) return OkStatus();
  review.best.try_emplace(declared.name, builds.back());
  if (std::ranges::all_of(builds, [](const Build& build) { return build.info().portable; }))
    return OkStatus();

  constexpr uint64_t kExplained = 64;
  const Platform platform = review.target.host.platform;
  ASSIGN_OR_RETURN(const CompatResult matrix,
                   Compat(*review.catalog, {{},
                                            &review.artifact,
                                            {declared.name, declared.ecosystem, declared.name},
                                            {.os = platform.os, .arch = platform.arch},
                                            kExplained}));
  std::vector<Standing> versions;
  for (size_t column = 0; column < matrix.providers.size(); ++column) {
    const ArtifactPtr& artifact = matrix.providers[column].artifact;
    const auto build = std::ranges::find(builds, artifact->sha256,
                                         [](const Build& one) { return one.info().sha256; });
    const CompatCell& cell = matrix.At(0, column);
    if (build == builds.end() || cell.state == State::kUnrelated) continue;
    for (const uint32_t position : cell.symbols)
      review.blamed.insert(matrix.missing[position].name);
    review.blamed.insert(cell.libraries.begin(), cell.libraries.end());
    if (cell.state == State::kUnknown) {
      review.Skip(Cat(artifact->file_name, ": a part of it is not indexed or cannot be read"));
      continue;
    }
    // A bound cannot tell 2.0+cpu from 2.0+cu118, so they are builds of one version.
    const std::string version = artifact->version.substr(0, declared.ecosystem == Ecosystem::kWheel
                                                                ? artifact->version.find('+')
                                                                : std::string::npos);
    if (versions.empty() || versions.back().version != version) versions.push_back({version});
    if (cell.state == State::kFails) {
      versions.back().failing.emplace_back(&cell, artifact);
    } else {
      ++versions.back().working;
      review.best[declared.name] = *build;
    }
  }
  if (versions.empty()) return OkStatus();

  ProviderRange range{declared.name, declared.text, Tightened(declared, versions)};
  std::map<Cause, std::vector<const Standing*>> failing;
  for (const Standing& one : versions) {
    if (one.working > 0) range.working.push_back(one.version);
    if (one.failing.empty()) continue;
    range.failing.push_back(one.version);
    const bool works_later = std::any_of(&one, &std::as_const(versions).back() + 1,
                                         [](const Standing& other) { return other.working > 0; });
    failing[range.working.empty() == works_later
                ? (works_later ? Cause::kProviderTooOld : Cause::kProviderTooNew)
                : Cause::kBuildVariant]
        .push_back(&one);
  }
  for (const auto& [cause, list] : failing)
    Report(review, declared, matrix, list, cause, range.proposed);
  std::vector<std::string> all;
  all.reserve(versions.size());
  for (const Standing& one : versions) all.push_back(one.version);
  review.Skip(Cat("every version of ", declared.name, " other than ", Join(all, ", "),
                  ": no other that is allowed is indexed"));
  review.result.ranges.push_back(std::move(range));
  return OkStatus();
}

// The package may link a library that only a dependency requires.
Status CheckIndirectProviders(Review& review) {
  const Platform platform = review.target.host.platform;
  std::set<std::string> needed;
  for (const Binary* binary : review.Loadable())
    needed.insert(binary->needed.begin(), binary->needed.end());
  std::set<std::string> holders;
  for (const std::string& name : needed) {
    if (IsSystemLibrary(name)) continue;
    ASSIGN_OR_RETURN(
        const LibraryResult found,
        FindLibrary(
            *review.catalog, name, Side::kExport,
            {.ecosystem = review.artifact.info.ecosystem, .os = platform.os, .arch = platform.arch},
            {.limit = 1000}));
    for (const LibraryMatch& match : found.matches) {
      if (!match.vendored) holders.insert(match.artifact->name);
    }
  }
  std::vector<Requirement> open = review.requirements;
  std::set<std::string> seen = {review.artifact.info.name, "python"};
  for (size_t next = 0; next < open.size() && !holders.empty(); ++next) {
    const Requirement one = open[next];
    if (one.by_url || !seen.insert(one.name).second) continue;

    if (holders.erase(one.name) > 0 && next >= review.requirements.size())
      RETURN_IF_ERROR(CheckRequirement(review, one, std::span(&one, 1)));
    ASSIGN_OR_RETURN(std::vector<Build> builds,
                     InstallableBuilds(*review.catalog, review.target, one.ecosystem, one.name));
    std::erase_if(builds, [&one](const Build& build) { return !one.Allows(build.info()); });
    if (builds.empty()) continue;
    const Build& build = review.best.contains(one.name) ? review.best[one.name] : builds.back();
    for (Requirement& further : review.target.RequirementsOf(
             {.info = build.info(), .dependencies = build.contents->dependencies})) {
      // What is released along with it was checked as a part of it.
      if (!further.IsPinnedTo(build.info().version)) open.push_back(std::move(further));
    }
  }
  return OkStatus();
}

// A lone library declares nothing, so the packages that hold what it links stand in.
Status InferRequirements(Review& review) {
  const Platform platform = review.target.host.platform;
  for (const std::string& name : review.Loadable()[0]->needed) {
    if (IsSystemLibrary(name)) continue;
    ASSIGN_OR_RETURN(const LibraryResult holders,
                     FindLibrary(*review.catalog, name, Side::kExport,
                                 {.os = platform.os, .arch = platform.arch}, {.limit = 1000}));
    const auto first = std::ranges::find(holders.matches.rbegin(), holders.matches.rend(), false,
                                         &LibraryMatch::vendored);
    if (first == holders.matches.rend()) continue;
    const ArtifactInfo& holder = *first->artifact;
    if (std::ranges::count(review.requirements, holder.name, &Requirement::name) == 0)
      review.requirements.push_back({holder.ecosystem, holder.name, holder.name});
  }
  return OkStatus();
}

}  // namespace

Status CheckRanges(Review& review) {
  const bool lone = review.artifact.info.name.empty();
  if (lone && review.catalog != nullptr) RETURN_IF_ERROR(InferRequirements(review));
  std::set<std::pair<std::string, std::string>> done;
  for (const Requirement& requirement : review.requirements) {
    if (requirement.by_url || !done.emplace(requirement.name, requirement.marker).second) continue;
    if (!Contains(requirement.marker, "extra"))
      review.result.wanted.push_back(
          {requirement.ecosystem, requirement.name, "", requirement.versions});
    if (review.catalog != nullptr)
      RETURN_IF_ERROR(CheckRequirement(review, requirement, review.requirements));
  }
  if (!lone && review.catalog != nullptr) RETURN_IF_ERROR(CheckIndirectProviders(review));
  // It promised nothing, so it is a finding only if no build at all will do.
  if (lone && std::ranges::count(review.result.ranges, "", &ProviderRange::proposed) == 0)
    review.result.findings.clear();
  return OkStatus();
}

}  // namespace symdb
