#include "diagnose/facts/text_clues.h"

#include <algorithm>
#include "judge/data/packages.h"

namespace symdb {

const Clues::Package* FindListed(const Clues& clues, std::string_view project) {
  // A list is surer than a sentence, and the last word on a package is the newest.
  const auto rank = [project](const Clues::Package& one) {
    return std::pair(one.ecosystem.has_value(), one.name == project);
  };
  const Clues::Package* best = nullptr;
  for (const Clues::Package& package : clues.packages) {
    if ((SameProject(package.name, project) || std::ranges::count(package.folders, project) > 0) &&
        (best == nullptr || rank(package) >= rank(*best)))
      best = &package;
  }
  return best;
}

PackageRef AsListed(const Clues& clues, const PackageRef& package) {
  const Clues::Package* listed = FindListed(clues, package.name);
  if (listed == nullptr) return {package.ecosystem, package.name};
  return {clues.EcosystemOf(*listed).value_or(package.ecosystem), listed->name, listed->version};
}

Arch LikelyArch(const ReportedError& error, const Clues& clues) {
  return clues.arch.value_or(error.os == Os::kMacos ? Arch::kArm : Arch::kX86);
}

Facts FactsOfConsumer(const ReportedError& error, const Clues& clues) {
  const bool linking = error.kind == ReportedError::Kind::kLink;
  Facts facts{.setting = linking ? Setting::kLinkError : Setting::kLoadError,
              .system = {.os = error.os,
                         .arch = clues.arch,
                         .libc = error.libc,
                         .python = clues.python,
                         .installer = clues.installer},
              .basis = Basis::kText,
              .consumer = {error.consumer}};
  if (error.kind == ReportedError::Kind::kSymbol) facts.named_library = error.provider;
  facts.is_flat = error.is_flat;
  facts.in_conda = clues.ecosystem == Ecosystem::kConda;
  if (const std::string name = PackageOfPath(error.consumer); !name.empty())
    facts.consumer_package = AsListed(clues, {Ecosystem::kWheel, name});
  return facts;
}

void NotePlatform(Arch used, Facts& facts) {
  if (facts.system.arch != used)
    facts.context.emplace_back(AssumedPlatform{{facts.system.os, used}});
}

}  // namespace symdb
