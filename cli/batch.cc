#include "cli/batch.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

#include "cli/output.h"
#include "core/abi/symbol_listing.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "query/lookup.h"
#include "report/phrases.h"

namespace symdb::cli {
namespace {

constexpr size_t kRoundSymbols = 32768;  // Their lines are held until the round is printed.
constexpr size_t kTaskSymbols = 256;

struct Worker {
  Catalog catalog;
  Status status;
  size_t missed = 0;
};

// Gives how many were not found.
StatusOr<size_t> LookUpAll(Catalog& catalog, std::span<const std::string> symbols,
                           const LookupOptions& options, bool json) {
  const size_t total = symbols.size();
  std::vector<Worker> workers;
  const size_t threads =
      std::clamp<size_t>(std::thread::hardware_concurrency(), 1, 1 + total / kTaskSymbols);
  while (workers.size() < std::min<size_t>(threads, 16))
    workers.push_back({Catalog(catalog.reader().layers(), catalog.lacks_published())});

  while (!symbols.empty()) {
    const std::span<const std::string> round =
        symbols.first(std::min(symbols.size(), kRoundSymbols));
    symbols = symbols.subspan(round.size());
    // Neighbours in sorted order lie in the same blocks of the index.
    std::vector<uint32_t> order(round.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [round](uint32_t a, uint32_t b) { return round[a] < round[b]; });
    std::vector<std::string> lines(round.size());
    std::atomic<size_t> next = 0;
    const auto work = [&](Worker& worker) {
      for (size_t begin = 0; (begin = next.fetch_add(kTaskSymbols)) < order.size();) {
        for (size_t i = begin; i < std::min(begin + kTaskSymbols, order.size()); ++i) {
          const StatusOr<LookupResult> result = Lookup(worker.catalog, round[order[i]], options);
          if (result.ok()) {
            if (result->found.paging.total == 0) ++worker.missed;
            lines[order[i]] = json ? ToJson(*result) : ToLine(*result);
          } else if (absl::IsInvalidArgument(result.status()) ||
                     absl::IsResourceExhausted(result.status())) {
            ++worker.missed;
            lines[order[i]] = json ? ToJson(result.status()) : ToText(result.status());
          } else {
            return worker.status.Update(result.status());
          }
        }
      }
    };
    {
      std::vector<std::jthread> others;
      for (size_t i = 1; i < workers.size(); ++i) others.emplace_back(work, std::ref(workers[i]));
      work(workers[0]);
    }
    for (const Worker& worker : workers) RETURN_IF_ERROR(worker.status);
    for (const std::string& line : lines) Print(line);
  }
  size_t missed = 0;
  for (const Worker& worker : workers) missed += worker.missed;
  std::fflush(stdout);
  return missed;
}

StatusOr<std::vector<std::string>> SymbolsOfOperands(std::span<const std::string> operands) {
  std::vector<std::string> symbols;
  for (const std::string& operand : operands) {
    if (operand != "-") {
      symbols.push_back(operand);
      continue;
    }
    ASSIGN_OR_RETURN(const std::string text, ReadTextFile("-", limits::kBatchBytes));
    std::ranges::move(SymbolsInListing(text), std::back_inserter(symbols));
  }
  return symbols;
}

}  // namespace

StatusOr<Exit> RunBatch(const Command& command, Call& call, std::span<const std::string> operands) {
  RETURN_IF_ERROR(CheckArguments(command, kTerminal, call.arguments));
  LookupOptions options{.side = *command.batch_side, .relatives_of_hits = false};
  ASSIGN_OR_RETURN(options.filter, FilterOf(call.arguments));
  ASSIGN_OR_RETURN(options.page, PageOf(call.arguments));
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex());
  ASSIGN_OR_RETURN(const std::vector<std::string> symbols, SymbolsOfOperands(operands));
  ASSIGN_OR_RETURN(const Searched searched, catalog->Describe(options.filter));
  PrintError(NotIndexedLines(searched));
  const bool json = call.arguments.Flag("json");
  ASSIGN_OR_RETURN(const size_t missed, LookUpAll(*catalog, symbols, options, json));
  if (!json) PrintError(BatchSummary(symbols.size(), missed, searched));
  return missed == 0 && !symbols.empty() ? Exit::kSuccess : Exit::kNegative;
}

}  // namespace symdb::cli
