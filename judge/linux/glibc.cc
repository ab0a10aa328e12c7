// The rules of glibc's ld.so.
//
// A name is looked for in the RPATH of the object that asks and of those that loaded it (unless it
// has a RUNPATH), in LD_LIBRARY_PATH, in its own RUNPATH, in ld.so.cache and in the default
// folders. Binding has two stages: each needed version must be defined by the library that it
// names, and then each reference must be satisfied by some object in scope.
#include <algorithm>

#include "core/base/path.h"
#include "judge/linux/elf_rules.h"

namespace symdb {
namespace {

// Empty if it needs the origin of an object that is not known.
std::optional<std::string> ExpandTokens(const ProcessGraph& graph, std::string_view text,
                                        const Loaded* owner) {
  const Host& host = *graph.host;
  const auto take = [&text](std::string_view token) {
    if (ConsumePrefix(text, Cat('{', token, '}'))) return true;
    return (text.size() <= token.size() || !IsWordChar(text[token.size()])) &&
           ConsumePrefix(text, token);
  };
  std::string out;
  for (size_t at = 0; (at = text.find('$')) != std::string_view::npos;) {
    out += text.substr(0, at);
    text.remove_prefix(at + 1);
    if (take("ORIGIN")) {
      if (owner == nullptr) return std::nullopt;
      out += OriginOf(graph, *owner);
    } else if (take("PLATFORM")) {
      out += Name(host.platform.arch);
    } else if (take("LIB")) {
      const std::string folder = host.default_folders.empty() ? "/lib" : host.default_folders[0];
      out += folder.substr(folder.rfind("/lib") + 1);
    } else {
      out += '$';
    }
  }
  return out.append(text);
}

// Depth first from the far end of the closure, so that a library comes after its needs, and the one
// that was opened comes last.
std::vector<uint32_t> RelocationOrder(const ProcessGraph& graph,
                                      std::span<const uint32_t> closure) {
  std::vector<uint32_t> order;
  std::vector<bool> visited(graph.objects.size());
  const std::function<void(uint32_t)> visit = [&](uint32_t index) {
    if (visited[index] || index == closure[0]) return;
    visited[index] = true;
    std::ranges::for_each(graph.objects[index].needs, visit);
    order.push_back(index);
  };
  std::for_each(closure.rbegin(), closure.rend(), visit);
  order.push_back(closure[0]);
  return order;
}

class Glibc : public LoaderRules {
 public:
  StartUp StartUpOf(const Host& host) const override {
    return {.linker = host.linker, .preloads = ElfPreloads(host), .lazy = true};
  }

  std::optional<uint32_t> FindLoaded(const ProcessGraph& graph,
                                     std::string_view name) const override {
    for (uint32_t i = 0; i < graph.objects.size(); ++i) {
      const Loaded& object = graph.objects[i];
      if (std::ranges::count(object.names, name) > 0 || object.binary().soname == name ||
          (object.found.path == name && &object != graph.program()))
        return i;
    }
    return std::nullopt;
  }

  void ForEachCandidate(const ProcessGraph& graph, std::optional<uint32_t> requester,
                        const std::string& name, const CandidateVisitor& visit) const override {
    const Host& host = *graph.host;
    const Loaded* asking = requester ? &graph.objects[*requester] : graph.program();
    LibrarySearch search(graph, name, visit);
    if (Contains(name, "/")) return search.Try({ExpandTokens(graph, name, asking).value_or(name)});

    const auto try_list = [&](std::string_view list, SearchRule rule, const Loaded* owner) {
      for (const std::string_view entry : SearchPathEntries(list)) {
        if (search.done()) return;
        std::optional<std::string> folder = ExpandTokens(graph, entry, owner);
        while (folder && folder->size() > 1 && folder->ends_with('/')) folder->pop_back();
        if (folder) search.TryFolder(*folder, rule, entry);
      }
    };
    const auto try_rpath = [&](const Loaded* object) {
      const Binary& binary = object->binary();
      if (binary.rpath && !binary.runpath) try_list(*binary.rpath, SearchRule::kRpath, object);
    };
    if (asking != nullptr && !asking->binary().runpath) {
      for (const Loaded* object = asking; object != nullptr && object != graph.program();
           object = graph.LoaderOf(*object))
        try_rpath(object);
      if (graph.program() != nullptr) {
        try_rpath(graph.program());
      } else if (!host.imagined_rpath.empty()) {
        try_list(host.imagined_rpath, SearchRule::kRpath, nullptr);
      }
    }
    try_list(ReplaceAll(host.library_path, ";", ":"), SearchRule::kLibraryPath, graph.program());
    if (asking != nullptr && asking->binary().runpath)
      try_list(*asking->binary().runpath, SearchRule::kRunpath, asking);

    const bool defaults = asking == nullptr || !asking->binary().Has(BinaryFlag::kNoDefaultPaths);
    if (const auto cached = host.cache.find(name); cached != host.cache.end()) {
      const auto holds = [&](const std::string& folder) { return IsUnder(cached->second, folder); };
      if (defaults || std::ranges::none_of(host.default_folders, holds))
        search.Try({cached->second, SearchRule::kCache});
    }
    if (defaults) search.TryDefaultFolders();
  }

  bool PassesOver(const Refusal& refusal) const override { return refusal.IsForOtherArch(); }

  std::optional<Refusal> Refuse(const ProcessGraph& graph, const Binary& binary) const override {
    const uint64_t minor = graph.host->glibc_minor;
    if (binary.kind == BinaryKind::kExecutable &&
        (binary.Has(BinaryFlag::kPositionIndependent) ? minor >= 30 : binary.soname.empty()))
      return Refusal{Refusal::Reason::kProgram};
    if (graph.starting) return std::nullopt;
    if (binary.Has(BinaryFlag::kNoOpen)) return Refusal{Refusal::Reason::kNoOpen};
    const auto runs_on_stack = [](const Binary& one) {
      return one.Has(BinaryFlag::kExecutableStack);
    };
    if (minor >= 41 && runs_on_stack(binary) && !graph.host->has_executable_stack &&
        std::ranges::none_of(graph.objects, runs_on_stack, &Loaded::binary))
      return Refusal{Refusal::Reason::kExecutableStack};
    return std::nullopt;
  }

  void LearnName(Loaded& object, const std::string& name) const override {
    object.names.push_back(name);
  }
  std::vector<Need> NeedsOf(const ProcessGraph& /*graph*/, const Binary& binary) const override {
    std::vector<Need> needs = ElfNeeds(binary);
    for (const Filtee& filtee : binary.filtees) needs.push_back({filtee.library, filtee.optional});
    return needs;
  }

  std::vector<LoadFailure> Bind(const ProcessGraph& graph, const Linkage& linkage) const override {
    std::vector<LoadFailure> failures;
    for (const uint32_t index : linkage.closure) {
      if (index >= linkage.first_new) CheckVersions(graph, index, failures);
    }
    uint64_t tls_taken = 0;
    for (size_t i = graph.objects_at_start; i < linkage.first_new; ++i)
      tls_taken += graph.objects[i].binary().static_tls_bytes;
    for (const uint32_t index : RelocationOrder(graph, linkage.closure)) {
      if (index < linkage.first_new || index == graph.linker) continue;
      TakeStaticTls(graph, graph.objects[index], tls_taken, failures);
      Relocate(graph, index, linkage, failures);
    }
    return failures;
  }

  std::string Message(const NotFound& failure, const Loaded* /*requester*/) const override {
    const bool wrong_class = std::ranges::any_of(failure.passed_over, [](const Refused& one) {
      return one.refusal.reason == Refusal::Reason::kThirtyTwoBit;
    });
    if (wrong_class) return failure.library + ": wrong ELF class: ELFCLASS32";
    return failure.library + ": cannot open shared object file: No such file or directory";
  }

  std::string Message(const Refused& failure, const Candidate& candidate,
                      const ObjectFile* file) const override {
    if (file == nullptr) return candidate.path + ": cannot read file data";
    if (file->state() == ObjectFile::State::kTooShort) return candidate.path + ": file too short";
    if (file->state() == ObjectFile::State::kNotElf) return candidate.path + ": invalid ELF header";
    const std::string& name = failure.library;
    switch (failure.refusal.reason) {
      case Refusal::Reason::kNoDynamicSection:
        return name + ": object file has no dynamic section";
      case Refusal::Reason::kProgram:
        return file->binary().Has(BinaryFlag::kPositionIndependent)
                   ? name + ": cannot dynamically load position-independent executable"
                   : name + ": cannot dynamically load executable";
      case Refusal::Reason::kNoOpen:
        return name + ": shared object cannot be dlopen()ed";
      case Refusal::Reason::kExecutableStack:
        return name +
               ": cannot enable executable stack as shared object requires: Invalid argument";
      default:
        return name + ": invalid ELF header";
    }
  }

 private:
  void CheckVersions(const ProcessGraph& graph, uint32_t consumer,
                     std::vector<LoadFailure>& failures) const {
    const Loaded& object = graph.objects[consumer];
    for (const VersionNeed& need : object.binary().versions_needed) {
      const std::optional<uint32_t> named = FindLoaded(graph, need.library);
      if (!named || need.weak) continue;
      const Loaded& provider = graph.objects[*named];
      if (SatisfiesVersionNeed(provider.binary().versions_defined, need.version, Libc::kGlibc))
        continue;
      MissingVersion missing{need.library, Absolute(*graph.host, provider.found.path),
                             need.version};
      for (const Symbol& symbol : object.binary().table->symbols(Side::kImport)) {
        if (symbol.attributes.version == need.version && symbol.attributes.origin == need.library)
          missing.symbols.push_back(symbol);
      }
      failures.push_back({std::move(missing),
                          Cat(provider.found.path, ": version `", need.version,
                              "' not found (required by ", object.found.path, ')'),
                          consumer});
    }
  }

  static void TakeStaticTls(const ProcessGraph& graph, const Loaded& object, uint64_t& taken,
                            std::vector<LoadFailure>& failures) {
    // glibc sets 1,664 bytes aside, and alignment may leave a little more. Libraries that merely
    // prefer static TLS also draw on it, so the real limit can come sooner.
    constexpr uint64_t kSurplus = 1792;
    const uint64_t bytes = object.binary().static_tls_bytes;
    if (graph.starting || graph.host->tuned_tls) return;
    if (bytes <= kSurplus - taken) {
      taken += bytes;
    } else {
      failures.push_back(StaticTlsFailure(
          graph, object, object.found.path + ": cannot allocate memory in static TLS block"));
    }
  }

  // Before 2.41, an assertion in ld.so fails if the library that a version names has none at all.
  bool FailsAssertion(const ProcessGraph& graph, const Symbol& symbol, uint32_t provider) const {
    return graph.host->glibc_minor < 41 && !symbol.attributes.version.empty() &&
           !graph.objects[provider].binary().Has(BinaryFlag::kVersionTables) &&
           FindLoaded(graph, symbol.attributes.origin) == provider;
  }

  // Those that may fail. The rest are defined in the scope.
  std::vector<const Reference*> DoubtfulReferences(const ProcessGraph& graph, const Loaded& object,
                                                   std::span<const uint32_t> scope) const {
    const auto may_fail_assertion = [&](const VersionNeed& need) {
      const std::optional<uint32_t> named = FindLoaded(graph, need.library);
      return named && !graph.objects[*named].binary().Has(BinaryFlag::kVersionTables) &&
             graph.objects[*named].file->export_count() > 0;
    };
    if (std::ranges::none_of(object.binary().versions_needed, may_fail_assertion))
      return MaybeUndefined(graph, object, scope);
    std::vector<const Reference*> all;
    for (const Reference& reference : object.binary().references) all.push_back(&reference);
    return all;
  }

  void Relocate(const ProcessGraph& graph, uint32_t consumer, const Linkage& linkage,
                std::vector<LoadFailure>& failures) const {
    const Loaded& object = graph.objects[consumer];
    const bool lazy = linkage.lazy && !object.binary().Has(BinaryFlag::kBindNow);
    std::vector<Symbol> missing;
    std::string message;
    const std::vector<const Reference*> doubtful = DoubtfulReferences(graph, object, linkage.scope);
    for (const bool calls : {false, true}) {  // Data is bound before calls.
      for (const Reference* reference : doubtful) {
        const auto& [symbol, slot] = *reference;
        if ((slot == Reference::Kind::kCallSlot) != calls ||
            (lazy && symbol.attributes.traits.use == Use::kLazy))
          continue;
        const std::optional<uint32_t> provider = FindDefinition(graph, linkage.scope, symbol);
        if (provider ? !FailsAssertion(graph, symbol, *provider)
                     : MayStayUnbound({graph, linkage.scope, object, symbol}))
          continue;
        if (missing.empty()) message = SymbolMessage(object, symbol, provider.has_value());
        missing.push_back(symbol);
      }
    }
    DropRepeatedNames(missing);
    // What lacks a whole version is already on the list.
    std::erase_if(missing, [&](const Symbol& symbol) {
      return std::ranges::any_of(failures, [&](const LoadFailure& earlier) {
        const auto* version = earlier.As<MissingVersion>();
        return version != nullptr && earlier.consumer == consumer &&
               version->version == symbol.attributes.version;
      });
    });
    if (!missing.empty())
      failures.push_back({MissingSymbols{std::move(missing)}, std::move(message), consumer});
  }

  static std::string SymbolMessage(const Loaded& object, const Symbol& symbol, bool assertion) {
    if (assertion) return "Inconsistency detected by ld.so: check_match: Assertion failed";
    const std::string_view version = symbol.attributes.version;
    return Cat(object.found.path, ": undefined symbol: ", symbol.name,
               version.empty() ? "" : ", version ", version);
  }
};

}  // namespace

const LoaderRules& GlibcRules() {
  static const Glibc kRules;
  return kRules;
}

}  // namespace symdb
