// A process as a graph of loaded objects. Nothing here depends on which loader made it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/results/failure.h"
#include "judge/loader/host.h"

namespace symdb {

struct ProcessGraph;
struct Loaded;

// A reference that nothing in its scope defines.
struct UnboundReference {
  const ProcessGraph& graph;
  std::span<const uint32_t> scope;
  const Loaded& consumer;
  const Symbol& symbol;
};
// Whether it counts as bound all the same, because its provider is not there to read.
using AssumedReferences = std::function<bool(const UnboundReference&)>;

// A place that may hold a library, and the rule that names it.
struct Candidate {
  std::string path;  // As the loader spells it, which may be relative.
  SearchRule rule = SearchRule::kPath;
  std::string entry;  // Of a search path, before its tokens are expanded.
};

// An object in a process. Others are referred to by their position in its list.
struct Loaded {
  Candidate found;
  std::string real_path;
  const ObjectFile* file = nullptr;
  std::pair<uint64_t, uint64_t> identity;
  std::optional<uint32_t> loader;  // Whose need brought it in.
  std::vector<std::string> names;  // That it was asked for by.
  std::vector<uint32_t> needs;
  // Where imports name their library: the object that each need led to. None if the load goes on
  // without it.
  std::map<std::string, std::optional<uint32_t>, std::less<>> by_need;
  std::vector<std::string> left_to_system;  // Needs that only the system can meet, if it has them.
  bool global = false;
  bool expanded = false;  // Its needs are loaded.

  const Binary& binary() const { return file->binary(); }
};

// How a file's references were last bound. Each module that links a library loads it again.
struct EarlierBinding {
  std::vector<const ObjectFile*> providers;  // Together they define all but the next.
  std::vector<const Reference*> undefined;
};

struct ProcessGraph {
  Tree* tree = nullptr;
  const Host* host = nullptr;
  std::vector<Loaded> objects;
  std::optional<uint32_t> linker;  // The loader's own file.
  size_t objects_at_start = 0;
  bool starting = false;
  std::vector<std::string> added_folders;  // By os.add_dll_directory.
  AssumedReferences assumed;
  // Shared by a process and its copies.
  std::shared_ptr<std::map<const ObjectFile*, EarlierBinding>> bindings =
      std::make_shared<std::map<const ObjectFile*, EarlierBinding>>();

  const Loaded* program() const {
    const bool has_one = !objects.empty() && objects[0].found.rule == SearchRule::kProgram;
    return has_one ? objects.data() : nullptr;
  }
  // What an import that names this library is bound in. Null if that was not read.
  const Loaded* NeedOf(const Loaded& object, std::string_view library) const {
    const auto found = object.by_need.find(FoldLibraryName(library));
    return found != object.by_need.end() && found->second ? &objects[*found->second] : nullptr;
  }
  const Loaded* LoaderOf(const Loaded& object) const {
    return object.loader ? &objects[*object.loader] : nullptr;
  }
};

// A process at the moment that an open failed.
struct FailedProcess : ProcessGraph {
  std::vector<uint32_t> scope;  // Where symbols were looked for.
};

struct LoadFailure {
  Failure failure;
  std::string message;               // As that loader prints it.
  std::optional<uint32_t> consumer;  // None if the file that was opened is itself the trouble.
  std::shared_ptr<const FailedProcess> process;

  const Loaded* Consumer() const { return consumer ? &process->objects[*consumer] : nullptr; }
  template <class Kind>
  const Kind* As() const {
    return std::get_if<Kind>(&failure);
  }
};

struct OpenMode {
  bool global = false;
  bool lazy = false;
};

}  // namespace symdb
