#include "diagnose/environment/importer.h"

#include <algorithm>
#include "core/base/path.h"

namespace symdb {
namespace {

constexpr int kDeepestPreload = 8;

std::string_view ModuleName(std::string_view path) {
  return BaseName(path).substr(0, BaseName(path).find('.'));
}

bool IsTagged(std::string_view path) {
  const std::string_view tag = ModuleTag(path);
  return tag == "abi3" || tag.starts_with("cpython-") || tag.starts_with("pypy");
}

// Reads `paths` and all that they may need on all cores, since the model itself runs on one.
void PrefetchClosure(Tree& tree, std::vector<std::string> paths,
                     const std::multimap<std::string, std::string, std::less<>>& by_name) {
  std::set<std::string_view> seen;
  while (!paths.empty()) {
    tree.Prefetch(paths);
    std::vector<std::string> next;
    for (const std::string& path : paths) {
      const ObjectFile* file = tree.Object(path);
      if (file == nullptr) continue;
      for (const std::string& name : file->binary().needed) {
        if (!seen.insert(name).second) continue;
        for (auto [one, end] = by_name.equal_range(name); one != end; ++one)
          next.push_back(one->second);
      }
    }
    paths = std::move(next);
  }
}

}  // namespace

std::string_view ModuleTag(std::string_view path) {
  std::string_view rest = BaseName(path).substr(ModuleName(path).size());
  return ConsumeSuffix(rest, ".so") && ConsumePrefix(rest, ".") ? rest : "";
}

Importer::Importer(Tree& tree, Environment& environment, std::function<bool(const Symbol&)> assumed)
    : tree_(tree),
      environment_(environment),
      ownership_(tree, environment),
      started_(tree, environment.host) {
  for (const std::string& path : environment.libraries) by_name_.emplace(BaseName(path), path);
  start_failures_ = started_.Start(environment.python);
  const auto has_api = [](const Loaded& object) {
    return object.file->Exports("PyModule_Create2");
  };
  if (std::ranges::none_of(started_.objects(), has_api)) {
    started_.Assume([assumed = std::move(assumed)](const Symbol& symbol) {
      return IsPythonApi(symbol.name) || (assumed && assumed(symbol));
    });
  }
  Remember(started_.objects());
  for (const ImportRecipe& recipe : ImportRecipes()) {
    const bool known = !recipes_.empty() && recipes_.back()->folder == recipe.folder;
    if (!known && !Matching(recipe.when).empty()) recipes_.push_back(&recipe);
  }
}

bool Importer::HasOwnSuffix(std::string_view path) const {
  std::string_view tag = ModuleTag(path);
  if (tag.empty() || tag == "abi3")
    return path.ends_with(".so") && (tag.empty() || !environment_.free_threaded);
  const Host& host = environment_.host;
  if (!ConsumePrefix(tag, environment_.ModuleTagStart())) return false;
  ConsumePrefix(tag, "m");
  // Before 3.11, Python on musl also said "gnu".
  return ConsumePrefix(tag, Cat('-', Name(host.platform.arch), "-linux-")) &&
         (tag == "gnu" || (tag == "musl" && host.libc == Libc::kMusl));
}

bool Importer::IsModule(const std::string& path) {
  const std::string_view site = environment_.SiteOf(path);
  if (site.empty() || !HasOwnSuffix(path)) return false;
  const std::string_view folders = DirName(path).substr(site.size());
  if (!std::ranges::all_of(folders, [](char c) {
        return IsWordChar(c) || c == '/' || static_cast<uint8_t>(c) >= 0x80;
      }))
    return false;
  const ObjectFile* file = tree_.Object(path);
  if (file == nullptr || !file->sound()) return IsTagged(path);
  return file->Exports(Cat("PyInit_", ModuleName(path))) ||
         file->Exports(Cat("PyModExport_", ModuleName(path)));
}

std::vector<std::string> Importer::Matching(std::string_view pattern) {
  for (const std::string& site : environment_.sites) {
    const std::string whole = JoinPath(site, pattern);
    if (!Contains(pattern, "*")) {
      if (tree_.Find(whole) != nullptr) return {whole};
      continue;
    }
    const std::string start = whole.substr(0, whole.rfind('*'));
    for (auto path = std::ranges::lower_bound(environment_.libraries, start);
         path != environment_.libraries.end() && path->starts_with(start); ++path) {
      if (path->ends_with(pattern.substr(pattern.rfind('*') + 1)) && HasOwnSuffix(*path))
        return {*path};
    }
  }
  return {};
}

bool Importer::NeedsHost(const std::string& path, const ImportRecipe& recipe) {
  const ObjectFile* file = tree_.Object(path);
  return file != nullptr &&
         std::ranges::any_of(file->binary().needed, [&](const std::string& name) {
           return std::ranges::any_of(recipe.host_libraries, [&](std::string_view pattern) {
             return StarMatch(pattern, name);
           });
         });
}

std::vector<std::string> Importer::Roots() {
  std::vector<std::string> candidates;
  // The first package of a name on sys.path hides the others.
  std::map<std::string_view, std::string_view> sites_of_tops;
  for (const std::string& site : environment_.sites) {
    for (const std::string& path : environment_.libraries) {
      if (environment_.SiteOf(path) != site || !HasOwnSuffix(path)) continue;
      const std::string_view top = environment_.TopOf(path);
      if (tree_.Find(Cat(top, "/__init__.py")) == nullptr ||
          sites_of_tops.try_emplace(BaseName(top), site).first->second == site)
        candidates.push_back(path);
    }
  }
  PrefetchClosure(tree_, candidates, by_name_);

  std::set<std::string_view> needed;
  for (const std::string& path : candidates) {
    if (const ObjectFile* file = tree_.Object(path))
      needed.insert(file->binary().needed.begin(), file->binary().needed.end());
  }
  std::map<std::string, std::string> modules;  // By name: the suffix that Python tries first.
  std::vector<std::string> roots;
  for (const std::string& path : candidates) {
    const auto plugs_into = [&](const ImportRecipe* recipe) {
      return BaseName(environment_.TopOf(path)) != recipe->folder && NeedsHost(path, *recipe);
    };
    if (IsModule(path)) {
      std::string& best = modules[JoinPath(DirName(path), ModuleName(path))];
      if (best.empty() || ModuleTag(path).size() > ModuleTag(best).size()) best = path;
    } else if (!needed.contains(BaseName(path)) && std::ranges::any_of(recipes_, plugs_into)) {
      roots.push_back(path);
    }
  }
  for (const auto& [name, path] : modules) roots.push_back(path);
  std::ranges::sort(roots);
  return roots;
}

std::vector<std::string> Importer::ForeignModules() const {
  std::set<std::string_view> served;
  std::vector<std::string> foreign;
  for (const std::string& path : environment_.libraries) {
    if (!IsTagged(path) || environment_.SiteOf(path).empty()) continue;
    if (HasOwnSuffix(path)) {
      served.insert(DirName(path));
    } else if (tree_.Find(JoinPath(DirName(path), Cat(ModuleName(path), ".py"))) == nullptr &&
               ownership_.Owner(path) != nullptr) {
      foreign.push_back(path);
    }
  }
  std::erase_if(foreign, [&](const std::string& path) {
    return served.contains(DirName(path)) ||
           IsOptionalModule(std::string_view(path).substr(environment_.SiteOf(path).size() + 1));
  });
  return foreign;
}

std::vector<std::string> Importer::UnlinkedLibraries() {
  std::vector<std::string> paths;
  std::set<std::string> seen;
  for (const std::string& path : environment_.libraries) {
    if (environment_.SiteOf(path).empty() || (IsTagged(path) && !HasOwnSuffix(path))) continue;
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

bool Importer::SupplyLibrary(const std::string& name, const std::string& user, Process& process,
                             Attempt& attempt, int depth) {
  // The file may have a longer name than its SONAME.
  for (auto one = by_name_.lower_bound(name); one != by_name_.end() && one->first.starts_with(name);
       ++one) {
    const std::string& library = one->second;
    const ObjectFile* file = tree_.Object(library);
    if (file == nullptr || !file->sound() || !MayUse(user, library)) continue;
    // Either a module of the library's package links it, and is imported first...
    const InstalledPackage* package = ownership_.EnclosingPackage(library);
    std::vector<std::string> helpers;
    std::span<const RecordedFile> siblings;
    if (package != nullptr) siblings = package->libraries;
    for (const RecordedFile& other : siblings) {
      if (other.path != user && tree_.Object(other.path) != nullptr && IsModule(other.path) &&
          std::ranges::count(tree_.Object(other.path)->binary().needed, name) > 0)
        helpers.push_back(other.path);
    }
    const size_t modules = helpers.size();
    // ...or Python code opens it by its path.
    if (environment_.SourceOf(tree_, user).opens_libraries ||
        environment_.SourceOf(tree_, library).opens_libraries)
      helpers.push_back(library);
    for (size_t i = 0; i < helpers.size(); ++i) {
      const size_t count = process.objects().size();
      if (Open(helpers[i], {}, user, process, attempt, i < modules ? kDeepestPreload : depth + 1)
              .empty() &&
          process.objects().size() > count) {
        attempt.assumed.push_back(helpers[i]);
        return true;
      }
    }
  }
  return false;
}

// Opens what the user's package may well open before it, if that could cure the failure.
bool Importer::Supply(const LoadFailure& failure, const std::string& user, Process& process,
                      Attempt& attempt, int depth) {
  if (const auto* library = failure.As<NotFound>())
    return SupplyLibrary(library->library, user, process, attempt, depth);
  const auto* missing = failure.As<MissingSymbols>();
  if (missing == nullptr) return false;
  const auto opens_globally = [this](const std::string& path) {
    const std::string_view top = BaseName(environment_.TopOf(path));
    return std::ranges::count(recipes_, top, &ImportRecipe::folder) == 0 &&
           environment_.SourceOf(tree_, path).opens_globally;
  };
  const bool own = opens_globally(user);
  for (const std::string& library : environment_.libraries) {
    if (library == user || std::ranges::count(attempt.assumed, library) > 0 ||
        !MayUse(user, library))
      continue;
    const ObjectFile* file = tree_.Object(library);
    if (file == nullptr || !file->Satisfies(missing->symbols[0], environment_.host.libc) ||
        !(own || opens_globally(library)))
      continue;
    // Another copy of a library that is already loaded is no preload.
    const auto same = [&](const Loaded& object) {
      return LibraryStem(object.real_path) == LibraryStem(library);
    };
    if (std::ranges::any_of(failure.process->scope,
                            [&](uint32_t i) { return same(failure.process->objects[i]); }))
      continue;
    if (Open(library, {.global = true}, user, process, attempt, depth + 1).empty()) {
      attempt.assumed.push_back(library);
      return true;
    }
  }
  return false;
}

std::vector<LoadFailure> Importer::Open(const std::string& path, OpenMode mode,
                                        const std::string& user, Process& process, Attempt& attempt,
                                        int depth) {
  constexpr int kMostPreloads = 64;
  for (int round = 0;; ++round) {
    std::vector<LoadFailure> failures = process.Open(path, mode);
    if (!failures.empty()) Remember(failures[0].process->objects);
    const auto supply = [&](const LoadFailure& failure) {
      return Supply(failure, user, process, attempt, depth);
    };
    if (depth >= kDeepestPreload || round == kMostPreloads ||
        std::ranges::none_of(failures, supply))
      return failures;
  }
}

void Importer::Follow(const ImportRecipe& recipe, Process& process, Attempt& attempt) {
  for (const ImportRecipe::Step& step : recipe.steps) {
    for (const std::string& path : Matching(step.pattern)) {
      if (!attempt.failures.empty()) return;
      Attempt own;  // What the package assumes is its own affair.
      std::ranges::move(Open(path, step.mode, path, process, own),
                        std::back_inserter(step.may_fail ? attempt.caught : attempt.failures));
    }
  }
}

Attempt Importer::Import(const std::string& path, Process& process) {
  Attempt attempt{path};
  const std::string_view site = environment_.SiteOf(path);
  if (!site.empty() && IsOptionalModule(std::string_view(path).substr(site.size() + 1)))
    attempt.role = Attempt::Role::kOptional;
  touched_.insert(tree_.RealPath(path));
  const auto follow = [&](const ImportRecipe* recipe) {
    if (process.objects().size() > started_.objects().size())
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
  const bool lacks_library =
      !attempt.failures.empty() && attempt.failures[0].As<NotFound>() != nullptr;
  if (lacks_library && !site.empty() &&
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
  }
  return attempt;
}

void Importer::Remember(std::span<const Loaded> objects) {
  for (const Loaded& object : objects) {
    const bool by_search = object.loader.has_value();
    // A module is touched before it is loaded, so that set cannot tell what is new here.
    if (!touched_.insert(object.real_path).second &&
        (by_search || std::ranges::count(found_, object.real_path, &FoundLibrary::path) > 0))
      continue;
    found_.push_back({object.names.empty() ? object.found.path : object.names[0], object.real_path,
                      object.found.rule, by_search ? objects[*object.loader].real_path : ""});
  }
}

std::vector<Attempt> Importer::FindOrderFailures() {
  std::set<std::pair<std::string, std::string>> pairs;
  for (const auto& [name, files] : resolutions_) {
    for (const auto& [first_file, first_users] : files) {
      for (const auto& [second_file, second_users] : files) {
        if (first_file == second_file) continue;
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
