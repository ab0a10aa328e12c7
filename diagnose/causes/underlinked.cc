// underlinked: a library has the symbol, and the consumer does not link that library.
#include "core/abi/demangle.h"

#include "diagnose/causes/rule.h"

namespace symdb {
namespace {

Conclusion UnlinkedLibrary(const Facts& facts, const Fact<Holder>& holder, Ground ground) {
  Conclusion conclusion = Conclude(facts, ground, holder.basis);
  conclusion.provider = holder->evidence.file;
  conclusion.culprit = Conclusion::Culprit::kProviderFile;
  conclusion.evidence.emplace_back(holder->evidence);
  if (holder->failed_preload) conclusion.evidence.emplace_back(*holder->failed_preload);
  if (!holder->missing_driver.empty())
    conclusion.advice = {InstallDriverFor{holder->missing_driver}};
  conclusion.advice.emplace_back(Advice::kLinkProvider);
  conclusion.advice_place = Conclusion::Place::kLast;
  conclusion.trials = {.consumer = facts.consumer_package, .adjustment_first = true};
  // A package's own file would lose the change at its next install.
  if (facts.built_by_user && facts.habits().can_add_needed_library)
    conclusion.trials.adjustments = {AddNeed{holder->soname}};
  conclusion.trials.adjustments.emplace_back(Preloading(conclusion.provider.path));
  return conclusion;
}

Ground GroundOfUnlinked(const Facts& facts) {
  if (facts.linked.Is(false)) return Ground::kAbsentFromLdd;
  const bool listed_lacks_it = facts.age.Is(Age::kOlder) || facts.age.Is(Age::kNewer);
  // A name that the provider has since dropped points to its version, whoever built the module.
  const bool likely_installed = facts.history->in_newest || facts.age.Is(Age::kSameVersion) ||
                                facts.setting == Setting::kLinkError;
  if (facts.built_by_user && !listed_lacks_it && likely_installed) return Ground::kOwnBuild;
  if (facts.is_published_plugin) return Ground::kPublishedPlugin;
  const bool still_exported = facts.history->in_newest && !MentionsOldString(facts.symbol()->name);
  if (facts.age.Is(Age::kSameVersion))
    return still_exported ? Ground::kListedAndStillExported : Ground::kListedAndMaybeUnlinked;
  return still_exported ? Ground::kStillExported : Ground::kMaybeUnlinked;
}

std::optional<Conclusion> MaybeUnlinked(const Facts& facts) {
  // macOS's linker names the library of every symbol that it finds in one.
  if (facts.system.os == Os::kMacos && facts.setting == Setting::kLoadError && !facts.is_flat)
    return std::nullopt;
  if (!facts.history && facts.is_flat) {
    Conclusion conclusion = Conclude(facts, Ground::kUsualMeaning);
    conclusion.advice = {Advice::kLinkProvider};
    return conclusion;
  }
  if (!facts.history) return std::nullopt;
  Conclusion conclusion = Conclude(facts, GroundOfUnlinked(facts));
  conclusion.evidence = {ExportedBy{facts.history->exporters.builds, facts.provider->path}};
  if (facts.linked.Is(false)) {
    conclusion.evidence.emplace_back(NotLinked());
  } else {
    conclusion.evidence.emplace_back(OpenQuestion{OpenQuestion::Topic::kLinked});
  }
  conclusion.advice = {facts.built_by_user ? Advice::kLinkProvider : Advice::kLoadProviderFirst};
  return conclusion;
}

// Had the linker seen the library, it would have chosen the version or refused. No preload helps.
Conclusion UnversionedReference(const Facts& facts) {
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.hidden_version.basis);
  conclusion.provider = {facts.hidden_version->path};
  conclusion.culprit = Conclusion::Culprit::kOwnPackage;
  conclusion.evidence = {*facts.hidden_version};
  conclusion.advice = {Advice::kGetOtherRelease};
  conclusion.trials = {.consumer = facts.consumer_package};
  return conclusion;
}

}  // namespace

std::optional<Conclusion> UnderlinkedRule(const Facts& facts) {
  if (facts.symbol() == nullptr || facts.linked.Is(true)) return std::nullopt;
  if (facts.FromText()) return MaybeUnlinked(facts);
  if (facts.hidden_version) return UnversionedReference(facts);
  if (facts.history) return std::nullopt;  // A library that it does link has had the symbol.

  if (const Fact<Holder>& holder = facts.holder.Get())
    return UnlinkedLibrary(facts, holder,
                           holder->related ? Ground::kRelatedHolder : Ground::kDistantHolder);
  // Reading the system's libraries is slow, and a declared range that is broken weighs more.
  if (!facts.range_breach && facts.system_holder.Get())
    return UnlinkedLibrary(facts, facts.system_holder.Get(), Ground::kDistantHolder);

  if (facts.provider || facts.exporters.builds.empty() || facts.links_exporter) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kIndexedHolder, Basis::kInferred);
  conclusion.evidence = {facts.exporters, NotInScope{facts.libraries_in_scope}};
  conclusion.advice = {Advice::kLinkProvider};
  conclusion.advice_place = Conclusion::Place::kLast;
  conclusion.trials.providers = facts.linked_packages;
  return conclusion;
}

}  // namespace symdb
