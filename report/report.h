// Results as text for people and as JSON for programs. Both end with a newline; JSON is one line.
#pragma once

#include <string>

#include "core/base/status.h"
#include "core/results/compat.h"
#include "core/results/cure.h"
#include "core/results/diagnosis.h"
#include "core/results/impact.h"
#include "core/results/maintenance.h"
#include "core/results/pick.h"
#include "core/results/queries.h"

namespace symdb {

std::string ToText(const LookupResult& result);
std::string ToLine(const LookupResult& result);  // For a batch.
std::string BatchSummary(uint64_t symbols, uint64_t missed, const Searched& searched);
std::string ToText(const HistoryResult& result);
std::string ToText(const SearchResult& result);
std::string ToText(const LibraryResult& result);
std::string ToText(const DiffResult& result);
std::string ToText(const SymbolsResult& result);
std::string ToDemangledText(const SymbolsResult& result);
std::string ToText(const Diagnosis& result);
std::string ToVerboseText(const Diagnosis& result);
std::string ToText(const FixResult& result);
std::string ToText(const UndoResult& result);
// What `fix` says on its way. These have no last newline.
std::string FailureText(const FixResult& result, std::span<const std::string> modules);
std::string TrialStartText(size_t number, std::span<const PackageChange> before,
                           std::span<const std::string> asked);
std::string TrialEndText(const TriedCure& tried);
std::string CureText(const FixResult& result);

std::string ToText(const PickResult& result);         // Only the pins.
std::string ExplanationOf(const PickResult& result);  // The rest, without a last newline.

std::string ToText(const CompatResult& result);  // For each release of the consumer, a list.
std::string ToGrid(const CompatResult& result);
std::string ToMarkdown(const CompatResult& result);
std::string ToText(const ImpactResult& result);
std::string ToRepodataPatch(const ImpactResult& result);  // In the YAML of conda-forge's patches.
std::string ToText(const CheckedFiles& result);
std::string ToVerboseText(const CheckedFiles& result);
std::string ToMarkdown(const CheckedFiles& result);
std::string ToAnnotations(const CheckedFiles& result);  // GitHub's workflow commands.
std::string ToSarif(const CheckedFiles& result);
std::string ToText(const ArtifactsResult& result);
std::string ToText(const StatsResult& result);
std::string ToText(const RemoveResult& result);
std::string ToText(const VerifyResult& result);
std::string ToText(const IndexResult& result);
std::string ToText(const SyncResult& result);
std::string ToText(const ExportResult& result);
std::string ToText(const PublishResult& result);
std::string ToText(const MergeResult& result);
std::string ToText(const SyncPlan& plan);  // Without a newline.
std::string ToText(const FileOutcome& outcome);
std::string ToText(const IndexProgress& progress);  // Without a newline.
std::string ToText(const Status& error);            // With a hint, if there is one.

std::string ToJson(const LookupResult& result);
std::string ToJson(const HistoryResult& result);
std::string ToJson(const SearchResult& result);
std::string ToJson(const LibraryResult& result);
std::string ToJson(const DiffResult& result);
std::string ToJson(const SymbolsResult& result);
std::string ToJson(const Diagnosis& result);
std::string ToJson(const FixResult& result);
std::string ToJson(const UndoResult& result);
std::string ToJson(const PickResult& result);
std::string ToJson(const CompatResult& result);
std::string ToJson(const ImpactResult& result);
std::string ToJson(const CheckedFiles& result);
std::string ToJson(std::span<const LookupResult> batch);
std::string ToJson(const ArtifactsResult& result);
std::string ToJson(const StatsResult& result);
std::string ToJson(const RemoveResult& result);
std::string ToJson(const VerifyResult& result);
std::string ToJson(const IndexResult& result);
std::string ToJson(const SyncResult& result);
std::string ToJson(const ExportResult& result);
std::string ToJson(const PublishResult& result);
std::string ToJson(const MergeResult& result);
std::string ToJson(const Status& error);
std::string HealthJson(uint64_t generation, const IndexOrigin& origin);

// Without newlines. Empty if the index is fresh, and was reached.
std::vector<std::string> WarningsAbout(const IndexOrigin& origin);

std::string_view ErrorCode(const Status& error);  // As in the JSON.
std::string ErrorMessage(const Status& error);  // Likewise: it may quote an address, and no secret.

}  // namespace symdb
