// cpython-api: the file is built for another Python, or needs a function that this one lacks.
#include <algorithm>

#include "diagnose/causes/rule.h"

namespace symdb {
namespace {

std::optional<Conclusion> OtherLibpython(const Facts& facts, std::string_view library) {
  const std::string version = LibpythonVersion(library);
  if (facts.library_kind != LibraryKind::kLibpython || version.empty() ||
      (facts.system.python && facts.system.python->Text() == version))
    return std::nullopt;
  // A text may not say which Python runs. A package that does not say claims several.
  const bool surely_other = facts.system.python || !facts.FromText();
  Conclusion conclusion = Conclude(facts, surely_other ? Ground::kCertain : Ground::kFirstMeaning);
  conclusion.evidence = {ForeignBuild{facts.consumer, ForeignBuild::Aspect::kPython, version}};
  conclusion.culprit = Conclusion::Culprit::kOwnPackage;
  conclusion.advice = {Advice::kGetBuildForThisPython};
  conclusion.trials = {.consumer = facts.consumer_package};
  return conclusion;
}

bool IsCompiledForThisPython(const Facts& facts) {
  const std::optional<PythonVersion>& python = facts.system.python;
  return python && facts.setting == Setting::kEnvironment &&
         Contains(facts.consumer.path, Cat(".cpython-", python->major, python->minor));
}

// Other projects have names that start with Py too.
std::optional<Conclusion> MissingPythonFunction(const Facts& facts) {
  ExportedBy pythons;
  std::ranges::copy_if(facts.exporters.builds, std::back_inserter(pythons.builds),
                       [](const ArtifactPtr& build) { return build->name == "python"; });
  if (pythons.builds.empty() && (!facts.exporters.builds.empty() || facts.age)) return std::nullopt;
  const bool pythons_own = facts.interpreter_has_family || !pythons.builds.empty();
  if (!pythons_own && facts.holder.Get()) return std::nullopt;

  Conclusion conclusion =
      Conclude(facts, Ground::kCertain, pythons_own ? Basis::kFiles : Basis::kInferred);
  conclusion.provider = facts.interpreter;
  if (!pythons.builds.empty()) conclusion.evidence.emplace_back(std::move(pythons));
  conclusion.culprit = Conclusion::Culprit::kOwnPackage;
  conclusion.advice = {Advice::kGetBuildForThisPython};
  const std::optional<PackageRef>& package = facts.consumer_package;
  if (package && !package->version.empty() && IsCompiledForThisPython(facts))
    conclusion.advice.insert(conclusion.advice.begin(), Within(*package, '>' + package->version));
  conclusion.trials = {.consumer = facts.consumer_package};
  return conclusion;
}

}  // namespace

std::optional<Conclusion> CpythonApiRule(const Facts& facts) {
  if (facts.foreign_build && facts.foreign_build->aspect == ForeignBuild::Aspect::kPython)
    return ConcludeForeignBuild(facts, Advice::kGetBuildForThisPython);
  if (const auto* missing = facts.As<NotFound>()) return OtherLibpython(facts, missing->library);
  if (facts.symbol() != nullptr && IsPythonApi(facts.symbol()->name) &&
      facts.setting != Setting::kLinkError)
    return MissingPythonFunction(facts);
  return std::nullopt;
}

}  // namespace symdb
