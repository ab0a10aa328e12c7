#include "judge/environment/importer.h"

#include <algorithm>
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "judge/environment/start_checks.h"
#include "judge/verdict.h"

namespace symdb {
namespace {

constexpr int kDeepestPreload = 8;

bool OpensByName(const SourceFacts& source, std::string_view library) {
  return source.calls.opens_libraries &&
         source.named_libraries.contains(std::string(BaseName(library)));
}

// Reads `paths` and all that they may need on all cores, since the model itself runs on one.
void PrefetchClosure(Tree& tree, std::vector<std::string> paths,
                     const std::multimap<std::string, std::string, std::less<>>& by_name) {
  std::set<std::string> seen;
  while (!paths.empty()) {
    tree.Prefetch(paths);
    std::vector<std::string> next;
    for (const std::string& path : paths) {
      const ObjectFile* file = tree.Object(path);
      if (file == nullptr) continue;
      for (const std::string& need : file->binary().needed) {
        const std::string name = RulesOf(file->binary().platform.os).LoadName(need);
        if (!seen.insert(name).second) continue;
        for (auto [one, end] = by_name.equal_range(name); one != end; ++one)
          next.push_back(one->second);
      }
    }
    paths = std::move(next);
  }
}

}  // namespace

Importer::Importer(Tree& tree, Environment& environment)
    : tree_(tree),
      environment_(environment),
      ownership_(tree, environment),
      exports_(tree, environment.host, environment.libraries, /*remember=*/true),
      started_(tree, environment.host) {
  for (const std::string& path : environment.libraries)
    by_name_.emplace(environment.LoadName(path), path);
  started_.Assume(environment.assumed);
  start_failures_ = started_.Start(environment.python);
  const auto has_api = [](const Loaded& object) {
    return object.file->Exports("PyModule_Create2");
  };
  if (std::ranges::none_of(started_.objects(), has_api)) {
    started_.Assume([assumed = environment.assumed](const UnboundReference& reference) {
      return IsPythonApi(reference.symbol.name) || (assumed && assumed(reference));
    });
  }
  Remember(started_.objects());
  for (const ImportRecipe& recipe : Packages().recipes) {
    const bool known = !recipes_.empty() && recipes_.back()->folder == recipe.folder;
    if (known || Matching(recipe.when).empty()) continue;
    if (Attempt start; recipe.at_start) {
      Follow(recipe, started_, start);
    } else {
      recipes_.push_back(&recipe);
    }
  }
}

std::vector<std::string> Importer::Matching(std::string_view pattern, bool each) {
  std::vector<std::string> found;
  for (const std::string& site : environment_.sites) {
    const std::string whole = JoinPath(site, pattern);
    if (!Contains(pattern, "*")) {
      if (tree_.Find(whole) != nullptr) return {whole};
      continue;
    }
    const std::string start = whole.substr(0, whole.rfind('*'));
    for (auto path = std::ranges::lower_bound(environment_.libraries, start);
         path != environment_.libraries.end() && path->starts_with(start); ++path) {
      if (path->ends_with(pattern.substr(pattern.rfind('*') + 1)) &&
          (!IsTagged(*path) || HasOwnSuffix(environment_, *path)))
        found.push_back(*path);
      if (!each && !found.empty()) break;
    }
    if (!found.empty()) break;
  }
  return found;
}

bool Importer::NeedsHost(const std::string& path, const ImportRecipe& recipe) {
  const ObjectFile* file = tree_.Object(path);
  return file != nullptr &&
         std::ranges::any_of(file->binary().needed, [&](const std::string& name) {
           return std::ranges::any_of(recipe.plugin_libraries, [&](std::string_view pattern) {
             return StarMatch(pattern, environment_.LoadName(name));
           });
         });
}

std::vector<std::string> Importer::Roots() {
  std::vector<std::string> candidates;
  // The first package of a name on sys.path hides the others.
  std::map<std::string_view, std::string_view> sites_of_tops;
  for (const std::string& site : environment_.sites) {
    for (const std::string& path : environment_.libraries) {
      if (environment_.SiteOf(path) != site || !HasOwnSuffix(environment_, path)) continue;
      const std::string_view top = environment_.TopOf(path);
      if (tree_.Find(Cat(top, "/__init__.py")) == nullptr ||
          sites_of_tops.try_emplace(BaseName(top), site).first->second == site)
        candidates.push_back(path);
    }
  }
  PrefetchClosure(tree_, candidates, by_name_);

  std::set<std::string> needed;
  for (const std::string& path : candidates) {
    const ObjectFile* file = tree_.Object(path);
    if (file == nullptr) continue;
    for (const std::string& name : file->binary().needed)
      needed.insert(environment_.LoadName(name));
  }
  std::map<std::string, std::string> modules;  // By name: the suffix that Python tries first.
  std::vector<std::string> roots;
  for (const std::string& path : candidates) {
    const auto plugs_into = [&](const ImportRecipe* recipe) {
      return BaseName(environment_.TopOf(path)) != recipe->folder && NeedsHost(path, *recipe);
    };
    if (IsModule(tree_, environment_, path)) {
      std::string& best = modules[JoinPath(DirName(path), ModuleName(path))];
      if (best.empty() || RankOfSuffix(environment_, path) < RankOfSuffix(environment_, best))
        best = path;
    } else if (IsWindowPlugin(path, environment_.qt_platform) ||
               (!needed.contains(environment_.LoadName(path)) &&
                std::ranges::any_of(recipes_, plugs_into))) {
      roots.push_back(path);
    }
  }
  for (const auto& [name, path] : modules) roots.push_back(path);
  std::ranges::sort(roots);
  return roots;
}

std::vector<std::string> Importer::UnlinkedLibraries() {
  std::vector<std::string> paths;
  std::set<std::string> seen;
  for (const std::string& path : environment_.libraries) {
    if (environment_.SiteOf(path).empty() || (IsTagged(path) && !HasOwnSuffix(environment_, path)))
      continue;
    const std::string real = tree_.RealPath(path);
    if (!real.empty() && !touched_.contains(real) && seen.insert(real).second)
      paths.push_back(path);
  }
  PrefetchClosure(tree_, paths, by_name_);
  return paths;
}

// Whether the library belongs to the user's package, or to one that it requires.
bool Importer::MayUse(const std::string& user, const std::string& library) {
  const auto [known, first] =
      may_use_.try_emplace({std::string(DirName(user)), std::string(DirName(library))});
  if (!first) return known->second;
  const InstalledPackage* from = ownership_.EnclosingPackage(user);
  const InstalledPackage* to = ownership_.EnclosingPackage(library);
  const std::string_view top = environment_.TopOf(user);
  return known->second = (!top.empty() && top == environment_.TopOf(library)) ||
                         (from != nullptr && to != nullptr &&
                          (from == to || environment_.Requires(*from, *to)));
}

// Returns whether it has loaded something new.
bool Importer::Preload(const std::string& path, OpenMode mode, Opening& opening, int depth) {
  const size_t count = opening.process.objects().size();
  std::vector<LoadFailure> failures =
      Open(path, mode, opening.user, opening.process, opening.attempt, depth);
  if (!failures.empty()) {
    if (opening.blocked.empty()) opening.blocked = std::move(failures);
    return false;
  }
  if (!mode.global && opening.process.objects().size() == count) return false;
  opening.attempt.assumed.push_back(path);
  return true;
}

// Many extensions declare nothing of the package that they are built on, and import it all the
// same.
bool Importer::ImportsUndeclared(const std::string& user, const std::string& library) {
  const std::string package(BaseName(environment_.TopOf(library)));
  if (package.empty() || !IsNamesakeOfPackage(BaseName(library), package)) return false;
  const SourceFacts& source = environment_.SourceOf(tree_, user);
  return source.is_unread || source.imported_packages.contains(package);
}

bool Importer::MayBeOpenedByCode(const std::string& library, const LoadFailure& failure,
                                 const Opening& opening) {
  const SourceFacts& of_user = environment_.SourceOf(tree_, opening.user);
  const SourceFacts& of_library = environment_.SourceOf(tree_, library);
  const auto opens = [](const SourceFacts& source) {
    return source.calls.opens_libraries && !source.is_unread;
  };
  if (opens(of_user) || opens(of_library)) return true;
  for (const Loaded* one = failure.Consumer(); one != nullptr;
       one = failure.process->LoaderOf(*one)) {
    if (CountsOnSearchPath(one->binary(), tree_.Object(library)->binary())) return false;
  }
  return of_user.calls.opens_libraries || of_library.calls.opens_libraries;
}

bool Importer::SupplyLibrary(const LoadFailure& failure, Opening& opening) {
  const std::string name = environment_.SearchedName(failure.As<NotFound>()->library);
  const std::string& user = opening.user;
  // The file may have a longer name than its SONAME.
  for (auto one = by_name_.lower_bound(name); one != by_name_.end() && one->first.starts_with(name);
       ++one) {
    const std::string& library = one->second;
    const ObjectFile* file = tree_.Object(library);
    if (file == nullptr || !file->sound() ||
        !(MayUse(user, library) || ImportsUndeclared(user, library)))
      continue;

    // Either a module of the library's package links it, and is imported first...
    const InstalledPackage* package = ownership_.EnclosingPackage(library);
    std::span<const RecordedFile> siblings;
    if (package != nullptr) siblings = package->libraries;
    for (const RecordedFile& other : siblings) {
      const ObjectFile* module = other.path != user ? tree_.Object(other.path) : nullptr;
      if (module == nullptr || !NeedsLibrary(module->binary(), name) ||
          !IsModule(tree_, environment_, other.path))
        continue;
      if (Preload(other.path, {}, opening, kDeepestPreload)) return true;
      // If it misses the library too, its failure says nothing new.
      if (!opening.blocked.empty() && opening.blocked[0].As<NotFound>() != nullptr)
        opening.blocked.clear();
    }
    // ...or Python code opens it by its path.
    if (MayBeOpenedByCode(library, failure, opening) &&
        Preload(library, {}, opening, opening.depth + 1))
      return true;
  }
  return false;
}

bool Importer::SupplyCudaFolders(const LoadFailure& failure, Opening& opening) {
  const std::vector<std::string>& folders = environment_.host.cuda_folders;
  const NotFound& missing = *failure.As<NotFound>();
  if (folders.empty() || std::ranges::count(missing.searched, folders[0]) > 0 ||
      !MatchesAny(Packages().cuda.windows_libraries, missing.library) ||
      !environment_.SourceOf(tree_, opening.user).reads_cuda_path)
    return false;
  for (const std::string& folder : folders) opening.process.AddFolder(folder);
  return true;
}

bool Importer::SupplySymbol(const LoadFailure& failure, Opening& opening) {
  const Symbol& symbol = failure.As<MissingSymbols>()->symbols[0];
  if (RulesOf(environment_.host.platform.os).BindsOnlyInNamedLibrary() &&
      !symbol.attributes.origin.empty())
    return false;
  const std::string& user = opening.user;
  const auto opens_globally = [this](const std::string& path) {
    if (RulesOf(environment_.host.platform.os).OpensGlobally()) return true;
    const std::string_view top = BaseName(environment_.TopOf(path));
    return std::ranges::count(recipes_, top, &ImportRecipe::folder) == 0 &&
           environment_.SourceOf(tree_, path).calls.opens_globally;
  };
  for (const auto* holder : exports_.Satisfying(symbol)) {
    const std::string& library = holder->path;
    if (library == user || std::ranges::count(opening.attempt.assumed, library) > 0 ||
        !MayUse(user, library) || !(opens_globally(user) || opens_globally(library)))
      continue;
    // Another copy of a library that is already loaded is no preload.
    const auto is_copy = [&](uint32_t i) {
      return LibraryStem(failure.process->objects[i].real_path) == LibraryStem(library);
    };
    if (std::ranges::any_of(failure.process->scope, is_copy)) continue;
    // Code that was not read is no excuse for one that links another library of that package.
    const std::string_view top = environment_.TopOf(library);
    const auto is_beside_it = [&](uint32_t i) {
      const std::string& other = failure.process->objects[i].real_path;
      return top.empty() ? ownership_.Owner(other) == ownership_.Owner(library)
                         : environment_.TopOf(other) == top;
    };
    const bool is_unread = environment_.SourceOf(tree_, user).is_unread &&
                           (top.empty() || environment_.SourceOf(tree_, library).is_unread);
    if (is_unread && top != environment_.TopOf(user) &&
        std::ranges::any_of(failure.process->scope, is_beside_it))
      continue;
    if (Preload(library, {.global = true}, opening, opening.depth + 1)) return true;
    // Unless the code names it, it is only a guess that it is opened.
    if (!environment_.SourceOf(tree_, user)
             .named_libraries.contains(std::string(BaseName(library))))
      opening.blocked.clear();
  }
  return false;
}

// Also opens what the user's package may well open before it, if that could cure a failure. If such
// a preload fails, that is the first failure, and the one that follows from it is left out.
std::vector<LoadFailure> Importer::Open(const std::string& path, OpenMode mode,
                                        const std::string& user, Process& process, Attempt& attempt,
                                        int depth) {
  constexpr int kMostPreloads = 64;
  for (int round = 0;; ++round) {
    std::vector<LoadFailure> failures = process.Open(path, mode);
    if (!failures.empty()) Remember(failures[0].process->objects);
    if (depth >= kDeepestPreload || round == kMostPreloads) return failures;
    Opening opening{user, process, attempt, depth};
    const auto supply = [&](const LoadFailure& failure) {
      if (failure.As<NotFound>() != nullptr)
        return SupplyLibrary(failure, opening) || SupplyCudaFolders(failure, opening);
      return failure.As<MissingSymbols>() != nullptr && SupplySymbol(failure, opening);
    };
    if (std::ranges::any_of(failures, supply)) continue;
    return opening.blocked.empty() ? failures : opening.blocked;
  }
}

void Importer::Follow(const ImportRecipe& recipe, Process& process, Attempt& attempt) {
  const InstalledPackage* package = environment_.Find(Ecosystem::kWheel, recipe.folder);
  const std::string when = Matching(recipe.when)[0];
  for (const std::string& folder : recipe.added_folders)
    process.AddFolder(NormalPath(JoinPath(environment_.SiteOf(when), folder)));
  for (const ImportRecipe::Step& step : recipe.steps) {
    if (!step.since.empty() &&
        (package == nullptr ||
         CompareVersions(Ecosystem::kWheel, package->info.version, step.since) < 0))
      continue;
    for (const std::string& path : Matching(step.pattern, step.opens_each)) {
      if (!attempt.failures.empty()) return;
      Attempt own;  // A guess that loading torch itself took is not reported for each module that
                    // imports torch.
      std::ranges::move(Open(path, {step.global, step.lazy}, path, process, own),
                        std::back_inserter(step.may_fail ? attempt.caught : attempt.failures));
    }
  }
}

// Those that its package gives to os.add_dll_directory. Only Windows' loader looks there.
void Importer::AddOwnFolders(const std::string& path, Process& process) {
  if (environment_.host.platform.os != Os::kWindows) return;
  // The tools that copy a wheel's DLLs into such a folder also write the code that adds it.
  const InstalledPackage* package = ownership_.Owner(path);
  if (package == nullptr) return;
  for (const RecordedFile& file : package->libraries) {
    if (file.path.ends_with(".dll") && DirName(file.path).ends_with(".libs"))
      process.AddFolder(std::string(DirName(file.path)));
  }
}

Attempt Importer::Import(const std::string& path, Process& process) {
  Attempt attempt{path};
  const std::string_view site = environment_.SiteOf(path);
  if (!site.empty() && IsOptionalModule(std::string_view(path).substr(site.size() + 1)))
    attempt.role = Attempt::Role::kOptional;
  attempt.after_import = IsWindowPlugin(path, environment_.qt_platform);
  touched_.insert(tree_.RealPath(path));
  const auto follow = [&](const ImportRecipe* recipe) {
    if (process.objects().size() > started_.objects().size() ||
        process.added_folders() != started_.added_folders())
      return Follow(*recipe, process, attempt);
    const auto [context, first] = contexts_.try_emplace(recipe, Context{started_});
    if (first) Follow(*recipe, context->second.process, context->second.attempt);
    process = context->second.process;
    attempt.failures = context->second.attempt.failures;
    attempt.caught = context->second.attempt.caught;
  };
  std::vector<const ImportRecipe*> others;
  for (const ImportRecipe* recipe : recipes_) {
    if (BaseName(environment_.TopOf(path)) != recipe->folder && !NeedsHost(path, *recipe)) {
      others.push_back(recipe);
    } else if (attempt.failures.empty()) {
      follow(recipe);
    }
  }
  AddOwnFolders(path, process);
  if (attempt.failures.empty()) attempt.failures = Open(path, {}, path, process, attempt);
  // A package that requires torch has very likely imported it, whatever this library links.
  for (const ImportRecipe* recipe : others) {
    if (attempt.failures.empty() || !MayUse(path, Matching(recipe->when)[0])) continue;
    Process second = process;
    Attempt retry{path, attempt.role};
    Follow(*recipe, second, retry);
    if (retry.failures.empty() && Open(path, {}, path, second, retry).empty()) {
      process = second;
      attempt = retry;
    }
  }
  if (attempt.failures.empty()) {
    if (std::optional<LoadFailure> failure = CheckStart(tree_, environment_, process, path))
      attempt.failures = {*std::move(failure)};
    const auto* start = attempt.failures.empty() ? nullptr : attempt.failures[0].As<FailedStart>();
    if (start != nullptr && start->reason == FailedStart::Reason::kNumpyTooOld) {
      const InstalledPackage* owner = ownership().Owner(path);
      if (owner != nullptr && TakesInstalledNumpy(tree_, environment_, *owner))
        attempt.role = Attempt::Role::kOptional;
    }
  }
  const bool lacks_library =
      !attempt.failures.empty() && attempt.failures[0].As<NotFound>() != nullptr;
  if (lacks_library && !site.empty() && !attempt.after_import &&
      IsAddOnModule(std::string_view(path).substr(site.size() + 1)))
    attempt.role = Attempt::Role::kOptional;
  Remember(process.objects());
  return attempt;
}

Attempt Importer::Import(const std::string& path) {
  Process process = started_;
  Attempt attempt = Import(path, process);
  if (!attempt.failures.empty() || attempt.role != Attempt::Role::kRequired) return attempt;
  for (const Loaded& object : std::span(process.objects()).subspan(started_.objects().size())) {
    if (object.loader && !object.names.empty())
      resolutions_[object.names[0]][object.real_path].push_back(path);
    for (const std::string& name : object.left_to_system) AddOnce(resolutions_[name][""], path);
  }
  // A folder stays added, so a later import may get a DLL from it that this one left alone.
  for (const std::string& folder : process.added_folders()) {
    if (!listed_folders_.insert(folder).second) continue;
    for (const Tree::Entry& entry : tree_.List(folder)) {
      const std::string file = tree_.RealPath(JoinPath(folder, entry.name));
      if (environment_.model().IsLibraryName(entry.name))
        AddOnce(resolutions_[environment_.LoadName(entry.name)][file], path);
    }
  }
  return attempt;
}

Attempt Importer::ImportByStatement(const std::string& path) {
  Process process = started_;
  Attempt attempt = Import(path, process);
  std::optional<FailedStart> missing = MissingEntryPoint(tree_, environment_, path);
  const std::span<const Loaded> objects = process.objects();
  const auto module = std::ranges::find(objects, tree_.RealPath(path), &Loaded::real_path);
  if (!attempt.failures.empty() || !missing || module == objects.end()) return attempt;
  const std::string message =
      Cat("dynamic module does not define module export function (", missing->wanted, ')');
  attempt.failures = {
      process.Blame(static_cast<uint32_t>(module - objects.begin()), *std::move(missing))};
  attempt.failures[0].message = message;
  return attempt;
}

std::optional<Attempt> Importer::OpenUnlinked(const std::string& path) {
  const ObjectFile* file = tree_.Object(path);
  if (file == nullptr || (file->sound() && file->binary().kind == BinaryKind::kExecutable))
    return std::nullopt;
  Attempt attempt = Import(path);
  attempt.assumed.clear();
  if (attempt.role != Attempt::Role::kRequired || attempt.failures.empty()) return attempt;
  const SourceFacts& source = environment_.SourceOf(tree_, path);
  const bool native = file->sound() ? file->binary().platform == environment_.host.platform
                                    : file->refusal().IsDamage();
  if (!native || !OpensByName(source, path)) attempt.role = Attempt::Role::kSpare;
  return attempt;
}

bool Importer::IsKnownToBeSpare(const std::string& path) const {
  const auto source = environment_.sources.find(std::string(environment_.TopOf(path)));
  return source != environment_.sources.end() && !OpensByName(source->second, path);
}

void Importer::RememberDelayedNeeds(const Binary& binary) {
  for (size_t i = 0; i < binary.need_kinds.size() && i < binary.needed.size(); ++i) {
    const std::string name = environment_.LoadName(binary.needed[i]);
    if (binary.need_kinds[i] == NeedKind::kDelayed && !by_name_.contains(name) &&
        KindOfLibrary(binary.platform.os, binary.needed[i]) == LibraryKind::kOrdinary)
      absent_delayed_.insert(name);
  }
}

void Importer::Remember(std::span<const Loaded> objects) {
  for (const Loaded& object : objects) {
    left_to_system_.insert(object.left_to_system.begin(), object.left_to_system.end());
    if (!listed_.insert(object.real_path).second) continue;
    RememberDelayedNeeds(object.binary());
    touched_.insert(object.real_path);
    const bool by_search = object.loader.has_value();
    found_.push_back({object.names.empty() ? object.found.path : object.names[0], object.real_path,
                      object.found.rule, by_search ? objects[*object.loader].real_path : ""});
  }
}

std::vector<Attempt> Importer::FindOrderFailures() {
  std::set<std::pair<std::string, std::string>> pairs;
  for (const auto& [name, files] : resolutions_) {
    for (const auto& [first_file, first_users] : files) {
      for (const auto& [second_file, second_users] : files) {
        if (first_file == second_file || first_file.empty()) continue;
        // One module stands for its package. The order within a package, and before what it
        // requires, is not the user's choice.
        std::set<std::string_view> tops;
        for (const std::string& first : first_users) {
          if (!tops.insert(environment_.TopOf(first)).second) continue;
          for (const std::string& second : second_users) {
            if (!MayUse(first, second)) pairs.emplace(first, second);
          }
        }
      }
    }
  }
  std::vector<Attempt> failed;
  std::set<std::string> known;
  std::optional<std::pair<std::string, Process>> before;
  for (const auto& [first, second] : pairs) {
    if (known.contains(second)) continue;
    if (!before || before->first != first) Import(first, before.emplace(first, started_).second);
    Process process = before->second;
    Attempt attempt = Import(second, process);
    if (attempt.failures.empty()) continue;
    attempt.after = first;
    known.insert(second);
    failed.push_back(std::move(attempt));
  }
  return failed;
}

}  // namespace symdb
