#include "diagnose/causes/table.h"
#include "core/base/sort_stably.h"

#include <algorithm>

namespace symdb {
namespace {

struct Row {
  Cause cause;
  std::optional<Conclusion> (*rule)(const Facts&);
};

#define SYMDB_RULE_ROW(name, code) {Cause::k##name, name##Rule},
constexpr Row kRules[] = {SYMDB_CAUSES(SYMDB_RULE_ROW)};

Confidence ConfidenceOf(const Conclusion& conclusion) {
  if (conclusion.basis == Basis::kFiles) return Confidence::kProved;
  const bool likely = conclusion.basis != Basis::kUnknown && IsLikely(conclusion.ground);
  return likely ? Confidence::kLikely : Confidence::kUnknown;
}

Diagnosed MakeFinding(const Facts& facts, Cause cause, Conclusion conclusion) {
  conclusion.cause = cause;
  Finding finding{.cause = cause,
                  .confidence = ConfidenceOf(conclusion),
                  .setting = facts.setting,
                  .system = facts.system,
                  .library_kind = facts.library_kind,
                  .consumer = facts.consumer,
                  .provider = conclusion.provider,
                  .consumer_package = facts.consumer_package,
                  .evidence = conclusion.evidence};
  if (facts.start) finding.evidence.emplace_back(*facts.start);
  finding.evidence.insert(finding.evidence.end(), facts.context.begin(), facts.context.end());
  if (facts.failure) {
    for (const Symbol& symbol : SymbolsOf(*facts.failure))
      finding.symbols.emplace_back(symbol.name);
    finding.version_node = VersionOf(*facts.failure);
    finding.library = LibraryOf(*facts.failure);
  }
  if (const Symbol* symbol = facts.symbol()) finding.library = symbol->attributes.origin;
  // The files show the refused one itself, which is the provider.
  if (facts.As<Refused>() != nullptr && !facts.FromText()) finding.library.clear();
  return {std::move(finding), std::move(conclusion)};
}

}  // namespace

std::vector<Diagnosed> RankCauses(std::span<const Facts> readings) {
  std::vector<Diagnosed> found;
  for (const Facts& facts : readings) {
    for (const Row& row : kRules) {
      std::optional<Conclusion> conclusion = row.rule(facts);
      if (!conclusion) continue;
      found.push_back(MakeFinding(facts, row.cause, *std::move(conclusion)));
      if (found.back().conclusion.ground == Ground::kCertain) return {std::move(found.back())};
    }
  }
  SortStably(found, {}, [](const Diagnosed& one) { return one.conclusion.ground; });
  std::vector<Diagnosed> ranked;
  for (Diagnosed& one : found) {
    const auto same = [&](const Diagnosed& other) {
      return other.finding.cause == one.finding.cause;
    };
    if (std::ranges::any_of(ranked, same)) continue;
    if (one.finding.cause == Cause::kUnknown && !ranked.empty()) continue;
    if (!ranked.empty()) one.finding.confidence = Confidence::kUnknown;
    ranked.push_back(std::move(one));
  }
  if (ranked.empty())
    ranked.push_back(MakeFinding(readings[0], Cause::kUnknown,
                                 Conclude(readings[0], Ground::kNothingKnown, Basis::kUnknown)));
  return ranked;
}

Diagnosed FindCause(const Facts& facts) { return std::move(RankCauses({&facts, 1})[0]); }

}  // namespace symdb
