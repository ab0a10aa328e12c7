// Where the loader looks for a library.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/diagnosis.h"
#include "diagnose/loader/host.h"

namespace symdb {

// A place that may hold a library, and the rule that names it.
struct Lead {
  std::string path;  // As the loader spells it, which may be relative.
  Rule rule = Rule::kPath;
  std::string entry;  // Of a search path, before its tokens are expanded.
};

// An object in a process. Others are referred to by their position in its list.
struct Loaded {
  Lead lead;
  std::string real_path;
  const ObjectFile* file = nullptr;
  std::pair<uint64_t, uint64_t> identity;
  std::optional<uint32_t> loader;  // Whose need brought it in.
  std::vector<std::string> names;  // That it was asked for by.
  std::vector<uint32_t> needs;
  bool global = false;
  bool expanded = false;  // Its needs are loaded.

  const Binary& binary() const { return file->binary(); }
};

std::string Absolute(const Host& host, std::string_view path);

// Calls `visit` for each place in the loader's order, until it returns false. The program is
// objects[0], if `objects` has one.
void ForEachLead(Tree& tree, const Host& host, std::span<const Loaded> objects,
                 std::optional<uint32_t> requester, const std::string& name,
                 const std::function<bool(const Lead&)>& visit);

}  // namespace symdb
