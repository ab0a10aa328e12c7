#include "judge/loader/process.h"

#include <algorithm>

#include "core/base/add_once.h"

namespace symdb {
namespace {

constexpr size_t kMostObjects = 4096;
constexpr size_t kMostListed = 200;  // Of the folders of a failure, and the failures of an open.

// Why no loader on this host could take what is at a path. `file` is null for a folder.
std::optional<Refusal> Unfitness(const ObjectFile* file, const Host& host) {
  if (file == nullptr) return Refusal{Refusal::Reason::kFolder};
  if (!file->sound()) return file->refusal();
  const Platform platform = file->binary().platform;
  if (platform != host.platform) return Refusal{Refusal::Reason::kOtherArch, platform.arch};
  return std::nullopt;
}

}  // namespace

uint32_t Process::Add(const Candidate& candidate, std::optional<uint32_t> requester) {
  Tree& tree = *graph_.tree;
  const std::string path = Absolute(*graph_.host, candidate.path);
  graph_.objects.push_back({.found = candidate,
                            .real_path = tree.RealPath(path),
                            .file = tree.Object(path),
                            .identity = tree.Find(path)->identity,
                            .loader = requester});
  return static_cast<uint32_t>(graph_.objects.size() - 1);
}

std::optional<uint32_t> Process::Admit(const Candidate& candidate, const std::string& name,
                                       std::optional<uint32_t> requester) {
  std::vector<Loaded>& objects = graph_.objects;
  const std::string path = Absolute(*graph_.host, candidate.path);
  const auto same =
      std::ranges::find(objects, graph_.tree->Find(path)->identity, &Loaded::identity);
  if (same != objects.end()) {
    // After a failure the loader has stopped, and learns no more names.
    if (failures_.empty()) rules_->LearnName(*same, name);
    return static_cast<uint32_t>(same - objects.begin());
  }

  const ObjectFile* file = graph_.tree->Object(path);
  std::optional<Refusal> refusal = Unfitness(file, *graph_.host);
  if (!refusal) refusal = rules_->Refuse(graph_, file->binary());
  if (refusal) {
    const Refused refused{name, path, *refusal};
    failures_.push_back({refused, rules_->Message(refused, candidate, file), requester});
    return std::nullopt;
  }
  if (objects.size() >= kMostObjects) {  // symdb's own limit, so no loader has words for it.
    const Refusal limit{.reason = Refusal::Reason::kTooManyLibraries, .amount = kMostObjects};
    failures_.push_back({Refused{name, path, limit}, "", requester});
    return std::nullopt;
  }
  const uint32_t index = Add(candidate, requester);
  rules_->LearnName(objects[index], name);
  return index;
}

std::optional<uint32_t> Process::Load(const std::string& name, std::optional<uint32_t> requester) {
  if (const std::optional<uint32_t> loaded = rules_->FindLoaded(graph_, name)) return loaded;
  NotFound missing{name};
  std::optional<Candidate> found;
  rules_->ForEachCandidate(graph_, requester, name, [&](const Candidate& candidate) {
    const std::string path = Absolute(*graph_.host, candidate.path);
    if (missing.searched.size() < kMostListed)
      missing.searched.emplace_back(DirName(candidate.path));
    if (graph_.tree->Find(path) == nullptr) return true;
    const ObjectFile* file = graph_.tree->Object(path);
    const std::optional<Refusal> refusal = Unfitness(file, *graph_.host);
    const bool unreadable = file != nullptr && file->state() == ObjectFile::State::kUnreadable;
    if (unreadable || (refusal && rules_->PassesOver(*refusal))) {
      missing.passed_over.push_back({name, path, *refusal});
      return true;
    }
    found = candidate;
    return false;
  });
  if (found) return Admit(*found, name, requester);
  std::string message = rules_->Message(missing, requester ? &objects()[*requester] : nullptr);
  failures_.push_back({std::move(missing), std::move(message), requester});
  return std::nullopt;
}

void Process::AddFolder(const std::string& folder) { AddOnce(graph_.added_folders, folder); }

void Process::LoadNeed(uint32_t object, const Need& need) {
  if (failures_.size() >= kMostListed) return;
  const std::optional<uint32_t> loaded = Load(need.name, object);
  Loaded& consumer = graph_.objects[object];
  if (RulesOf(graph_.host->platform.os).BindsOnlyInNamedLibrary())
    consumer.by_need[need.name] = loaded;
  if (loaded) return consumer.needs.push_back(*loaded);
  const auto* missing = failures_.back().As<NotFound>();
  const bool may_be_on_system = missing != nullptr && rules_->MayBeOnSystem(*graph_.host, *missing);
  if (may_be_on_system && !need.is_optional) consumer.left_to_system.push_back(need.name);
  if (may_be_on_system || need.is_optional) failures_.pop_back();
}

void Process::LoadNeeds(std::vector<uint32_t>& closure) {
  for (size_t next = 0; next < closure.size(); ++next) {
    const uint32_t index = closure[next];
    if (!std::exchange(graph_.objects[index].expanded, true)) {
      for (const Need& need : rules_->NeedsOf(graph_, graph_.objects[index].binary()))
        LoadNeed(index, need);
    }
    for (const uint32_t need : graph_.objects[index].needs) AddOnce(closure, need);
  }
}

// Returns whether there were any.
bool Process::LoadFurtherNeeds(std::span<const uint32_t> closure, size_t first_new) {
  bool has_any = false;
  for (const uint32_t index : closure) {
    if (index < first_new) continue;
    for (const Need& need : rules_->FurtherNeedsOf(graph_, graph_.objects[index])) {
      LoadNeed(index, need);
      has_any = true;
    }
  }
  return has_any;
}

std::vector<LoadFailure> Process::Link(std::vector<uint32_t> closure, size_t first_new,
                                       OpenMode mode) {
  std::vector<Loaded>& objects = graph_.objects;

  LoadNeeds(closure);
  while (failures_.empty() && LoadFurtherNeeds(closure, first_new)) LoadNeeds(closure);
  std::vector<uint32_t> scope;
  for (uint32_t i = 0; i < objects.size(); ++i) {
    if (objects[i].global) scope.push_back(i);
  }
  std::ranges::copy_if(closure, std::back_inserter(scope),
                       [&objects](uint32_t i) { return !objects[i].global; });
  if (failures_.empty()) {
    failures_ = rules_->Bind(
        graph_, {.closure = closure, .scope = scope, .first_new = first_new, .lazy = mode.lazy});
  }
  if (!failures_.empty()) {
    const auto failed = std::make_shared<const FailedProcess>(FailedProcess{graph_, scope});
    for (LoadFailure& failure : failures_) failure.process = failed;
  }
  if (failures_.empty() || graph_.starting) {
    for (const uint32_t index : closure) objects[index].global |= mode.global;
  } else {
    objects.resize(first_new);
  }
  return std::exchange(failures_, {});
}

std::vector<uint32_t> Process::ScopeOf(uint32_t object) const {
  std::vector<uint32_t> scope;
  std::vector<bool> listed(objects().size());
  const auto add = [&](uint32_t index) {
    if (!listed[index]) scope.push_back(index);
    listed[index] = true;
  };
  for (uint32_t i = 0; i < objects().size(); ++i) {
    if (objects()[i].global) add(i);
  }
  add(object);
  for (size_t next = 0; next < scope.size(); ++next)
    std::ranges::for_each(objects()[scope[next]].needs, add);
  return scope;
}

LoadFailure Process::Blame(uint32_t consumer, FailedStart failure) const {
  return {
      .failure = std::move(failure),
      .consumer = consumer,
      .process = std::make_shared<const FailedProcess>(FailedProcess{graph_, ScopeOf(consumer)})};
}

std::vector<LoadFailure> Process::Start(const std::string& program) {
  const StartUp start = rules_->StartUpOf(*graph_.host);
  const auto usable = [this](const std::string& path) {
    const ObjectFile* file = graph_.tree->Object(path);
    return file != nullptr && file->sound();
  };
  graph_.starting = true;
  std::vector<uint32_t> closure;
  const std::string& running = usable(start.program) ? start.program : program;
  if (usable(running)) closure.push_back(Add({running, SearchRule::kProgram}, std::nullopt));
  if (usable(start.linker)) graph_.linker = Add({start.linker}, std::nullopt);
  for (const std::string& name : start.preloads) {
    const size_t position = objects().size();
    if (Load(name, std::nullopt) != position) continue;
    graph_.objects.back().found.rule = SearchRule::kPreload;
    graph_.objects.back().found.entry = name;
    closure.push_back(position);
  }
  failures_.clear();  // A preload that is missing only draws a warning.
  if (!start.linker.empty() && !graph_.linker) {
    failures_.push_back({NotFound{start.linker}, program + ": No such file or directory",
                         closure.empty() ? std::nullopt : std::optional(0U)});
  }
  if (graph_.linker && (start.linker_is_in_scope || closure.empty()))
    closure.push_back(*graph_.linker);
  std::vector<LoadFailure> failures;
  if (!closure.empty() || !failures_.empty())
    failures = Link(closure, 0, {.global = true, .lazy = start.lazy});
  graph_.starting = false;
  graph_.objects_at_start = objects().size();
  return failures;
}

std::vector<LoadFailure> Process::Open(const std::string& name, OpenMode mode) {
  const size_t first_new = objects().size();
  const std::optional<uint32_t> root = Load(name, std::nullopt);
  return Link(root ? std::vector{*root} : std::vector<uint32_t>(), first_new, mode);
}

}  // namespace symdb
