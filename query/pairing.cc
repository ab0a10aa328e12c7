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

// Finds the few names that are worth a comparison, among all with one base name.
class Neighbours {
 public:
  explicit Neighbours(std::span<const Candidate> names) {
    for (size_t i = 0; i < names.size(); ++i) {
      const RelativeKey& key = names[i].key;
      by_parent_[key.parent].push_back(i);
      by_identifiers_[{key.parent, key.identifiers}].push_back(i);
    }
  }

  // Those of its scope that are spelled with the same identifiers.
  std::span<const size_t> Alike(const RelativeKey& key) {
    return by_identifiers_[{key.parent, key.identifiers}];
  }

  // Those of its scope. Where these are many, as for a template, only those that are alike.
  std::span<const size_t> Of(const RelativeKey& key) {
    constexpr size_t kFew = 8;
    std::span<const size_t> near = by_parent_[key.parent];
    if (near.size() > kFew) near = Alike(key);
    return near.first(std::min(near.size(), kFew));
  }

 private:
  std::map<uint16_t, std::vector<size_t>> by_parent_;
  std::map<std::pair<uint16_t, uint32_t>, std::vector<size_t>> by_identifiers_;
};

Comparison CompareChanges(Candidate& was, Candidate& now) {
  Comparison comparison;
  if (was.change->name != now.change->name) comparison = Compare(was.Parts(), now.Parts());
  if (was.change->version != now.change->version)
    comparison.Add(4, {.difference = Difference::kSymbolVersion, .now = now.change->version});
  return comparison;
}

// Takes the two names out.
ExportChange Paired(ExportChange& was, ExportChange& now, Comparison comparison) {
  return {.name = std::exchange(was.name, ""),
          .version = was.version,
          .path = was.path,
          .harmless = was.harmless,
          .new_name = std::exchange(now.name, ""),
          .new_version = now.version,
          .comparison = std::move(comparison)};
}

Status PairWithin(std::vector<Candidate>& removed, std::vector<Candidate>& added,
                  const std::function<Status()>& may_go_on, std::vector<ExportChange>& changed) {
  constexpr std::array<size_t, 1> kTheOther = {0};
  const bool are_just_two = removed.size() == 1 && added.size() == 1;
  Neighbours neighbours(added);
  Neighbours rivals(removed);
  std::vector<std::tuple<uint32_t, size_t, size_t, Comparison>> pairs;
  for (size_t i = 0; i < removed.size(); ++i) {
    RETURN_IF_ERROR(may_go_on());
    const RelativeKey& key = removed[i].key;
    // With nothing to choose from, the key settles it, and the slow comparison can wait.
    const std::span<const size_t> alike = neighbours.Alike(key);
    if (are_just_two ? added[0].key.parent == key.parent
                     : alike.size() == 1 && rivals.Alike(key).size() == 1) {
      ExportChange& only = *added[are_just_two ? 0 : alike[0]].change;
      changed.push_back(Paired(*removed[i].change, only, {}));
      continue;
    }
    for (const size_t j : are_just_two ? kTheOther : neighbours.Of(key)) {
      if (added[j].change->name.empty()) continue;
      const bool near = added[j].key.parent == key.parent;
      Comparison comparison = CompareChanges(removed[i], added[j]);
      // Two instances of a template are two symbols, and so are two functions that share only a
      // word.
      if (comparison.Has(Difference::kTemplateArguments) &&
          key.identifiers != added[j].key.identifiers && !are_just_two)
        continue;
      if (!near && !SameParametersUnqualified(removed[i].Parts(), added[j].Parts())) continue;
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
    changed.push_back(Paired(was, now, std::move(comparison)));
  }
  return OkStatus();
}

}  // namespace

StatusOr<std::vector<ExportChange>> PairRelatives(std::vector<ExportChange>& removed,
                                                  std::vector<ExportChange>& added, uint64_t shown,
                                                  const std::function<Status()>& may_go_on) {
  std::vector<ExportChange> changed;
  std::map<uint32_t, std::array<std::vector<Candidate>, 2>> by_base;
  const std::array lists = {&removed, &added};
  for (size_t side = 0; side < lists.size(); ++side) {
    for (ExportChange& change : *lists[side]) {
      RETURN_IF_ERROR(may_go_on());
      const RelativeKey key = RelativeKeyOf(change.name);
      // An added name without a removed namesake is in no pair.
      if (lists[side] == &removed || by_base.contains(key.base))
        by_base[key.base][side].push_back({&change, key});
    }
  }
  for (auto& [base, sides] : by_base)
    RETURN_IF_ERROR(PairWithin(sides[0], sides[1], may_go_on, changed));
  for (auto* list : lists)
    std::erase_if(*list, [](const ExportChange& change) { return change.name.empty(); });
  std::ranges::sort(changed, [](const auto& a, const auto& b) {
    return std::tie(a.name, a.version) < std::tie(b.name, b.version);
  });
  for (ExportChange& pair : std::span(changed).first(std::min<uint64_t>(shown, changed.size()))) {
    RETURN_IF_ERROR(may_go_on());
    if (!pair.comparison.differences.empty()) continue;
    ExportChange later{.name = pair.new_name, .version = pair.new_version};
    Candidate was{&pair};
    Candidate now{&later};
    pair.comparison = CompareChanges(was, now);
  }
  return changed;
}

}  // namespace symdb
