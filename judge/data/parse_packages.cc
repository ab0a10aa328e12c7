// Reads packages.toml.
#include <set>
#include "core/documents/documents.h"
#include "core/documents/toml.h"
#include "judge/data/packages.h"

namespace symdb {
namespace {

// Reads one table, and notes its first flaw: a value of the wrong type, or a key that nobody asked
// for.
class DataTable {
 public:
  DataTable(const toml::node* node, std::string& flaw)
      : table_(node != nullptr ? node->as_table() : nullptr), flaw_(flaw) {
    if (node != nullptr && table_ == nullptr) Refuse(*node, "is no table");
  }
  DataTable(const DataTable&) = delete;
  ~DataTable() {
    if (table_ == nullptr) return;
    for (const auto& [key, value] : *table_) {
      if (!asked_.contains(key.str())) Refuse(value, Cat("has the unknown key '", key.str(), '\''));
    }
  }

  const toml::node* Get(std::string_view key) {
    asked_.insert(key);
    return table_ != nullptr ? table_->get(key) : nullptr;
  }
  template <class T>
  T Value(std::string_view key) {
    return ValueOf<T>(Get(key));
  }
  std::string Text(std::string_view key) { return Value<std::string>(key); }

  std::vector<const toml::node*> List(std::string_view key) {
    std::vector<const toml::node*> items;
    const toml::node* node = Get(key);
    if (node == nullptr) return items;
    if (const toml::array* array = node->as_array()) {
      for (const toml::node& item : *array) items.push_back(&item);
    } else {
      Refuse(*node, "is no list");
    }
    return items;
  }
  void AddTexts(std::string_view key, std::vector<std::string>& texts) {
    for (const toml::node* item : List(key)) texts.push_back(ValueOf<std::string>(item));
  }

  void Refuse(const toml::node& node, std::string_view why) {
    if (flaw_.empty()) flaw_ = Cat("line ", node.source().begin.line, ' ', why);
  }

 private:
  template <class T>
  T ValueOf(const toml::node* node) {
    if (node == nullptr) return T();
    if (!node->is<T>()) Refuse(*node, "has a value of the wrong type");
    return node->value_or(T());
  }

  const toml::table* table_;
  std::string& flaw_;
  std::set<std::string_view> asked_;
};

void ReadRecipes(const std::string& name, DataTable& package, PackageData& data,
                 std::string& flaw) {
  std::vector<std::string> plugin_libraries;
  package.AddTexts("plugin_libraries", plugin_libraries);
  for (const toml::node* node : package.List("import")) {
    DataTable table(node, flaw);
    ImportRecipe recipe{name, table.Text("when"), plugin_libraries};
    table.AddTexts("adds", recipe.added_folders);
    recipe.at_start = table.Value<bool>("at_start");
    for (const toml::node* item : table.List("opens")) {
      DataTable step(item, flaw);
      recipe.steps.push_back({.pattern = step.Text("file"),
                              .global = step.Value<bool>("global"),
                              .lazy = step.Value<bool>("lazy"),
                              .may_fail = step.Value<bool>("may_fail"),
                              .opens_each = step.Value<bool>("each"),
                              .since = step.Text("since")});
    }
    data.recipes.push_back(std::move(recipe));
  }
}

void ReadPackageTable(const std::string& name, const toml::node& node, PackageData& data,
                      std::string& flaw) {
  DataTable package(&node, flaw);
  std::vector<std::string> other_names;
  package.AddTexts("other_names", other_names);
  for (const std::string& other : other_names) data.project_names[other] = name;
  if (const std::string lighter = package.Text("lighter_package"); !lighter.empty())
    data.lighter_packages[name] = lighter;
  if (const std::string abbreviation = package.Text("short_name"); !abbreviation.empty())
    data.short_names[name] = abbreviation;
  if (const std::string plugin = package.Text("window_plugin"); !plugin.empty())
    data.window_plugins.push_back(plugin);
  if (const std::string lasts = package.Text("abi_lasts"); lasts == "minor-release") {
    data.with_abi_of_minor_release.push_back(name);
  } else if (!lasts.empty()) {
    package.Refuse(node, "has an unknown value of abi_lasts");
  }
  package.AddTexts("optional_modules", data.optional_modules);
  package.AddTexts("one_must_load", data.one_must_load);
  package.AddTexts("add_on_modules", data.add_on_modules);
  package.AddTexts("core_modules", data.core_modules);
  ReadRecipes(name, package, data, flaw);
}

void ReadPackageData(const toml::table& document, PackageData& data, std::string& flaw) {
  DataTable top(&document, flaw);
  if (const toml::node* packages = top.Get("packages");
      packages != nullptr && packages->is_table()) {
    for (const auto& [name, node] : *packages->as_table())
      ReadPackageTable(std::string(name.str()), node, data, flaw);
  }
  DataTable modules(top.Get("modules"), flaw);
  std::vector<std::string> of_their_name;
  modules.AddTexts("of_their_name", of_their_name);
  for (const std::string& name : of_their_name) data.packages_by_module[name] = NormalizeName(name);
  if (const toml::node* others = modules.Get("others"); others != nullptr && others->is_table()) {
    DataTable table(others, flaw);
    for (const auto& [name, node] : *others->as_table())
      data.packages_by_module[std::string(name.str())] = table.Text(name.str());
  }
  DataTable libraries(top.Get("libraries"), flaw);
  libraries.AddTexts("gpu_driver", data.gpu_driver);
  libraries.AddTexts("installed_in_system32", data.installed_in_system32);
  libraries.AddTexts("must_be_alone", data.must_be_alone);
  libraries.AddTexts("openmp_runtimes", data.openmp_runtimes);
  DataTable cuda(top.Get("cuda"), flaw);
  data.cuda = {cuda.Text("runtime"), cuda.Text("part_mark"), cuda.Text("version_check")};
  data.cuda.windows_runtime = cuda.Text("windows_runtime");
  cuda.AddTexts("windows_libraries", data.cuda.windows_libraries);
  for (const toml::node* node : top.List("errors")) {
    DataTable error(node, flaw);
    if (const auto reason = FromName<FailedStart::Reason>(error.Text("reason"))) {
      data.errors.push_back({*reason, error.Text("provider"), error.Text("pattern")});
    } else {
      error.Refuse(*node, "has an unknown reason");
    }
  }
}

}  // namespace

StatusOr<PackageData> ParsePackageData(std::string_view text) {
  ASSIGN_OR_RETURN(const toml::table document, ParseToml(text));
  PackageData data;
  std::string flaw;
  ReadPackageData(document, data, flaw);
  if (!flaw.empty()) return Invalid("packages.toml: ", flaw);
  return data;
}

}  // namespace symdb
