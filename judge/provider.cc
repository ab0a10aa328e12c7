#include "judge/provider.h"

#include <algorithm>
#include <optional>
#include "core/abi/library_name.h"

namespace symdb {
namespace {

using OtherBuilds = SuspectEvidence::OtherBuilds;

class ProviderSearch {
 public:
  ProviderSearch(const SymbolWords& symbol, std::span<const Suspect> suspects,
                 SuspectEvidence& evidence)
      : symbol_(symbol), suspects_(suspects), evidence_(evidence) {}

  std::optional<Provider> AmongUnseen() {
    if (const auto indexed = First(
            false, [this](size_t i) { return evidence_.InOtherBuilds(i) != OtherBuilds::kLackIt; }))
      return Provider{Provider::Kind::kUnseen, *indexed};
    const auto [unseen_fit, unseen] = BestFit(false);
    const NameFit seen_fit = BestFit(true).first;
    if (unseen_fit == NameFit::kNone || seen_fit > unseen_fit) return std::nullopt;
    // As `arrow::` fits both libarrow and libarrow_flight.
    if (seen_fit == unseen_fit && seen_fit != NameFit::kLoose)
      return Provider{Provider::Kind::kUnsure};
    return Provider{Provider::Kind::kUnseen, unseen};
  }

  std::optional<Provider> AmongSeen() {
    if (const auto copy = First(true, [this](size_t i) { return evidence_.OtherCopyHasIt(i); }))
      return Provider{Provider::Kind::kSeen, *copy};
    const OtherBuilds enough = HasUnseen() ? OtherBuilds::kHaveIt : OtherBuilds::kRuledOutHaveIt;
    if (const auto held =
            First(true, [&](size_t i) { return evidence_.InOtherBuilds(i) >= enough; })) {
      const bool may_be_elsewhere = AnyNameSuspect() || evidence_.GainedUnseenLibrary(*held);
      if (may_be_elsewhere && !NamePointsToSeen() && !WithOtherForm())
        return Provider{Provider::Kind::kUnsure};
      return Provider{Provider::Kind::kSeen, *held};
    }
    if (const auto changed = WithOtherForm()) return Provider{Provider::Kind::kSeen, *changed};
    const auto [fit, namesake] = BestFit(true);
    const std::optional<size_t> home = fit >= NameFit::kOuter ? namesake : WithFamily();
    if (!home) return std::nullopt;
    // Names of one word have nothing in common. And two libraries may share a namespace that
    // neither is named after, as libprotobuf and libglog share google.
    if (symbol_.outer.empty() || (AnyNameSuspect() && fit < NameFit::kOuter))
      return Provider{Provider::Kind::kUnsure};
    return Provider{.kind = Provider::Kind::kSeen, .suspect = *home, .is_by_name_alone = true};
  }

  Provider WithoutEvidence() const {
    if (const std::optional<size_t> any = AnyNameSuspect()) return {Provider::Kind::kUnseen, *any};
    return {HasUnseen() ? Provider::Kind::kUnsure : Provider::Kind::kNobody};
  }

 private:
  std::optional<size_t> First(bool is_seen, const auto& holds) const {
    for (size_t i = 0; i < suspects_.size(); ++i) {
      if (suspects_[i].is_seen == is_seen && holds(i)) return i;
    }
    return std::nullopt;
  }

  std::pair<NameFit, size_t> BestFit(bool is_seen) const {
    std::pair<NameFit, size_t> best = {NameFit::kNone, 0};
    for (size_t i = 0; i < suspects_.size(); ++i) {
      if (suspects_[i].is_seen != is_seen) continue;
      const NameFit fit = FitOfName(symbol_, suspects_[i].word);
      if (fit > best.first) best = {fit, i};
    }
    return best;
  }

  bool HasUnseen() const { return !std::ranges::all_of(suspects_, &Suspect::is_seen); }
  std::optional<size_t> AnyNameSuspect() const {
    const auto found = std::ranges::find_if(suspects_, &Suspect::may_have_any_name);
    return found != suspects_.end() ? std::optional<size_t>(found - suspects_.begin())
                                    : std::nullopt;
  }
  std::optional<size_t> WithFamily() {
    return First(true, [this](size_t i) { return evidence_.HasFamily(i); });
  }
  std::optional<size_t> WithOtherForm() {
    return First(true, [this](size_t i) { return evidence_.HasOtherForm(i); });
  }
  // A library has a C++ namespace to itself as a rule. Of a C prefix it may carry a partial copy.
  bool NamePointsToSeen() {
    return BestFit(true).first >= NameFit::kOuter || (symbol_.is_scoped && WithFamily());
  }

  const SymbolWords& symbol_;
  const std::span<const Suspect> suspects_;
  SuspectEvidence& evidence_;
};

}  // namespace

Suspect Suspect::Seen(std::string_view library) {
  return {std::string(library), FirstWordOf(library)};
}

Suspect Suspect::Unseen(std::string_view library, bool may_have_any_name) {
  return {.library = std::string(library),
          .word = FirstWordOf(library),
          .is_seen = false,
          .may_have_any_name = may_have_any_name};
}

bool MayHaveAnyName(const Binary& consumer, std::string_view library,
                    std::span<const SymbolWords* const> imports, bool is_indexed) {
  if (is_indexed || std::ranges::count(consumer.needed, library) == 0 ||
      std::ranges::count(consumer.versions_needed, library, &VersionNeed::library) > 0)
    return false;
  const std::string word = FirstWordOf(library);
  return std::ranges::all_of(
      imports, [&word](const SymbolWords* one) { return FitOfName(*one, word) == NameFit::kNone; });
}

Provider FindProvider(const SymbolWords& symbol, std::string_view named_library,
                      std::span<const Suspect> suspects, SuspectEvidence& evidence) {
  const auto named = std::ranges::find(suspects, named_library, &Suspect::library);
  if (!named_library.empty() && named != suspects.end()) {
    return {named->is_seen ? Provider::Kind::kSeen : Provider::Kind::kUnseen,
            static_cast<size_t>(named - suspects.begin())};
  }
  ProviderSearch search(symbol, suspects, evidence);
  if (const std::optional<Provider> unseen = search.AmongUnseen()) return *unseen;
  if (const std::optional<Provider> seen = search.AmongSeen()) return *seen;
  return search.WithoutEvidence();
}

}  // namespace symdb
