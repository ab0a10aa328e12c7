#include "cure/settings.h"

#include <re2/re2.h>
#include <algorithm>
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/os/paths.h"

namespace symdb::cure {
namespace {

// Everything reads these, and nobody could do without them.
bool IsEssential(std::string_view name) {
  constexpr std::string_view kEssential[] = {
      "APPDATA", "CONDA_PREFIX", "HOME", "LANG",   "PATH", "PWD",         "SHELL",
      "TERM",    "SYSTEMROOT",   "TEMP", "TMPDIR", "USER", "USERPROFILE", "VIRTUAL_ENV"};
  return std::ranges::count(kEssential, name) > 0;
}

StatusOr<bool> PassesWithout(std::span<const std::string> names, const Environment& real,
                             const Tester& tester, const Test& test) {
  ChildVariables variables = ChildVariables::OfUser();
  for (const std::string& name : names) variables.Unset(name);
  ASSIGN_OR_RETURN(const TestRun run, tester.Run(test, real.prefix, variables));
  return run.passed;
}

// One run says whether they matter at all. Then each that does not is put back.
StatusOr<std::optional<Cure>> FewestToUnset(std::vector<std::string> names, const Environment& real,
                                            const Tester& tester, const Test& test) {
  if (names.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const bool passes, PassesWithout(names, real, tester, test));
  if (!passes) return std::nullopt;
  for (size_t i = names.size(); i-- > 0 && names.size() > 1;) {
    std::vector<std::string> fewer = names;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
    ASSIGN_OR_RETURN(const bool still_passes, PassesWithout(fewer, real, tester, test));
    if (still_passes) names = std::move(fewer);
  }
  names.insert(names.begin(), "unset");
  return Cure{.steps = {names}};
}

}  // namespace

bool VariableTrials::MayRun() {
  if (!is_allowed_) is_allowed_ = test_.OnlyImports() || ask_();
  return *is_allowed_;
}

StatusOr<std::optional<Cure>> VariableTrials::FirstThatWorks(const std::vector<Step>& steps) {
  for (const Step& step : steps) {
    if (!MayRun()) break;
    ChildVariables variables = ChildVariables::OfUser();
    const size_t equals = step[1].find('=');
    if (step[0] == "unset") {
      variables.Unset(step[1]);
    } else {
      variables.Set(step[1].substr(0, equals), step[1].substr(equals + 1));
    }
    ASSIGN_OR_RETURN(const TestRun run, tester_.Run(test_, real_.prefix, variables));
    if (run.passed) return Cure{.steps = {step}};
  }
  return std::nullopt;
}

StatusOr<std::optional<Cure>> VariableTrials::ByUnsetting(const TestRun& run) {
  const ChildVariables users = ChildVariables::OfUser();
  std::vector<Step> steps;
  for (const char* name : {"PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    if (!users.Get(name).empty()) steps.push_back({"unset", name});
  }
  const auto is_users_own = [this](const std::string& site) { return real_.IsUserSite(site); };
  if (std::ranges::any_of(real_.sites, is_users_own))
    steps.push_back({"export", "PYTHONNOUSERSITE=1"});
  ASSIGN_OR_RETURN(std::optional<Cure> cure, FirstThatWorks(steps));
  if (cure || !test_.OnlyImports()) return cure;
  std::vector<std::string> read = run.variables;
  std::erase_if(read, [&users](const std::string& name) {
    return IsEssential(name) || users.Get(name).empty();
  });
  return FewestToUnset(std::move(read), real_, tester_, test_);
}

StatusOr<std::optional<Cure>> VariableTrials::ByActivating() {
  const ChildVariables users = ChildVariables::OfUser();
  // On Windows the variable alone makes the difference: see Tester::Run.
  const bool can_matter = kIsWindows
                              ? real_.kind == EnvironmentKind::kConda
                              : !users.FindProgram("bash").empty() &&
                                    !ListFolder(real_.prefix + "/etc/conda/activate.d").empty();
  if (RealPathOf(users.Get("CONDA_PREFIX")) == real_.prefix || !can_matter || !MayRun())
    return std::nullopt;
  Test activated = test_;
  activated.activates = !kIsWindows;
  ChildVariables variables = users;
  variables.Set("CONDA_PREFIX", SystemPath(real_.prefix));
  ASSIGN_OR_RETURN(const TestRun run, tester_.Run(activated, real_.prefix, variables));
  if (!run.passed) return std::nullopt;
  if (real_.project && real_.project->kind == Project::Kind::kPixi)
    return Cure{.steps = {{"pixi", "shell", "--manifest-path", real_.project->file}}};
  return Cure{
      .steps = {{std::string(Name(real_.conda_tool)), "activate", SystemPath(real_.prefix)}}};
}

StatusOr<std::optional<Cure>> VariableTrials::ByNamedVariable(const TestRun& run) {
  if (!test_.OnlyImports()) return std::nullopt;
  const ChildVariables users = ChildVariables::OfUser();
  static const RE2 kName(R"(\b([A-Z][A-Z0-9_]{3,})\b(?:=([\w-]+))?)", RE2::Latin1);
  constexpr size_t kMostTried = 4;
  std::vector<Step> steps;
  std::string name;
  std::string value;
  for (re2::StringPiece rest(run.messages);
       RE2::FindAndConsume(&rest, kName, &name, &value) && steps.size() < kMostTried;) {
    if (!value.empty() && users.Get(name) != value)
      AddOnce(steps, {"export", Cat(name, '=', value)});
    if (!users.Get(name).empty() && name != "PATH") AddOnce(steps, {"unset", name});
  }
  // The message may quote only the value.
  for (const std::string& entry : users.Entries()) {
    const std::string own = entry.substr(0, entry.find('='));
    if (users.Get(own).size() > 2 && Contains(run.error, Cat('\'', users.Get(own), '\'')) &&
        steps.size() < kMostTried)
      AddOnce(steps, {"unset", own});
  }
  return FirstThatWorks(steps);
}

StatusOr<std::optional<Cure>> VariableTrials::BySetting(const Diagnosis& diagnosis) {
  std::vector<Step> steps;
  for (const Finding& finding : diagnosis.findings) {
    for (const Fix& fix : finding.fixes) {
      if (std::holds_alternative<EditVariable>(fix.remedy) && fix.steps.size() == 1)
        steps.push_back(fix.steps[0]);
    }
  }
  return FirstThatWorks(steps);
}

}  // namespace symdb::cure
