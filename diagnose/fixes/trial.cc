#include "diagnose/fixes/trial.h"

#include <algorithm>

#include "core/base/path.h"
#include "diagnose/environment/importer.h"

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
  RejectedBuild rejected;
  if (failure.consumer) rejected.file = failure.Consumer()->real_path;
  if (const auto* missing = failure.As<MissingSymbols>())
    rejected.symbol = missing->symbols[0].name;
  const std::string_view version = VersionOf(failure.failure);
  rejected.library = version.empty() ? LibraryOf(failure.failure) : version;
  return rejected;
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
      if (missing == nullptr || explained.contains(missing->symbols[i].name))
        tolerated_.erase(keys[i]);
    }
  }
}

std::optional<RejectedBuild> Trial::FirstProblem(Tree& tree, Environment& environment) const {
  Importer importer(tree, environment);
  std::vector<LoadFailure> failures = importer.start_failures();
  std::vector<std::string> roots = importer.Roots();
  roots.insert(roots.end(), known_.files.begin(), known_.files.end());
  std::set<std::string> modules;
  const auto module = [](std::string_view path) {
    return JoinPath(DirName(path), LibraryStem(path));
  };
  for (const std::string& root : roots) modules.insert(module(root));
  std::set<std::string> affected;
  size_t dropped = 0;
  for (const std::string& path : finding_.affected) {
    affected.insert(module(path));
    if (path == environment.python || modules.contains(module(path))) continue;
    if (tree.Find(path) != nullptr && !files_must_change_) {
      roots.push_back(path);
    } else if (++dropped == finding_.affected.size() || tree.Find(path) != nullptr) {
      return RejectedBuild{.file = path};  // A build that merely lacks the modules cures nothing.
    }
  }
  const auto* start = finding_.Get<FailedStart>();
  for (const std::string& root : roots) {
    Attempt attempt = importer.Import(root);
    const bool is_affected = affected.contains(module(root));
    if (attempt.role == Attempt::Role::kRequired || is_affected)
      std::ranges::move(attempt.failures, std::back_inserter(failures));
    // A build that was indexed in format 1 does not say which NumPy it takes.
    if (is_affected && start != nullptr && start->IsOfNumpy() && tree.Object(root) != nullptr &&
        tree.Object(root)->binary().numpy().headers == NumpyBuild::Headers::kUnknown)
      return RejectedBuild{.file = root};
  }
  for (Attempt& attempt : importer.FindOrderFailures())
    std::ranges::move(attempt.failures, std::back_inserter(failures));
  const auto tolerated = [this](const std::string& key) { return tolerated_.contains(key); };
  for (const LoadFailure& failure : failures) {
    if (!std::ranges::all_of(ProblemKeys(failure), tolerated)) return Rejection(failure);
  }
  return std::nullopt;
}

StatusOr<std::optional<RejectedBuild>> Trial::Try(std::span<const Build> plan) const {
  Status status;
  Tree tree = Tree::Over(inspection_.tree);
  Environment environment = inspection_.environment;
  for (const Build& build : plan) Stage(inspection_.index, build, tree, environment, status);
  std::optional<RejectedBuild> rejected = FirstProblem(tree, environment);
  RETURN_IF_ERROR(status);
  if (rejected) rejected->build = PackageRef::Of(plan[0].info());
  return rejected;
}

std::optional<Fix> Trial::Try(const Remedy& adjustment) const {
  Tree tree = Tree::Over(inspection_.tree);
  Environment environment = inspection_.environment;
  Fix fix{.remedy = adjustment, .verified = true};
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
  if (FirstProblem(tree, environment)) return std::nullopt;
  return fix;
}

}  // namespace symdb
