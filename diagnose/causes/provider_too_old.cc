// provider-too-old: later releases of the provider have it, and this one does not.
#include "diagnose/causes/provider_age.h"

namespace symdb {
namespace {

// Libraries add version nodes, and seldom drop one.
std::optional<Conclusion> LacksVersionNode(const Facts& facts) {
  const auto* missing = facts.As<MissingVersion>();
  if (missing == nullptr || missing->version.empty() ||
      facts.library_kind == LibraryKind::kCompilerRuntime)
    return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kLacksVersion, Basis::kInferred);
  AddHistory(facts, conclusion);
  conclusion.advice = {SuggestOldest(facts).value_or(Advice::kUpdateProvider)};
  return conclusion;
}

// It is linked, and every indexed build has the symbol.
std::optional<Conclusion> OlderThanIndexed(const Facts& facts) {
  const BuildHistory& history = *facts.history;
  if (!facts.FromText() || facts.symbol() == nullptr || !facts.history || !facts.linked.Is(true) ||
      facts.age.Is(Age::kSameVersion) || !history.absent_before.empty() ||
      !history.absent_after.empty())
    return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kOlderThanIndexed);
  conclusion.evidence = {ExportedBy{history.exporters.builds, history.exporters.library}};
  if (const std::optional<Remedy> build = SuggestNewest(facts)) conclusion.advice = {*build};
  return conclusion;
}

// Cython modules gain functions far more often than they lose one.
std::optional<Conclusion> LacksCythonFunction(const Facts& facts) {
  if (!FailedBy(facts, FailedStart::Reason::kCythonFunction)) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kUsualMeaning);
  conclusion.advice = {Advice::kGetLaterProvider};
  return conclusion;
}

}  // namespace

std::optional<Conclusion> ProviderTooOldRule(const Facts& facts) {
  return Strongest({ConcludeWrongAge(facts, Age::kOlder), LacksVersionNode(facts),
                    OlderThanIndexed(facts), LacksCythonFunction(facts)});
}

}  // namespace symdb
