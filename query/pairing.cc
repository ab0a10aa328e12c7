#include "query/pairing.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.h"

namespace symdb {
namespace {

struct Candidate {
  ExportChange* change;
  RelativeKey key;
  std::optional<Signature> signature;

  const Signature& Parts() {
    return signature ? *signature : signature.emplace(Signature::Of(change->name));
  }
};

void PairWithin(std::vector<Candidate>& removed, std::vector<Candidate>& added,
                std::vector<ExportChange>& changed) {
  constexpr size_t kFew = 8;
  std::vector<std::tuple<uint32_t, size_t, size_t, Comparison>> pairs;
  for (size_t i = 0; i < removed.size(); ++i) {
    const RelativeKey& key = removed[i].key;
    const size_t in_scope = std::ranges::count_if(
        added, [&](const Candidate& c) { return c.key.parent == key.parent; });
    for (size_t j = 0, tried = 0; j < added.size() && tried < kFew; ++j) {
      const bool near = added[j].key.parent == key.parent;
      if (near ? in_scope > kFew && added[j].key.tag != key.tag
               : removed.size() > 1 || added.size() > 1)
        continue;
      ++tried;
      Comparison comparison;
      if (removed[i].change->name != added[j].change->name)
        comparison = Compare(removed[i].Parts(), added[j].Parts());
      // Two instances of a template are two symbols, and so are two functions that share only a
      // word.
      if (comparison.Has(Difference::kTemplateArguments) &&
          removed[i].key.tag != added[j].key.tag && (removed.size() > 1 || added.size() > 1))
        continue;
      if (!near && !SameParametersUnqualified(removed[i].Parts(), added[j].Parts())) continue;
      if (removed[i].change->version != added[j].change->version) {
        comparison.Add(4,
                       {.difference = Difference::kSymbolVersion, .now = added[j].change->version});
      }
      const uint32_t distance = comparison.distance;
      pairs.emplace_back(distance, i, j, std::move(comparison));
    }
  }
  std::ranges::sort(pairs, {}, [](const auto& pair) {
    return std::tie(get<0>(pair), get<1>(pair), get<2>(pair));
  });
  for (auto& [distance, i, j, comparison] : pairs) {
    ExportChange& was = *removed[i].change;
    ExportChange& now = *added[j].change;
    if (was.name.empty() || now.name.empty()) continue;
    changed.push_back({.name = std::exchange(was.name, ""),
                       .version = was.version,
                       .path = was.path,
                       .harmless = was.harmless,
                       .new_name = std::exchange(now.name, ""),
                       .new_version = now.version,
                       .comparison = std::move(comparison)});
  }
}

}  // namespace

std::vector<ExportChange> PairRelatives(std::vector<ExportChange>& removed,
                                        std::vector<ExportChange>& added) {
  std::vector<ExportChange> changed;
  std::map<uint32_t, std::array<std::vector<Candidate>, 2>> by_base;
  const std::array lists = {&removed, &added};
  for (size_t side = 0; side < lists.size(); ++side) {
    for (ExportChange& change : *lists[side]) {
      const RelativeKey key = AnalyzeName(change.name).key;
      by_base[key.base][side].push_back({&change, key});
    }
  }
  for (auto& [base, sides] : by_base) PairWithin(sides[0], sides[1], changed);
  for (auto* list : lists)
    std::erase_if(*list, [](const ExportChange& change) { return change.name.empty(); });
  std::ranges::sort(changed, [](const auto& a, const auto& b) {
    return std::tie(a.name, a.version) < std::tie(b.name, b.version);
  });
  return changed;
}

}  // namespace symdb
