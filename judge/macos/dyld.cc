// dyld, from its source and its messages. It cannot run here, so nothing that this finds is proved.
//
// A library is asked for by a path. "@loader_path/" stands for the folder of the file that asks,
// and "@executable_path/" for the program's. "@rpath/" stands in turn for each search path of that
// file, of the file that loaded it and so on, and of the program. A loaded library whose install
// name is that path is taken without a search: so torchaudio, which has no search path, loads after
// torch. A file that cannot be used is noted, and the search goes on.
//
// An import that names its library binds only there, or in what that re-exports. A flat one binds
// in any library that is loaded.
#include "judge/macos/dyld.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "core/base/add_once.h"
#include "core/base/path.h"

namespace symdb::macos {
namespace {

std::vector<std::string_view> SearchPathsOf(const Binary& binary) {
  return binary.rpath ? Split(*binary.rpath, ':') : std::vector<std::string_view>();
}

// Nothing if it starts at a program that is not there.
std::optional<std::string> Expand(const ProcessGraph& graph, std::string_view path,
                                  const Loaded* owner) {
  if (ConsumePrefix(path, "@executable_path")) {
    owner = graph.program();
  } else if (!ConsumePrefix(path, "@loader_path")) {
    return std::string(path);
  }
  if (owner == nullptr) return std::nullopt;
  return Cat(DirName(owner->real_path), path);
}

std::vector<Candidate> AlongSearchPaths(const ProcessGraph& graph, const Loaded* requester,
                                        std::string_view name) {
  std::vector<const Loaded*> chain;
  for (const Loaded* one = requester; one != nullptr; one = graph.LoaderOf(*one))
    chain.push_back(one);
  if (graph.program() != nullptr) AddOnce(chain, graph.program());
  std::vector<Candidate> candidates;
  for (const Loaded* owner : chain) {
    for (const std::string_view entry : SearchPathsOf(owner->binary())) {
      if (const std::optional<std::string> folder = Expand(graph, entry, owner))
        candidates.push_back({JoinPath(*folder, name), SearchRule::kRpath, std::string(entry)});
    }
  }
  const Host& host = *graph.host;
  if (!host.imagined_rpath.empty())
    candidates.push_back({JoinPath(host.imagined_rpath, name), SearchRule::kRpath});
  for (const std::string& folder : host.default_folders)
    candidates.push_back({JoinPath(folder, BaseName(name)), SearchRule::kDefault});
  return candidates;
}

// Only a program that was built before macOS 14 falls back on the usual folders.
bool HasFallbacks(const ProcessGraph& graph) {
  constexpr OsRelease kFirstWithout{14, 0};
  return graph.program() != nullptr && graph.host->has_system_files &&
         OsRelease::Parse(graph.program()->binary().sdk_version) < kFirstWithout;
}

// Where Homebrew, MacPorts, XQuartz and other installers put libraries.
bool IsWhereUsersInstall(std::string_view folder) {
  constexpr std::string_view kFolders[] = {"/opt/homebrew", "/opt/local", "/opt/X11",
                                           "/usr/local",    "/Library",   "/Applications"};
  return std::ranges::any_of(kFolders,
                             [folder](std::string_view top) { return IsUnder(folder, top); });
}

bool HasRepeats(const auto& texts) {
  return std::set(texts.begin(), texts.end()).size() < texts.size();
}

// Also if a library that it re-exports was not read.
bool Offers(const ProcessGraph& graph, const Loaded& library, const Symbol& symbol) {
  std::vector<const Loaded*> reached = {&library};
  for (size_t next = 0; next < reached.size(); ++next) {
    if (reached[next]->file->Exports(symbol.name)) return true;
    for (const Filtee& inner : reached[next]->binary().filtees) {
      const Loaded* reexported = graph.NeedOf(*reached[next], inner.library);
      if (reexported == nullptr) return true;
      AddOnce(reached, reexported);
    }
  }
  return false;
}

// The system's libraries cannot be read, and Python has loaded several. So a flat name is taken for
// theirs if it is of the C++ or Objective-C runtime or is named as in Apple's frameworks, like
// CFRelease. If all the file's names are flat, any may be.
bool SystemMayHave(const Loaded& consumer, std::string_view name) {
  static const RE2 kOfSystem(
      R"(__|_Z[nd]|_Z(T[ISV])?N?K?(St|10__cxxabi)|_Unwind_|(?i:objc)_|dispatch_|dyld_|sel_|k?[A-Z]{3,}[a-z])");
  if (re2::StringPiece rest(name.data(), name.size()); RE2::Consume(&rest, kOfSystem)) return true;
  const auto names_library = [](const Reference& one) {
    return !one.symbol.attributes.origin.empty();
  };
  return std::ranges::none_of(consumer.binary().references, names_library);
}

bool IsBound(const ProcessGraph& graph, const Loaded& consumer, const Symbol& symbol) {
  if (symbol.attributes.traits.binding == Binding::kWeak) return true;
  if (!symbol.attributes.origin.empty()) {
    const Loaded* library = graph.NeedOf(consumer, symbol.attributes.origin);
    return library == nullptr || Offers(graph, *library, symbol);
  }
  const size_t hash = TextHash()(symbol.name);
  const auto has_it = [&](const Loaded& one) {
    return one.file->Satisfies(symbol, hash, graph.host->libc);
  };
  return std::ranges::any_of(graph.objects, has_it) || SystemMayHave(consumer, symbol.name);
}

std::string SymbolMessage(const ProcessGraph& graph, const Loaded& consumer, const Symbol& symbol) {
  const std::string name = Cat(symbol.attributes.traits.bare ? "" : "_", symbol.name);
  const Loaded* library = graph.NeedOf(consumer, symbol.attributes.origin);
  if (library == nullptr) return Cat("symbol not found in flat namespace '", name, '\'');
  return Cat("Symbol not found: ", name, " Referenced from: ", consumer.real_path,
             " Expected in: ", library->real_path);
}

class DyldRules : public LoaderRules {
 public:
  StartUp StartUpOf(const Host& /*host*/) const override { return {}; }

  std::optional<uint32_t> FindLoaded(const ProcessGraph& graph,
                                     std::string_view name) const override {
    if (!name.starts_with("@rpath/") && !name.starts_with('/')) return std::nullopt;
    for (uint32_t i = 0; i < graph.objects.size(); ++i) {
      const Loaded& object = graph.objects[i];
      if (object.binary().soname == name || object.real_path == name) return i;
    }
    return std::nullopt;
  }

  void ForEachCandidate(const ProcessGraph& graph, std::optional<uint32_t> requester,
                        const std::string& name, const CandidateVisitor& visit) const override {
    const Loaded* owner = requester ? &graph.objects[*requester] : nullptr;
    std::vector<Candidate> candidates;
    if (std::string_view rest = name; ConsumePrefix(rest, "@rpath/")) {
      candidates = AlongSearchPaths(graph, owner, rest);
    } else if (const std::optional<std::string> path = Expand(graph, name, owner)) {
      candidates = {{*path}};
    }
    if (requester && HasFallbacks(graph)) {
      for (const char* folder : {"/usr/local/lib", "/usr/lib"})
        candidates.push_back({JoinPath(folder, BaseName(name)), SearchRule::kDefault});
    }
    for (const Candidate& candidate : candidates) {
      if (!visit(candidate)) return;
    }
  }

  bool PassesOver(const Refusal& refusal) const override { return refusal.IsForOtherArch(); }

  bool MayBeOnSystem(const Host& host, const NotFound& failure) const override {
    // The shared cache has "@rpath/libc++.1.dylib" and its like, if a search path leads there.
    const std::string_view name = BaseName(failure.library);
    const bool is_cached =
        name.starts_with("libc++") || name.starts_with("libswift") || name == "libz.1.dylib";
    // A Python that was not seen may have such a path, or fall back on /usr/lib.
    if (is_cached && !host.has_system_files && failure.library.starts_with("@rpath/")) return true;
    return std::ranges::any_of(failure.searched, [&](const std::string& folder) {
      if (ComesWithMacos(folder + '/')) return is_cached;
      return !host.has_system_files && IsWhereUsersInstall(folder);
    });
  }

  // dyld is strict only with what was built after it became so.
  std::optional<Refusal> Refuse(const ProcessGraph& graph, const Binary& binary) const override {
    constexpr OsRelease kFirstStrictSdk{15, 0};
    constexpr OsRelease kFirstStrictDyld{15, 4};
    const OsRelease running = graph.host->macos;
    if (OsRelease::Parse(binary.sdk_version) < kFirstStrictSdk ||
        (running.is_known() && running < kFirstStrictDyld))
      return std::nullopt;
    if (HasRepeats(SearchPathsOf(binary))) return Refusal{Refusal::Reason::kRepeatedSearchPath};
    if (HasRepeats(binary.needed)) return Refusal{Refusal::Reason::kRepeatedNeed};
    return std::nullopt;
  }

  void LearnName(Loaded& object, const std::string& name) const override {
    AddOnce(object.names, name);
  }

  std::vector<Need> NeedsOf(const ProcessGraph& /*graph*/, const Binary& binary) const override {
    std::vector<Need> needs;
    for (size_t i = 0; i < binary.needed.size(); ++i) {
      const NeedKind kind = binary.KindOfNeed(i);
      if (!ComesWithMacos(binary.needed[i]) && kind != NeedKind::kDelayed)
        needs.push_back({binary.needed[i], kind == NeedKind::kWeak});
    }
    return needs;
  }

  std::vector<LoadFailure> Bind(const ProcessGraph& graph, const Linkage& linkage) const override {
    std::vector<LoadFailure> failures;
    for (const uint32_t index : linkage.closure) {
      if (index < linkage.first_new) continue;
      const Loaded& object = graph.objects[index];
      std::vector<Symbol> missing;
      for (const Reference& reference : object.binary().references) {
        const Symbol& symbol = reference.symbol;
        if (IsBound(graph, object, symbol)) continue;
        if (!graph.assumed || !graph.assumed({graph, linkage.scope, object, symbol}))
          missing.push_back(symbol);
      }
      if (missing.empty()) continue;
      std::string message = SymbolMessage(graph, object, missing[0]);
      failures.push_back({MissingSymbols{std::move(missing)}, std::move(message), index});
    }
    return failures;
  }

  std::string Message(const NotFound& failure, const Loaded* requester) const override {
    if (requester == nullptr) {
      return Cat("dlopen(", failure.library, "): ",
                 failure.passed_over.empty() ? "no such file"
                                             : "mach-o file, but is an incompatible architecture");
    }
    return Cat("Library not loaded: ", failure.library, " Referenced from: ", requester->real_path);
  }

  std::string Message(const Refused& failure, const Candidate& candidate,
                      const ObjectFile* /*file*/) const override {
    std::string_view reason = "not a mach-o file";
    if (failure.refusal.reason == Refusal::Reason::kRepeatedSearchPath)
      reason = "duplicate LC_RPATH";
    if (failure.refusal.reason == Refusal::Reason::kRepeatedNeed) reason = "duplicate linked dylib";
    return Cat("tried: '", candidate.path, "' (", reason, ')');
  }
};

}  // namespace

bool ComesWithMacos(std::string_view path) {
  return path.starts_with("/usr/lib/") || path.starts_with("/System/");
}

const LoaderRules& Dyld() {
  static const DyldRules kRules;
  return kRules;
}

}  // namespace symdb::macos
