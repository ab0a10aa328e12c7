// What a rule is: a pure function from Facts to a conclusion, or to nothing. Each cause has one, in
// the file of its name, and a row in core/results/cause_table.h.
#pragma once

#include <optional>
#include <vector>

#include "core/results/cause_table.h"
#include "diagnose/causes/grounds.h"
#include "diagnose/facts/facts.h"

namespace symdb {

// The changes that are worth trying in the model. Only those that work there are offered.
struct Trials {
  enum class Builds : uint8_t {
    kNearest,  // Of `builds`, the nearest to the installed version first.
    kOldest,   // Of `builds`, the oldest first.
    kAny,      // Any build of the providers, whether or not it has what is missing.
  };
  std::vector<PackageRef> providers;  // If there are none, the packages of `builds`.
  std::vector<ArtifactPtr> builds;    // That have what is missing.
  Builds choice = Builds::kNearest;
  std::optional<PackageRef> consumer;  // Whose other builds may not need it.
  std::vector<Remedy> adjustments;     // Of which the first that works is offered.
  bool adjustment_first = false;       // It is a smaller change than another build.
};

struct Conclusion {
  // Where advice stands among the fixes that were tested.
  enum class Place : uint8_t { kIfNoneWorks, kLast, kFirst };

  // What has to change. doctor makes one finding of the failures with one cause and one culprit.
  enum class Culprit : uint8_t {
    kProvider,        // Its package, or else its file. If it is not known, the consumer.
    kProviderFile,    // Whatever its package.
    kProviderFolder,  // Unless it has a package.
    kSystem,          // It lacks libraries, which one command installs.
    kOwnPackage,      // That of `trials.consumer`: the file itself is built wrongly.
  };

  Cause cause = Cause::kUnknown;  // The table sets it.
  Ground ground = Ground::kNothingKnown;
  Basis basis = Basis::kUnknown;  // That of the weakest fact that it rests on.
  FileRef provider;
  Culprit culprit = Culprit::kProvider;
  std::vector<Evidence> evidence;
  std::vector<Remedy> advice;  // What the model cannot try.
  Place advice_place = Place::kIfNoneWorks;
  Trials trials;
};

#define SYMDB_DECLARE_RULE(name, code) std::optional<Conclusion> name##Rule(const Facts& facts);
SYMDB_CAUSES(SYMDB_DECLARE_RULE)

// A conclusion about the facts' own provider, with its nearest name as evidence, that tries other
// builds of the provider and the consumer. `used` is the weakest basis among the facts that the
// rule went by, apart from the failure itself.
Conclusion Conclude(const Facts& facts, Ground ground, Basis used = Basis::kFiles);

// For facts that have one.
Conclusion ConcludeFlaw(const Facts& facts);
// For a file that was built for another system: only another build of its own package helps.
Conclusion ConcludeForeignBuild(const Facts& facts, Advice advice);

// Adds which builds of the provider have it, which build the installed one is, and a
// requirement that it breaks.
void AddHistory(const Facts& facts, Conclusion& conclusion);

// The oldest build that has it, or the newest. Empty where the model chooses the build instead.
std::optional<Remedy> SuggestOldest(const Facts& facts);
std::optional<Remedy> SuggestNewest(const Facts& facts);

// Whether that is how it failed.
inline bool FailedBy(const Facts& facts, FailedStart::Reason reason) {
  return facts.start && facts.start->reason == reason;
}

// Whether Windows has given just this reason, and named nothing.
inline bool SaysOnly(const Facts& facts, Refusal::Reason reason) {
  return facts.As<Refused>() != nullptr && facts.As<Refused>()->refusal.reason == reason;
}
// One of the things that such a message may mean.
Conclusion GuessAtUnnamed(const Facts& facts, Ground ground, std::vector<Remedy> advice);

// Any version of the package in a range.
inline InstallWithin Within(const PackageRef& package, std::string versions) {
  return {{package.ecosystem, package.name}, std::move(versions)};
}

// The first of the strongest.
std::optional<Conclusion> Strongest(std::initializer_list<std::optional<Conclusion>> conclusions);

inline EditVariable Preloading(std::string path) {
  return {EditVariable::Variable::kPreload, EditVariable::Edit::kPrepend, std::move(path)};
}

}  // namespace symdb
