#include "api/full/fetch.h"

#include <algorithm>

#include "api/full/indexing.h"
#include "api/full/sources.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "query/combined_index.h"
#include "query/stored_index.h"

namespace symdb {
namespace {

StatusOr<Diagnosis> DiagnoseOnce(Call& call, const Diagnose& diagnose) {
  const StatusOr<Catalog*> catalog = call.OpenIndex();
  if (absl::IsNotFound(catalog.status())) {
    Index empty;
    return diagnose(empty);
  }
  RETURN_IF_ERROR(catalog.status());
  StoredIndex first(**catalog);
  ASSIGN_OR_RETURN(Catalog* const builtin, call.OpenSecondIndex());
  if (builtin == nullptr) return diagnose(first);
  StoredIndex second(*builtin);
  CombinedIndex both(first, second);
  return diagnose(both);
}

// When the user's own index cannot be read, the built-in one may still help.
StatusOr<Diagnosis> DiagnoseWithWhatIsLeft(Call& call, const Diagnose& diagnose) {
  if (Catalog* const builtin = call.OpenSecondIndex().value_or(nullptr)) {
    StoredIndex index(*builtin);
    if (StatusOr<Diagnosis> result = diagnose(index); result.ok()) return result;
  }
  Index empty;
  return diagnose(empty);
}

StatusOr<Diagnosis> DiagnoseEvenWithoutIndex(Call& call, const Diagnose& diagnose) {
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

SyncChoice ChoiceFor(const Diagnosis& diagnosis, uint64_t versions) {
  const System& system = diagnosis.system;
  SyncChoice choice{.filter = {.os = system.os,
                               .arch = system.arch.value_or(Arch::kX86),
                               .python = system.python},
                    .newest = versions};
  if (system.libc) choice.platform_tag = system.libc == Libc::kMusl ? "musllinux" : "manylinux";
  return choice;
}

// Returns whether any source lists the packages.
StatusOr<bool> FetchWanted(Call& call, const Diagnosis& diagnosis, uint64_t versions) {
  SyncOptions options{.choice = ChoiceFor(diagnosis, versions)};
  RequirementList list;
  for (const WantedPackage& wanted : diagnosis.wanted) {
    const std::string text = Cat(wanted.name, ' ', wanted.versions);
    if (!Requirement::Parse(wanted.ecosystem, text) || wanted.name == "python" ||
        wanted.name == "python_abi")
      continue;
    (wanted.ecosystem == Ecosystem::kConda ? list.conda : list.wheels).push_back(text);
    options.choice.near.emplace(wanted.name, wanted.near);
    // A saved report is someone else's word, so only a channel's name is taken from it.
    const std::string channel =
        Contains(wanted.channel, "://") ? std::string(BaseName(wanted.channel)) : wanted.channel;
    if (!channel.empty() && IsLetter(channel[0])) AddOnce(list.channels, channel);
  }
  RETURN_IF_ERROR(ChooseSources(
      call, list, diagnosis.environment ? diagnosis.environment->prefix : "", options));
  call.CloseIndex();
  ASSIGN_OR_RETURN(const SyncResult result, SyncWithProgress(call, options));
  if (call.console.interrupted()) return absl::CancelledError("interrupted");
  return result.index.indexed > 0 || result.index.unchanged > 0;
}

// Without an environment nothing can be tried, so the first version that is named has to do.
bool NamesAVersionFromText(const Diagnosis& diagnosis) {
  return !diagnosis.environment &&
         std::ranges::any_of(diagnosis.findings, [](const Finding& finding) {
           return !finding.fixes.empty() &&
                  !finding.fixes[0].Package().value_or(PackageRef()).version.empty();
         });
}

}  // namespace

StatusOr<Diagnosis> DiagnoseAndFetch(Call& call, const Diagnose& diagnose,
                                     std::initializer_list<uint64_t> rounds, IndexUse use) {
  if (call.arguments.Flag("fetch")) {
    const Status writable = IndexFolder(call.arguments).status();
    if (absl::IsInvalidArgument(writable)) return InContext("--fetch adds to the index", writable);
  }
  ASSIGN_OR_RETURN(Diagnosis result, use == IndexUse::kNeeded
                                         ? DiagnoseOnce(call, diagnose)
                                         : DiagnoseEvenWithoutIndex(call, diagnose));
  if (!call.arguments.Flag("fetch")) return result;
  for (const uint64_t versions : rounds) {
    if (result.wanted.empty()) break;
    ASSIGN_OR_RETURN(const bool listed, FetchWanted(call, result, versions));
    if (!listed) break;
    ASSIGN_OR_RETURN(result, DiagnoseOnce(call, diagnose));
    if (NamesAVersionFromText(result)) break;
  }
  result.wanted.clear();
  return result;
}

}  // namespace symdb
