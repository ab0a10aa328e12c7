#include "judge/environment/import_scope.h"

#include <algorithm>
#include <map>

#include "core/base/path.h"
#include "judge/environment/modules.h"
#include "judge/environment/python_source.h"

namespace symdb {
namespace {

std::string_view ParentModule(std::string_view name) {
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? "" : name.substr(0, dot);
}

// `package` is the one that the importing file is in.
std::string AbsoluteModule(std::string_view name, std::string_view package) {
  if (!ConsumePrefix(name, ".")) return std::string(name);
  while (ConsumePrefix(name, ".")) package = ParentModule(package);
  return name.empty() ? std::string(package) : Cat(package, '.', name);
}

class ImportWalk {
 public:
  ImportWalk(Tree& tree, const Environment& environment, ImportScope& scope)
      : tree_(tree), environment_(environment), scope_(scope) {
    for (const std::string& site : environment.sites) {
      if (BaseName(site) == "lib-dynload") folders_.emplace_back(DirName(site));
      folders_.push_back(site);
    }
    for (const InstalledPackage& package : environment.packages) {
      for (const RecordedFile& file : package.libraries) AddIfNamedLikeModule(file.path);
    }
    for (const std::string& path : environment.libraries) AddIfNamedLikeModule(path);
  }

  // Keeps the walk to these top folders.
  void Confine(const std::set<std::string>& tops) { confines_ = &tops; }

  // Returns whether there is such a module.
  bool Run(const std::string& name) {
    const std::string place = PlaceOf(name);
    if (place.empty()) return false;
    for (open_ = {{name}}; !open_.empty();) {
      const PythonImport next = std::move(open_.back());
      open_.pop_back();
      Visit(next);
    }
    // The package finds its modules in a way of its own, or this is a report, which holds no code.
    const auto is_inside = [&place](const std::string& path) { return IsUnder(path, place); };
    const bool top_level = !Contains(name, ".");
    if ((top_level || !tree_.HasText(place + "/__init__.py")) &&
        std::ranges::none_of(scope_.required, is_inside)) {
      for (const auto& [stem, path] : extensions_) {
        if (is_inside(path)) scope_.possible.insert(path);
      }
    }
    return true;
  }

 private:
  // One for another interpreter, or one that is gone, counts too: its import fails.
  void AddIfNamedLikeModule(const std::string& path) {
    if ((!path.ends_with(".so") && !path.ends_with(".pyd")) || environment_.SiteOf(path).empty())
      return;
    std::string& known = extensions_[JoinPath(DirName(path), ModuleName(path))];
    const auto rank = [this](const std::string& one) {
      return std::pair(HasOwnSuffix(environment_, one), one.size());
    };
    if (rank(path) > rank(known)) known = path;
  }

  // Its path without a suffix. Empty if it is not there.
  std::string PlaceOf(std::string_view name) {
    std::string namespace_package;
    for (const std::string& folder : folders_) {
      const std::string place = JoinPath(folder, ReplaceAll(name, ".", "/"));
      if (extensions_.contains(place) || tree_.Find(place + "/__init__.py") != nullptr ||
          tree_.Find(place + ".py") != nullptr)
        return place;
      if (namespace_package.empty() && tree_.IsFolder(place)) namespace_package = place;
    }
    return namespace_package;
  }

  void Visit(const PythonImport& import) {
    const auto& [name, conditional] = import;
    if (name.empty() || seen_.contains({name, false}) || !seen_.emplace(name, conditional).second)
      return;
    open_.push_back({std::string(ParentModule(name)), conditional});
    const std::string place = PlaceOf(name);
    if (place.empty() && !conditional && !Contains(name, ".")) scope_.missing.insert(name);
    if (place.empty() ||
        (confines_ != nullptr && !confines_->contains(std::string(environment_.TopOf(place)))))
      return;
    if (!conditional) scope_.tops.emplace(environment_.TopOf(place));

    const bool package = tree_.Find(place + "/__init__.py") != nullptr;
    const auto extension = extensions_.find(package ? place + "/__init__" : place);
    if (extension != extensions_.end()) {
      (conditional ? scope_.possible : scope_.required).insert(extension->second);
      return AddSiblings(extension->second, conditional);
    }
    const std::string file = package ? place + "/__init__.py" : place + ".py";
    if (!conditional) scope_.sources.insert(file);
    const std::string source = tree_.Text(file);
    for (const PythonImport& inner : ImportsOfSource(source)) {
      open_.push_back({AbsoluteModule(inner.module, package ? name : ParentModule(name)),
                       conditional || inner.conditional});
    }
  }

  void AddSiblings(const std::string& module, bool conditional) {
    const std::string start = Cat(BaseName(environment_.TopOf(module)), '.');
    const std::string bytes = tree_.Text(module);
    for (size_t at = 0; (at = bytes.find('\0' + start, at)) != std::string::npos; ++at) {
      std::string_view rest = std::string_view(bytes).substr(at + 1, 256);
      const std::string name(ConsumeWhile(rest, [](char c) { return IsWordChar(c) || c == '.'; }));
      if (rest.starts_with('\0') && extensions_.contains(PlaceOf(name)))
        open_.push_back({name, conditional});
    }
  }

  Tree& tree_;
  const Environment& environment_;
  ImportScope& scope_;
  std::vector<std::string> folders_;               // sys.path.
  std::map<std::string, std::string> extensions_;  // By their paths without a suffix.
  const std::set<std::string>* confines_ = nullptr;
  std::vector<PythonImport> open_;
  std::set<std::pair<std::string, bool>> seen_;
};

}  // namespace

Status FollowImport(Tree& tree, const Environment& environment, const std::string& name,
                    ImportScope& scope) {
  if (Contains(name, "/") || name.starts_with('.') || name.ends_with('.') || name.empty())
    return Invalid("--import takes a name as in `import a.b`, not '", name,
                   "'; --load takes a file");
  if (ImportWalk(tree, environment, scope).Run(name)) return OkStatus();
  return Invalid(environment.prefix, " has no file for the module ", name,
                 ": give the name that Python imports, which may not be the package's");
}

ImportScope ScopeOfPackage(Tree& tree, const Environment& environment,
                           const InstalledPackage& package) {
  ImportScope scope;
  ImportWalk walk(tree, environment, scope);
  std::set<std::string> tops = package.folders;
  for (const std::string& module : package.modules) tops.insert(JoinPath(package.site, module));
  walk.Confine(tops);
  // A package's other top folders, such as cupyx beside cupy, are parts that one asks for.
  const auto shortest =
      std::ranges::min_element(package.folders, {}, [&tree](const std::string& top) {
        return std::pair(tree.Find(top + "/__init__.py") == nullptr, top.size());
      });
  const bool is_one_file =
      package.modules.size() == 1 &&
      !package.folders.contains(JoinPath(package.site, *package.modules.begin()));
  if (is_one_file) {
    walk.Run(ReplaceAll(*package.modules.begin(), "/", "."));
  } else if (shortest != package.folders.end()) {
    walk.Run(std::string(BaseName(*shortest)));
  }
  return scope;
}

bool IsImportedWithItsPackage(Tree& tree, Environment& environment, const InstalledPackage& package,
                              const std::string& module) {
  const auto [known, first] = environment.eager_modules.try_emplace(package.info.name);
  if (first) {
    const ImportScope scope = ScopeOfPackage(tree, environment, package);
    known->second.assign(scope.required.begin(), scope.required.end());
  }
  return std::ranges::count(known->second, module) > 0;
}

}  // namespace symdb
