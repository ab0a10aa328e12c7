// The command pick: the user's resolver and --fetch, around the search in diagnose/pick/.
#include <algorithm>

#include "api/commands/handlers.h"
#include "api/commands/pick_question.h"
#include "api/commands/run_lock_check.h"
#include "core/base/add_once.h"
#include "diagnose/pick/keeping.h"
#include "diagnose/pick/search.h"
#include "fetch/fetch.h"
#include "installers/dry_run/resolving.h"
#include "installers/steps/steps.h"
#include "query/stored_index.h"

namespace symdb {
namespace {

class Picking {
 public:
  Picking(Call& call, PickInput& input)
      : call_(call), input_(input), question_(input.question), sources_(call, input.list) {
    about_.system = question_.target.environment.Describe();
    about_.environment = SummaryOfEnvironment(question_.target.environment);
    about_.environment->imagined = !input.installed;
  }

  StatusOr<PickResult> Run() {
    // A server's or an open index's own settings are nothing to whoever asks.
    const bool is_own = call_.front_end == kTerminal || call_.front_end == kLibrary;
    if (!is_own) return AskIndex();
    sources_.SetEnvironment(about_.environment);
    question_.match = MatchOf(sources_);
    if (call_.arguments.Flag("fetch")) {
      ASSIGN_OR_RETURN(const uint64_t limit, PrepareToFetch(call_.arguments));
      fetcher_.emplace(call_, limit, sources_);
      fetcher_->AllowScratchIndex();
    }
    StatusOr<PickResult> result = absl::NotFoundError("");
    if (!call_.arguments.Flag("no-resolver")) result = PickWithResolver();
    if (!resolver_trouble_.ok())
      call_.console.Warn("choosing among the indexed builds, since " + Message(resolver_trouble_));
    if (call_.arguments.Flag("no-resolver") || !resolver_trouble_.ok())
      result = PickWithoutResolver();
    RETURN_IF_ERROR(result.status());
    result->diagnosis.fetched = fetcher_.has_value();
    if (fetcher_ && !fetcher_->failures().empty())
      return absl::UnknownError("--fetch could not finish: " + fetcher_->failures()[0]);
    result->steps =
        StepsToKeep(result->pins, question_.target.environment, [this](Installation& installation) {
          if (installation.ecosystem == Ecosystem::kConda)
            return sources_.conda().FillIn(installation);
          sources_.wheels().FillIn(installation);
        });
    return result;
  }

 private:
  StatusOr<PickResult> AskIndex() {
    const StatusOr<Catalog*> catalog = call_.OpenIndex();
    if (absl::IsNotFound(catalog.status()) && fetcher_) {
      Index empty;
      return Pick(question_, empty);
    }
    RETURN_IF_ERROR(catalog.status());
    StoredIndex index(**catalog);
    return Pick(question_, index);
  }

  StatusOr<NamedResolver> FindUsersResolver() {
    PackageList asked;
    for (const Requirement& one : question_.requirements)
      (one.ecosystem == Ecosystem::kConda ? asked.conda : asked.wheels).push_back(one.text);
    // No package has this name, so it is looked for in every channel, as a new requirement is.
    if (question_.ecosystem == Ecosystem::kConda) asked.conda.emplace_back("_");
    SyncOptions options;
    RETURN_IF_ERROR(sources_.Choose(
        asked, input_.installed ? Sources::Purpose::kSearch : Sources::Purpose::kNamed, options));
    resolvers_view_ = question_.target.environment;
    // The active environment's own pip would run its .pth files.
    if (!input_.installed) resolvers_view_.prefix = ActivePrefix();
    return FindResolver({.environment = resolvers_view_,
                         .installation = {.ecosystem = question_.ecosystem},
                         .wheels = options.wheels,
                         .channels = options.channels,
                         .http = options.http});
  }

  static std::string ActivePrefix() {
    const std::string venv = Variables::Current().Get("VIRTUAL_ENV");
    return venv.empty() ? "/nowhere" : venv;
  }

  // The search starts over after each fetch, and then asks the same questions first.
  Resolver Remembering(const Resolver& resolve) {
    return [this, resolve](const ResolverQuestion& asked) -> StatusOr<Resolved> {
      std::string key;
      for (const Requirement& one : asked.requirements) Append(key, one.text, '\n');
      for (const Requirement& one : asked.constraints) Append(key, '\t', one.text);
      if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
      const StatusOr<Resolved> answer = resolve(asked);
      resolver_trouble_ = answer.status();
      RETURN_IF_ERROR(resolver_trouble_);
      return answers_[key] = *answer;
    };
  }

  StatusOr<PickResult> PickWithResolver() {
    const StatusOr<NamedResolver> found = FindUsersResolver();
    resolver_trouble_ = found.status();
    RETURN_IF_ERROR(resolver_trouble_);
    question_.resolver = Remembering(found->resolve);
    std::optional<PackageList> wanted;
    std::set<std::string> asked_before;
    question_.want = [&](const LockedBuild& locked) {
      if (!fetcher_ || !asked_before.insert(locked.package->Pin()).second) return false;
      AskForBuild(call_, locked, wanted ? *wanted : wanted.emplace());
      return true;
    };
    while (true) {
      ASSIGN_OR_RETURN(PickResult result, AskIndex());
      result.resolver = found->program;
      if (!wanted) return result;
      ASSIGN_OR_RETURN(std::vector<ListedFile> files, fetcher_->ListPinned(*wanted, about_));
      RETURN_IF_ERROR(fetcher_->Download(std::move(files)));
      wanted.reset();
    }
  }

  Status FetchVersions(const std::string& name, WantedPackage::Purpose purpose) {
    const auto named = std::ranges::find(question_.requirements, name, &Requirement::name);
    Diagnosis asked = about_;
    asked.wanted = {{.ecosystem = question_.ecosystem,
                     .name = name,
                     .versions = named != question_.requirements.end() ? named->versions : "",
                     .purpose = purpose}};
    return fetcher_->Step(asked).status();
  }

  // With --fetch, each package's newest release is read, and more only of those that clash.
  StatusOr<PickResult> PickWithoutResolver() {
    question_.resolver = nullptr;
    question_.want = nullptr;
    if (!fetcher_) return AskIndex();
    for (const Requirement& one : question_.requirements)
      RETURN_IF_ERROR(FetchVersions(one.name, WantedPackage::Purpose::kCompanion));
    std::set<std::string> widened;
    while (true) {
      ASSIGN_OR_RETURN(PickResult result, AskIndex());
      const size_t known = widened.size();
      for (const std::string& name : PackagesInDoubt(result)) {
        if (widened.insert(name).second)
          RETURN_IF_ERROR(FetchVersions(name, WantedPackage::Purpose::kRange));
      }
      if (widened.size() == known) return result;
    }
  }

  static std::vector<std::string> PackagesInDoubt(const PickResult& result) {
    std::vector<std::string> names;
    for (const PickResult::Rejected& one : result.rejected) AddOnce(names, one.package.name);
    for (const Unchecked& item : result.diagnosis.unchecked) {
      if (item.kind == Unchecked::Kind::kUnindexedLocked) names.push_back(item.subject);
    }
    if (!result.conflict) return names;
    for (const Finding& finding : result.conflict->findings) {
      if (finding.consumer_package) names.push_back(finding.consumer_package->name);
      if (finding.provider.package) names.push_back(finding.provider.package->name);
    }
    return names;
  }

  Call& call_;
  PickInput& input_;
  PickQuestion& question_;
  Sources sources_;
  Diagnosis about_;  // What a fetch needs to know of the target.
  std::optional<Fetcher> fetcher_;
  Environment resolvers_view_;
  std::map<std::string, Resolved> answers_;
  Status resolver_trouble_;
};

// The error that takes the place of a pass, if a package of the set was not looked at.
Status DoubtAbout(const PickResult& result) {
  std::vector<std::string> names;
  for (const Unchecked& item : result.diagnosis.unchecked) {
    if (StandsInWayOfPass(item)) AddOnce(names, item.subject);
    if (item.kind == Unchecked::Kind::kLeftOutOfPick)
      names.insert(names.end(), item.names.begin(), item.names.end());
  }
  if (names.empty()) return OkStatus();
  return Inconclusive(names[0], names.size() > 1 ? Cat(" and ", names.size() - 1, " more") : "",
                      " could not be checked, so these pins are no pass: ",
                      result.diagnosis.fetched ? "" : "--fetch indexes what is missing; ",
                      "--allow-unchecked accepts what is left out");
}

}  // namespace

StatusOr<Reply> RunPick(Call& call) {
  ASSIGN_OR_RETURN(const std::unique_ptr<PickInput> input, ReadPickInput(call));
  ASSIGN_OR_RETURN(PickResult result, Picking(call, *input).Run());
  result.project_file = input->file;
  Diagnosis& diagnosis = result.diagnosis;
  if (!input->left_out.empty())
    diagnosis.unchecked.push_back(
        {.kind = Unchecked::Kind::kLeftOutOfPick, .names = input->left_out});
  for (Finding& finding : diagnosis.findings) {
    for (Fix& fix : finding.fixes) AddSteps(finding, fix);
  }
  const bool loads = !result.conflict && diagnosis.findings.empty();
  if (loads && !call.arguments.Flag("allow-unchecked")) result.inconclusive = DoubtAbout(result);
  if (!call.arguments.Flag("json")) call.console.Tell(ExplanationOf(result));
  const Status doubt = result.inconclusive;
  return Reply(loads, std::move(result)).WithDoubt(doubt);
}

}  // namespace symdb
