#include "diagnose/fixes/trial.h"

#include <algorithm>

#include "core/base/path.h"
#include "judge/abi/numpy.h"

namespace symdb {
namespace {

std::vector<std::string> ProblemKeys(const LoadFailure& failure) {
  const Loaded* consumer = failure.Consumer();
  const std::string_view who = consumer != nullptr ? LibraryStem(consumer->real_path) : "";
  if (const auto* start = failure.As<FailedStart>()) return {Cat(who, ' ', Name(start->reason))};
  const auto* missing = failure.As<MissingSymbols>();
  if (missing == nullptr)
    return {Cat(who, ' ', BaseName(LibraryOf(failure.failure)), ' ', VersionOf(failure.failure))};
  std::vector<std::string> keys;
  keys.reserve(missing->symbols.size());
  for (const Symbol& symbol : missing->symbols) keys.push_back(Cat(who, ' ', symbol.name));
  return keys;
}

RejectedBuild Rejection(const LoadFailure& failure) {
  RejectedBuild rejected{.fails_to_start = failure.As<FailedStart>() != nullptr};
  if (failure.consumer) rejected.file = failure.Consumer()->real_path;
  if (const auto* missing = failure.As<MissingSymbols>())
    rejected.symbol = missing->symbols[0].name;
  const std::string_view version = VersionOf(failure.failure);
  rejected.library = version.empty() ? LibraryOf(failure.failure) : version;
  return rejected;
}

// The same for every build, whatever its suffix.
std::string ModuleKey(std::string_view path) { return JoinPath(DirName(path), LibraryStem(path)); }

TrialResult ResultOf(TrialResult::Kind kind, const Importer& importer, const LoadFailure& failure) {
  TrialResult result{kind, Rejection(failure)};
  if (const InstalledPackage* owner = importer.ownership().Owner(result.problem.file))
    result.failing_package = owner->info.name;
  return result;
}

// A build that was indexed in format 1, or skimmed, does not say which NumPy it takes. A module may
// leave that to a library of its package.
bool HidesItsNumpy(Tree& tree, const Importer& importer, const std::string& module) {
  const ObjectFile* file = tree.Object(module);
  const InstalledPackage* owner = importer.ownership().Owner(module);
  if (file == nullptr || owner == nullptr) return false;
  return std::ranges::any_of(owner->libraries, [&](const RecordedFile& one) {
    if (one.path != module && !NeedsLibrary(file->binary(), one.path)) return false;
    const ObjectFile* part = tree.Object(one.path);
    return part != nullptr && part->binary().numpy.headers == NumpyBuild::Headers::kUnknown &&
           (one.path == module ||
            std::ranges::any_of(part->exports(), IsNumpyStarter, &Symbol::name));
  });
}

std::string Edited(std::string_view list, const EditVariable& edit) {
  if (edit.edit != EditVariable::Edit::kRemove && list.empty()) return edit.entry;
  if (edit.edit == EditVariable::Edit::kPrepend) return Cat(edit.entry, ':', list);
  if (edit.edit == EditVariable::Edit::kAppend) return Cat(list, ':', edit.entry);
  const std::string_view separators =
      edit.variable == EditVariable::Variable::kPreload ? ": " : ":;";
  std::vector<std::string_view> kept;
  while (!list.empty()) {
    const std::string_view one = list.substr(0, list.find_first_of(separators));
    if (one != edit.entry) kept.push_back(one);
    list.remove_prefix(std::min(list.size(), one.size() + 1));
  }
  return Join(kept, ":");
}

}  // namespace

void KnownProblems::Add(const LoadFailure& failure) {
  for (std::string& key : ProblemKeys(failure)) keys.insert(std::move(key));
}

Trial::Trial(const Inspection& inspection, const KnownProblems& known, const Finding& finding,
             std::span<const LoadFailure* const> failures)
    : inspection_(inspection),
      known_(known),
      finding_(finding),
      files_must_change_(failures.empty()),
      tolerated_(known.keys) {
  const std::set<std::string_view> explained(finding.symbols.begin(), finding.symbols.end());
  for (const LoadFailure* failure : failures) {
    const std::vector<std::string> keys = ProblemKeys(*failure);
    const auto* missing = failure->As<MissingSymbols>();
    for (size_t i = 0; i < keys.size(); ++i) {
      if (missing != nullptr && !explained.contains(missing->symbols[i].name)) continue;
      tolerated_.erase(keys[i]);
      own_.insert(keys[i]);
    }
  }
}

std::optional<std::string> Trial::AddAffected(Tree& tree, const Environment& environment,
                                              std::vector<std::string>& roots) const {
  std::set<std::string> modules;
  for (const std::string& root : roots) modules.insert(ModuleKey(root));
  size_t dropped = 0;
  for (const std::string& path : finding_.affected) {
    if (path == environment.python || modules.contains(ModuleKey(path))) continue;
    if (tree.Find(path) != nullptr && !files_must_change_) {
      roots.push_back(path);
    } else if (++dropped == finding_.affected.size() || tree.Find(path) != nullptr) {
      return path;  // A build that merely lacks the modules cures nothing.
    }
  }
  return std::nullopt;
}

TrialResult Trial::Judge(const Importer& importer, std::span<const LoadFailure> failures) const {
  const auto is_own = [this](const std::string& key) { return own_.contains(key); };
  for (const LoadFailure& failure : failures) {
    if (std::ranges::any_of(ProblemKeys(failure), is_own))
      return ResultOf(TrialResult::Kind::kPersists, importer, failure);
  }
  const auto tolerated = [this](const std::string& key) { return tolerated_.contains(key); };
  for (const LoadFailure& failure : failures) {
    if (!std::ranges::all_of(ProblemKeys(failure), tolerated))
      return ResultOf(TrialResult::Kind::kBreaksAnother, importer, failure);
  }
  return {};
}

TrialResult Trial::LoadAll(Tree& tree, Environment& environment) const {
  Importer importer(tree, environment);
  std::vector<LoadFailure> failures = importer.start_failures();
  std::vector<std::string> roots = importer.Roots();
  roots.insert(roots.end(), known_.files.begin(), known_.files.end());
  if (const std::optional<std::string> gone = AddAffected(tree, environment, roots))
    return {TrialResult::Kind::kPersists, {.file = *gone}};
  std::set<std::string> affected;
  for (const std::string& path : finding_.affected) affected.insert(ModuleKey(path));

  const auto* start = finding_.Get<FailedStart>();
  std::optional<LoadFailure> left;
  bool some_affected_loads = false;
  for (const std::string& root : roots) {
    const bool is_affected = affected.contains(ModuleKey(root));
    const bool lacked_entry_point =
        is_affected && start != nullptr && start->reason == FailedStart::Reason::kNoEntryPoint;
    Attempt attempt = lacked_entry_point ? importer.ImportByStatement(root) : importer.Import(root);
    some_affected_loads = some_affected_loads || (is_affected && attempt.failures.empty());
    if (is_affected && !left && !attempt.failures.empty()) left = attempt.failures[0];
    if (attempt.role == Attempt::Role::kRequired || is_affected)
      std::ranges::move(attempt.failures, std::back_inserter(failures));
    if (is_affected && start != nullptr && start->IsOfNumpy() &&
        HidesItsNumpy(tree, importer, root))
      return {TrialResult::Kind::kPersists, {.file = root, .fails_to_start = true}};
  }
  for (Attempt& attempt : importer.FindOrderFailures())
    std::ranges::move(attempt.failures, std::back_inserter(failures));
  for (const std::string& path : known_.unlinked) {
    if (importer.IsKnownToBeSpare(path)) continue;  // Qt has hundreds.
    std::optional<Attempt> attempt = importer.OpenUnlinked(path);
    if (attempt && attempt->role == Attempt::Role::kRequired)
      std::ranges::move(attempt->failures, std::back_inserter(failures));
  }
  TrialResult result = Judge(importer, failures);
  if (!result.cures() || some_affected_loads || !left) return result;
  return ResultOf(TrialResult::Kind::kLeavesAnother, importer, *left);
}

StatusOr<TrialResult> Trial::Try(std::span<const Build> plan) const {
  RETURN_IF_ERROR(inspection_.index.CheckDeadline());
  Tree tree = Tree::Over(inspection_.tree);
  Environment environment = inspection_.environment;
  staged_.KeepOnly(plan);
  for (const Build& build : plan)
    Stage(inspection_.index, build, tree, environment, status_, &staged_);
  environment.FollowExtras();
  environment.sources.insert(sources_.begin(), sources_.end());
  TrialResult result = LoadAll(tree, environment);
  sources_ = std::move(environment.sources);
  RETURN_IF_ERROR(status_);
  result.problem.build = PackageRef::Of(plan[0].info());
  return result;
}

std::optional<Fix> Trial::Try(const Remedy& adjustment) const {
  Tree tree = Tree::Over(inspection_.tree);
  Environment environment = inspection_.environment;
  Fix fix{adjustment};
  if (const auto* edit = std::get_if<EditVariable>(&adjustment)) {
    std::string& value = edit->variable == EditVariable::Variable::kPreload
                             ? environment.host.preload
                             : environment.host.library_path;
    fix.variable_value = value = Edited(value, *edit);
  } else {
    Binary binary = inspection_.tree.Object(finding_.consumer.path)->binary();
    binary.needed.push_back(std::get<AddNeed>(adjustment).library);
    tree.Put(finding_.consumer.path,
             {.type = Tree::Type::kFile,
              .object = std::make_shared<const ObjectFile>(std::move(binary))});
  }
  const TrialResult result = LoadAll(tree, environment);
  if (!result.cures()) return std::nullopt;
  fix.verified = result.kind == TrialResult::Kind::kLoads;
  if (!fix.verified) fix.leaves = result.problem;
  return fix;
}

}  // namespace symdb
