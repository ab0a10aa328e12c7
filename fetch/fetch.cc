#include "fetch/fetch.h"

#include <algorithm>

#include "api/index_choice.h"
#include "api/options.h"
#include "fetch/user_solver.h"
#include "installers/steps/steps.h"
#include "query/stored_index.h"

namespace symdb {
namespace {

using DiagnoseBy = std::function<StatusOr<Diagnosis>(Index&)>;

StatusOr<Diagnosis> DiagnoseOnce(Call& call, const DiagnoseBy& diagnose) {
  const StatusOr<Catalog*> catalog = call.OpenIndex();
  if (absl::IsNotFound(catalog.status())) {
    Index empty;
    return diagnose(empty);
  }
  RETURN_IF_ERROR(catalog.status());
  StoredIndex index(**catalog);
  return diagnose(index);
}

// When the user's own index or the published one cannot be read, the built-in one may still help.
StatusOr<Diagnosis> DiagnoseWithWhatIsLeft(Call& call, const DiagnoseBy& diagnose) {
  if (call.shared && !call.shared->layers.empty()) {
    Catalog last(call.shared->layers.back());
    StoredIndex index(last);
    if (StatusOr<Diagnosis> result = diagnose(index); result.ok()) return result;
  }
  Index empty;
  return diagnose(empty);
}

StatusOr<Diagnosis> DiagnoseEvenWithoutIndex(Call& call, const DiagnoseBy& diagnose) {
  StatusOr<Diagnosis> result = DiagnoseOnce(call, diagnose);
  // A server's visitor is told that the index is down, and not why.
  if (result.ok() || absl::IsInvalidArgument(result.status()) ||
      absl::IsResourceExhausted(result.status()) || call.front_end == kHttp)
    return result;
  const std::string cause = Message(result.status());
  ASSIGN_OR_RETURN(Diagnosis without, DiagnoseWithWhatIsLeft(call, diagnose));
  call.console.Warn(cause + "; going on without the index");
  without.unchecked.push_back({Unchecked::Kind::kUnreadableIndex, cause});
  without.wanted.clear();
  return without;
}

StatusOr<uint64_t> DownloadLimit(const Arguments& arguments) {
  constexpr uint64_t kUsualMegabytes = 1000;
  ASSIGN_OR_RETURN(const uint64_t megabytes, NumberOf(arguments, "max-download", kUsualMegabytes));
  return std::min<uint64_t>(megabytes, UINT32_MAX) * 1'000'000;
}

// `result` is always the latest diagnosis that could be made.
Status FetchAndRepeat(Call& call, const DiagnoseBy& diagnose, const FetchOptions& options,
                      Fetcher& fetcher, Diagnosis& result) {
  Status filled;
  if (options.fill) {
    filled = options.fill(fetcher, result);
    if (absl::IsCancelled(filled)) return filled;
    ASSIGN_OR_RETURN(result, DiagnoseOnce(call, diagnose));
  }
  RETURN_IF_ERROR(filled);
  while (true) {
    ASSIGN_OR_RETURN(const bool fetched, fetcher.Step(result));
    if (!fetched) break;
    ASSIGN_OR_RETURN(result, DiagnoseOnce(call, diagnose));
  }
  return fetcher.failures().empty() ? OkStatus() : absl::UnknownError(fetcher.failures()[0]);
}

Status Fetch(Call& call, const DiagnoseBy& diagnose, const FetchOptions& options, Sources& sources,
             Diagnosis& result) {
  ASSIGN_OR_RETURN(const uint64_t limit, DownloadLimit(call.arguments));
  Fetcher fetcher(call, limit, sources);
  fetcher.AllowScratchIndex();
  const Status status = FetchAndRepeat(call, diagnose, options, fetcher, result);
  result.fetched = true;
  if (status.ok() || absl::IsCancelled(status)) return status;
  call.console.Warn("--fetch could not finish: " + Message(status));
  result.unchecked.push_back({Unchecked::Kind::kFailedFetch, Message(status)});
  return OkStatus();
}

void FillInSources(Sources& sources, Diagnosis& result) {
  if (result.environment) sources.SetEnvironment(result.environment);
  for (Finding& finding : result.findings) {
    for (Fix& fix : finding.fixes) {
      if (!fix.installation) continue;
      if (fix.installation->ecosystem == Ecosystem::kConda) {
        sources.conda().FillIn(*fix.installation);
      } else {
        sources.wheels().FillIn(*fix.installation);
      }
    }
  }
}

}  // namespace

StatusOr<uint64_t> PrepareToFetch(const Arguments& arguments) {
  const Status writable = IndexFolder(arguments).status();
  if (absl::IsInvalidArgument(writable)) return InContext("--fetch adds to the index", writable);
  RETURN_IF_ERROR(CheckNetworkOptions(arguments));
  return DownloadLimit(arguments);
}

Status FetchForCompat(Call& call, std::span<const PackageSpec> specs, const Artifact* file) {
  RETURN_IF_ERROR(InContext("--fetch adds to the index", IndexFolder(call.arguments).status()));
  RETURN_IF_ERROR(CheckNetworkOptions(call.arguments));
  const Filter& filter = call.filter;
  const Platform platform =
      file != nullptr && !file->info.platforms.empty() ? file->info.platforms[0] : Platform();
  Diagnosis question{.system = {.os = filter.os.value_or(platform.os),
                                .arch = filter.arch.value_or(platform.arch),
                                .python = filter.python}};
  if (file != nullptr && !filter.python) question.system.python = OnlyPythonOf(file->info);
  const bool conda =
      call.arguments.Has("channel") ||
      (file != nullptr && !file->info.name.empty() && file->info.ecosystem == Ecosystem::kConda);
  for (const PackageSpec& spec : specs) {
    if (!spec.file_name.empty() || !spec.sha256.empty())
      continue;  // It names a build that is indexed.
    const Ecosystem ecosystem =
        filter.ecosystem.value_or(conda ? Ecosystem::kConda : Ecosystem::kWheel);
    question.wanted.push_back(
        {.ecosystem = ecosystem,
         .name = ecosystem == Ecosystem::kWheel ? NormalizeName(spec.name) : spec.name,
         .versions = spec.version.empty() ? spec.range : "==" + spec.version,
         .purpose = WantedPackage::Purpose::kRange});
  }
  ASSIGN_OR_RETURN(const uint64_t limit, DownloadLimit(call.arguments));
  Sources sources(call, {});
  Fetcher fetcher(call, limit, sources);
  RETURN_IF_ERROR(fetcher.Step(question).status());
  return fetcher.failures().empty()
             ? OkStatus()
             : absl::UnknownError("--fetch could not finish: " + fetcher.failures()[0]);
}

Reply DiagnosisReply(const Call& call, bool positive, Diagnosis result) {
  if (call.arguments.Flag("verbose")) return {positive, std::move(result), ToVerboseText};
  return {positive, std::move(result)};
}

StatusOr<Diagnosis> DiagnoseAndFetch(Call& call, const Diagnose& diagnose,
                                     const FetchOptions& options) {
  const bool fetch = call.arguments.Flag("fetch");
  if (fetch) RETURN_IF_ERROR(PrepareToFetch(call.arguments).status());
  Solver no_solver;
  Sources sources(call, options.list);
  UserSolver user_solver(call, sources);
  // A server's own settings are nothing to its visitor.
  const bool is_own = call.front_end != kHttp;
  const DiagnoseBy by_index = [&](Index& index) {
    return diagnose(index, is_own ? user_solver : no_solver);
  };
  ASSIGN_OR_RETURN(Diagnosis result, options.use == IndexUse::kNeeded
                                         ? DiagnoseOnce(call, by_index)
                                         : DiagnoseEvenWithoutIndex(call, by_index));
  if (fetch) RETURN_IF_ERROR(Fetch(call, by_index, options, sources, result));
  if (is_own) FillInSources(sources, result);
  for (Finding& finding : result.findings) {
    for (Fix& fix : finding.fixes) AddSteps(finding, fix);
  }
  return result;
}

}  // namespace symdb
