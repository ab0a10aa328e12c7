#include "diagnose/facts/holders.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/abi/library_name.h"
#include "core/base/text.h"

namespace symdb {
namespace {

// A library that implements an interface has more of its names than one that imitates a part.
size_t SimilarNames(const ObjectFile& file, std::string_view name) {
  const std::string_view start = name.substr(0, name.starts_with("_Z") ? 12 : 4);
  return std::ranges::count_if(file.exports(),
                               [start](const Symbol& one) { return one.name.starts_with(start); });
}

}  // namespace

std::vector<std::string> FindHolders(const Inspection& inspection, const Symbol& symbol,
                                     bool of_system) {
  ExportSearch& search = of_system ? inspection.system_libraries : inspection.own_libraries;
  // A library is a likelier thing to link than a module.
  std::set<std::tuple<bool, size_t, std::string>> ranked;
  for (const auto* library : search.Satisfying(symbol)) {
    const auto& [path, file] = *library;
    // A sanitizer's runtime wraps other libraries' functions, and ends a process that loads it
    // late.
    if (Contains(path, "/stubs/") || file->Exports("__sanitizer_set_report_path")) continue;
    ranked.emplace(!BaseName(path).starts_with("lib"), SIZE_MAX - SimilarNames(*file, symbol.name),
                   path);
  }
  std::vector<std::string> paths;
  std::set<std::string> seen;
  for (const auto& [module, unlike, path] : ranked) {
    if (module && !paths.empty() && BaseName(paths[0]).starts_with("lib")) break;
    // A saved report holds only what the tree was asked for.
    if (seen.insert(LibraryKey(BaseName(path))).second && inspection.tree.Object(path) != nullptr)
      paths.push_back(path);
  }
  return paths;
}

}  // namespace symdb
