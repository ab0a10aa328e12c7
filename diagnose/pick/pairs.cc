#include "diagnose/pick/pairs.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "diagnose/causes/table.h"
#include "judge/abi/numpy.h"
#include "judge/data/packages.h"
#include "judge/indexed.h"
#include "judge/made_for.h"
#include "judge/matrix/matrix.h"
#include "judge/requirements.h"

namespace symdb::pick {
namespace {

// An installed build has no hash.
std::string KeyOf(const Build& build) { return build.info().name + build.info().sha256; }

Facts FactsOfPair(const System& system, const PackageRef& consumer, const PackageRef& provider) {
  return {.system = system,
          .has_index = true,
          .consumer = {.package = consumer},
          .consumer_package = consumer,
          .provider = {{.package = provider}, Basis::kFiles}};
}

Facts FactsOfPair(const System& system, const Build& consumer, const Build& provider) {
  return FactsOfPair(system, PackageRef::Of(consumer.info()), PackageRef::Of(provider.info()));
}

// The verdict needs no symbol: the module compares version numbers.
std::optional<Clash> ClashWithNumpy(const System& system, const Build& consumer,
                                    const Build& numpy) {
  const std::vector<Binary>& binaries = consumer.contents->binaries;
  const bool some_take_it = std::ranges::any_of(binaries, [&numpy](const Binary& binary) {
    return TakesNumpy(binary.numpy, numpy.info().version);
  });
  for (const Binary& binary : binaries) {
    const std::optional<FailedStart> refusal = NumpyRefusal(binary.numpy, numpy.info().version);
    if (!refusal || (some_take_it && IsOnlyForLaterNumpy(*refusal))) continue;
    Facts facts = FactsOfPair(system, consumer, numpy);
    facts.consumer.path = binary.path;
    facts.start = {*refusal, Basis::kFiles};
    facts.failure = *refusal;
    const bool is_newer = refusal->reason == FailedStart::Reason::kNumpyTooNew;
    return Clash{FindCause(facts).finding, is_newer, std::string(is_newer ? kBeforeNumpy2 : "")};
  }
  return std::nullopt;
}

bool PinsRelease(const Build& consumer, const ArtifactInfo& provider) {
  return std::ranges::any_of(
      ParseRequirements(consumer.info().ecosystem, consumer.contents->dependencies),
      [&provider](const Requirement& one) {
        return one.name == provider.name && ExactVersionOf(one) && one.Allows(provider);
      });
}

}  // namespace

Clash ClashOfRequirement(const System& system, const PackageRef& consumer,
                         const Requirement& requirement, const PackageRef& provider) {
  Facts facts = FactsOfPair(system, consumer, provider);
  facts.mismatch = {BrokenRequirement{consumer, requirement.WithoutMarker()}, Basis::kFiles};
  return {FindCause(facts).finding, IsAboveRange(requirement, provider.version)};
}

Clash PairJudge::ClashOfMadeFor(const Build& consumer, const Build& provider,
                                const MadeFor& made_for) const {
  Facts facts = FactsOfPair(target_.Describe(), consumer, provider);
  facts.mismatch = {MadeForOther{made_for}, Basis::kInferred};
  Clash clash{.finding = FindCause(facts).finding, .links = true};
  if (made_for.series.empty()) return clash;
  const ArtifactInfo& info = provider.info();
  clash.is_provider_newer =
      CompareVersions(info.ecosystem, MinorSeriesOf(info.version), made_for.series) > 0;
  if (clash.is_provider_newer) clash.bound = "<" + NextSeries(made_for.series);
  return clash;
}

StatusOr<matrix::BuildView> PairJudge::ViewOf(const Build& build) {
  const std::vector<Binary>& binaries = build.contents->binaries;
  if (!binaries.empty() && binaries[0].table)
    return matrix::BuildsOfFile({build.info(), *build.contents}, {})[0];
  ASSIGN_OR_RETURN(matrix::BuildView view,
                   matrix::ReadBuild(index_, build.artifact, target_.host.platform));
  if (!build.other_python) return view;
  // The matrix would find that no Python takes both.
  ArtifactInfo for_any = build.info();
  for (std::string& tag : for_any.tags) tag = Cat("py3-none-", Split(tag, '-').back());
  for_any.requires_python.clear();
  view.build.artifact = std::make_shared<const ArtifactInfo>(std::move(for_any));
  return view;
}

// Going by the provider's releases that have what is missing, or else by the dates.
StatusOr<bool> PairJudge::IsNewerThanHolders(const Build& consumer, const Build& provider,
                                             const std::string& symbol,
                                             const std::string& library) {
  const ArtifactInfo& info = provider.info();
  const Filter filter{.packages = {{.ecosystem = info.ecosystem, .name = info.name}},
                      .os = target_.host.platform.os,
                      .arch = target_.host.platform.arch};
  std::vector<ArtifactPtr> holders;
  if (symbol.empty()) {
    ASSIGN_OR_RETURN(holders, BuildsHolding(index_, filter, Words(library).back()));
  } else {
    ASSIGN_OR_RETURN(const std::vector<Match> matches, LoadableExports(index_, filter, {symbol}));
    holders = BuildsOf(matches);
  }
  if (holders.empty()) return info.built == 0 || info.built >= consumer.info().built;
  return std::ranges::any_of(holders, [&info](const ArtifactPtr& holder) {
    return CompareVersions(info.ecosystem, holder->version, info.version) < 0;
  });
}

StatusOr<std::optional<Clash>> PairJudge::JudgeByMatrix(const Build& consumer,
                                                        const Build& provider) {
  const Platform platform = target_.host.platform;
  const auto [all, first] = all_builds_.try_emplace(provider.info().name);
  if (first) {
    ASSIGN_OR_RETURN(all->second, matrix::AllBuildsOf(index_, provider.info(),
                                                      {.os = platform.os, .arch = platform.arch}));
  }
  matrix::MatrixQuestion question{.other_providers = all->second, .asks_made_for = true};
  ASSIGN_OR_RETURN(question.consumers.emplace_back(), ViewOf(consumer));
  ASSIGN_OR_RETURN(question.providers.emplace_back(), ViewOf(provider));
  ASSIGN_OR_RETURN(const CompatResult result, matrix::FillMatrix(index_, std::move(question)));
  const CompatCell& cell = result.cells[0];
  std::optional<Clash> by_release;
  if (result.made_for[0]) {
    made_for_[{KeyOf(consumer), provider.info().name}] = *result.made_for[0];
    if (cell.made_for == false)
      by_release = ClashOfMadeFor(consumer, provider, *result.made_for[0]);
  }
  if (cell.state != CompatCell::State::kFails) return by_release;

  const std::string symbol = cell.symbols.empty() ? "" : result.missing[cell.symbols[0]].name;
  const std::string library = symbol.empty() ? cell.libraries.at(0) : "";
  Clash clash = by_release.value_or(Clash());
  clash.links = false;
  if (!by_release) {
    ASSIGN_OR_RETURN(clash.is_provider_newer,
                     IsNewerThanHolders(consumer, provider, symbol, library));
  }
  Facts facts = FactsOfPair(target_.Describe(), consumer, provider);
  facts.consumer.path = cell.consumer_path;
  facts.linked = {true, Basis::kFiles};
  facts.age = {clash.is_provider_newer ? Age::kNewer : Age::kOlder, Basis::kFiles};
  facts.failure =
      symbol.empty() ? Failure(NotFound{library}) : Failure(MissingSymbols{{Symbol{symbol}}});
  clash.finding = FindCause(facts).finding;
  for (const uint32_t position : cell.symbols)
    AddOnce(clash.finding.symbols, result.missing[position].name);
  return clash;
}

// The consumer's other builds that need the missing symbol fail alike, which one lookup shows.
Status PairJudge::NoteOtherImporters(const Build& consumer, const Build& provider,
                                     const Clash& clash) {
  const ArtifactInfo& info = consumer.info();
  const Filter filter{.packages = {{.ecosystem = info.ecosystem, .name = info.name}},
                      .os = target_.host.platform.os,
                      .arch = target_.host.platform.arch};
  const std::string& symbol = clash.finding.symbols[0];
  ASSIGN_OR_RETURN(const Occurrences found, index_.Lookup({{symbol}}, Side::kImport, filter));
  for (const Match& match : found.matches) {
    if (match.path != clash.finding.consumer.path || match.traits.binding == Binding::kWeak ||
        match.traits.use == Use::kNever)
      continue;
    Clash alike{clash.finding, clash.is_provider_newer};
    alike.finding.symbols = {symbol};
    alike.finding.consumer_package = alike.finding.consumer.package =
        PackageRef::Of(*match.artifact);
    verdicts_.try_emplace({KeyOf({match.artifact}), KeyOf(provider)}, std::move(alike));
  }
  return OkStatus();
}

StatusOr<std::optional<Clash>> PairJudge::Judge(const Build& consumer, const Build& provider) {
  const ArtifactInfo& info = provider.info();
  if (info.name == kNumpy) return ClashWithNumpy(target_.Describe(), consumer, provider);
  const std::pair key(KeyOf(consumer), KeyOf(provider));
  if (const auto known = verdicts_.find(key); known != verdicts_.end()) return known->second;
  const auto made_for = made_for_.find({KeyOf(consumer), info.name});
  if (made_for != made_for_.end() && !made_for->second.series.empty() &&
      made_for->second.series != MinorSeriesOf(info.version))
    return ClashOfMadeFor(consumer, provider, made_for->second);
  ASSIGN_OR_RETURN(const std::optional<Clash> verdict, JudgeByMatrix(consumer, provider));
  verdicts_[key] = verdict;
  if (verdict && !verdict->is_provider_newer && !verdict->finding.symbols.empty())
    RETURN_IF_ERROR(NoteOtherImporters(consumer, provider, *verdict));
  return verdict;
}

Status NoteUnmatchedPairs(std::span<const LockedBuild> builds, const Environment& target,
                          Index& index, Diagnosis& result) {
  PairJudge judge(target, index);
  for (const LockedBuild& provider : builds) {
    if (!provider.build || !AbiLastsOneMinorRelease(provider.package->name)) continue;
    for (const LockedBuild& consumer : builds) {
      const auto is_about_it = [&consumer](const Finding& finding) {
        return finding.consumer_package && finding.consumer_package->name == consumer.package->name;
      };
      if (std::ranges::any_of(result.findings, is_about_it)) continue;
      if (!consumer.build || PinsRelease(*consumer.build, provider.build->info()) ||
          !Links(*consumer.build, *provider.build))
        continue;
      ASSIGN_OR_RETURN(const std::optional<Clash> clash,
                       judge.Judge(*consumer.build, *provider.build));
      // The loader model has the last word on symbols: what lacks one may be an optional part.
      if (!clash || !clash->links) continue;
      result.unchecked.push_back(
          {.kind = Unchecked::Kind::kMadeForOther,
           .subject = consumer.package->name,
           .names = {consumer.package->version,
                     Cat(provider.package->name, ' ', provider.package->version)}});
    }
  }
  return OkStatus();
}

}  // namespace symdb::pick
