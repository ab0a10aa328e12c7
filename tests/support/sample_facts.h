// Facts in memory, for the tests of the rules. The consumer is always app 1.0, and the provider
// core 2.0.
#pragma once

#include <gmock/gmock.h>

#include "diagnose/causes/table.h"

namespace symdb {

inline const PackageRef kApp = {Ecosystem::kWheel, "app", "1.0"};
inline const PackageRef kCore = {Ecosystem::kWheel, "core", "2.0"};
inline const FileRef kCoreLibrary = {"/env/core/libcore.so", kCore};

inline Facts FactsOf(std::optional<Failure> failure) {
  return {.system = {.arch = Arch::kX86, .libc = Libc::kGlibc, .python = PythonVersion{3, 11}},
          .failure = std::move(failure),
          .consumer = {"/env/app/ext.so", kApp},
          .consumer_package = kApp};
}

// Both must be literals.
inline Facts LacksSymbol(std::string_view name, std::string_view version = "") {
  return FactsOf(MissingSymbols{{{name, {.version = version}}}});
}

inline Facts LacksVersion(const std::string& library, const std::string& version) {
  return FactsOf(MissingVersion{library, "/lib/" + library, version});
}

inline Facts LacksLibrary(const std::string& name) { return FactsOf(NotFound{name}); }

inline Facts IsRefused(Refusal::Reason reason) {
  Facts facts = FactsOf(Refused{"libcore.so", kCoreLibrary.path, {reason}});
  facts.provider = {kCoreLibrary, Basis::kFiles};
  return facts;
}

inline Facts FailsToStart(FailedStart::Reason reason) {
  Facts facts = FactsOf(FailedStart{reason});
  facts.start = {{reason}, Basis::kFiles};
  return facts;
}

inline Facts Pasted(Facts facts) {
  facts.setting = Setting::kLoadError;
  facts.basis = Basis::kText;
  return facts;
}

inline ArtifactPtr BuildOf(const std::string& name, const std::string& version) {
  return std::make_shared<const ArtifactInfo>(ArtifactInfo{.name = name, .version = version});
}

// The indexed builds of this version of core have what is missing.
inline Facts ExportedIn(const std::string& version, Facts facts) {
  facts.provider = {kCoreLibrary, facts.basis};
  facts.exporters = {{BuildOf("core", version)}, "libcore.so"};
  facts.history = {{.exporters = facts.exporters, .suggestions = facts.exporters.builds},
                   facts.basis};
  return facts;
}

// The provider has `other` in place of the missing symbol.
inline Facts WithNearest(const std::string& other, Facts facts) {
  const Comparison comparison = Compare(Signature::Of(facts.symbol()->name), Signature::Of(other));
  facts.provider = {kCoreLibrary, facts.basis};
  facts.nearest = {{other, comparison}, facts.basis};
  return facts;
}

// What the whole table makes of the facts, such as "shadowed, proved".
inline std::string Verdict(const Facts& facts) {
  const Finding finding = FindCause(facts).finding;
  return Cat(Name(finding.cause), ", ", Name(finding.confidence));
}

inline bool Advises(const std::optional<Conclusion>& conclusion, Advice advice) {
  return std::ranges::any_of(conclusion.value().advice, [advice](const Remedy& remedy) {
    return std::holds_alternative<Advice>(remedy) && std::get<Advice>(remedy) == advice;
  });
}

}  // namespace symdb
