// Windows' loader, as Python 3.8 and later call it.
//
// A DLL is asked for by its file name alone, in any case. One of that name that is already loaded
// is taken, from whatever folder. Otherwise the loader looks in the folder of the file that Python
// opened, in python.exe's, in those of os.add_dll_directory and in System32; not on PATH.
//
// Each import names its DLL and binds only there, at once. An export may be a forwarder such as
// "python311.PyList_New", which loads that DLL if somebody imports it. A delay import is not loaded
// until its first call.
#include "judge/windows/loader.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "judge/data/packages.h"
#include "judge/windows/cpp_runtime.h"
#include "judge/windows/system_dlls.h"

namespace symdb::windows {
namespace {

std::string WithExtension(std::string_view name) {
  return Cat(Lower(name), Contains(name, ".") ? "" : ".dll");
}

// If the base Python is not there to read, these are loaded from it all the same.
bool ComesWithPython(const Host& host, std::string_view name) {
  const bool is_its_library =
      host.python_library.empty() ? StarMatch("python3*.dll", name) : name == host.python_library;
  return is_its_library || name == "python3.dll" || name == "vcruntime140.dll" ||
         name == "vcruntime140_1.dll";
}

bool IsTakenOnTrust(const ProcessGraph& graph, std::string_view name) {
  const Loaded* program = graph.program();
  const bool has_python = program != nullptr && program->found.path == graph.host->program;
  return IsAlwaysLoadable(name) || (!has_python && ComesWithPython(*graph.host, name));
}

// Where an import ends up, once its forwarders are followed.
struct Resolution {
  bool is_missing = false;
  std::string unsought;  // A DLL that a forwarder names, and that has yet to be looked for.
};

Resolution Resolve(const ProcessGraph& graph, const Loaded& consumer, const Symbol& import) {
  constexpr int kMostForwarders = 32;
  std::string library = WithExtension(import.attributes.origin);
  std::string_view name = import.name;
  for (int step = 0; step < kMostForwarders; ++step) {
    const auto need = consumer.by_need.find(library);
    if (need == consumer.by_need.end())
      return {.unsought = IsTakenOnTrust(graph, library) ? "" : library};
    // What Windows' own DLLs export depends on its release, and not on any package.
    if (!need->second || ComesWithWindows(library)) return {};
    const ObjectFile& provider = *graph.objects[*need->second].file;
    const std::optional<SymbolAttributes> found = provider.FindExport(name);
    if (!found) return {.is_missing = !provider.Satisfies({name}, graph.host->libc)};
    if (!found->traits.forwarded) return {};
    const size_t dot = found->origin.rfind('.');
    library = WithExtension(found->origin.substr(0, dot));
    name = found->origin.substr(dot + 1);
  }
  return {.is_missing = true};
}

bool IsDelayed(const Symbol& import) { return import.attributes.traits.use == Use::kLazy; }

std::string MessageOfLoad(std::string_view reason) { return Cat("DLL load failed: ", reason); }

class WindowsLoader : public LoaderRules {
 public:
  StartUp StartUpOf(const Host& host) const override { return {.program = host.program}; }

  std::optional<uint32_t> FindLoaded(const ProcessGraph& graph,
                                     std::string_view name) const override {
    for (uint32_t i = 0; i < graph.objects.size(); ++i) {
      if (std::ranges::count(graph.objects[i].names, name) > 0) return i;
    }
    return std::nullopt;
  }

  void ForEachCandidate(const ProcessGraph& graph, std::optional<uint32_t> requester,
                        const std::string& name, const CandidateVisitor& visit) const override {
    if (!requester) {
      visit({name});
      return;
    }
    const Host& host = *graph.host;
    const Loaded* opened = &graph.objects[*requester];
    while (opened->loader) opened = graph.LoaderOf(*opened);
    std::vector<std::pair<std::string, SearchRule>> folders = {
        {std::string(DirName(opened->found.path)), SearchRule::kModuleFolder}};
    if (!host.program.empty())
      folders.emplace_back(DirName(host.program), SearchRule::kProgramFolder);
    // Windows promises no order among these. In practice the last to be added comes first.
    for (const auto* added : {&graph.added_folders, &host.added_folders}) {
      for (auto folder = added->rbegin(); folder != added->rend(); ++folder)
        folders.emplace_back(*folder, SearchRule::kAddedFolder);
    }
    for (const std::string& folder : host.default_folders)
      folders.emplace_back(folder, SearchRule::kDefault);
    for (const auto& [folder, rule] : folders) {
      if (!visit({graph.tree->PathIgnoringCase(folder, name), rule})) return;
    }
  }

  // The search goes on past a 32-bit DLL. Under Wine, one for the other 64-bit processor ends it.
  bool PassesOver(const Refusal& refusal) const override {
    return (refusal.IsForOtherArch() && !refusal.arch) ||
           refusal.reason == Refusal::Reason::kFolder;
  }

  bool MayBeOnSystem(const Host& host, const NotFound& failure) const override {
    if (!host.drive.empty()) return false;
    const std::string& name = failure.library;
    if (std::ranges::count(failure.searched, kUnseenCudaFolder) > 0 &&
        MatchesAny(Packages().cuda.windows_libraries, name))
      return true;
    return ComesWithWindows(name) || IsCppRuntime(name) || IsDriverLibrary(name) ||
           MatchesAny(Packages().installed_in_system32, name);
  }

  std::optional<Refusal> Refuse(const ProcessGraph& /*graph*/,
                                const Binary& /*binary*/) const override {
    return std::nullopt;
  }

  void LearnName(Loaded& object, const std::string& /*name*/) const override {
    AddOnce(object.names, Lower(BaseName(object.found.path)));
  }

  std::vector<Need> NeedsOf(const ProcessGraph& graph, const Binary& binary) const override {
    std::vector<Need> needs;
    for (size_t i = 0; i < binary.needed.size(); ++i) {
      std::string name = WithExtension(binary.needed[i]);
      if (binary.KindOfNeed(i) != NeedKind::kDelayed && !IsTakenOnTrust(graph, name) &&
          std::ranges::count(needs, name, &Need::name) == 0)
        needs.push_back({std::move(name)});
    }
    return needs;
  }

  std::vector<Need> FurtherNeedsOf(const ProcessGraph& graph, const Loaded& object) const override {
    std::vector<Need> needs;
    for (const Reference& reference : object.binary().references) {
      if (IsDelayed(reference.symbol)) continue;
      std::string name = Resolve(graph, object, reference.symbol).unsought;
      if (!name.empty() && std::ranges::count(needs, name, &Need::name) == 0)
        needs.push_back({std::move(name)});
    }
    return needs;
  }

  std::vector<LoadFailure> Bind(const ProcessGraph& graph, const Linkage& linkage) const override {
    std::vector<LoadFailure> failures;
    // A DLL is bound, and later started, after those that it needs.
    const std::vector<uint32_t> order(linkage.closure.rbegin(), linkage.closure.rend());
    for (const uint32_t index : order) {
      if (index < linkage.first_new) continue;
      std::vector<Symbol> missing = MissingImports(graph, graph.objects[index], linkage.scope);
      if (missing.empty()) continue;
      failures.push_back({MissingSymbols{std::move(missing)},
                          MessageOfLoad("The specified procedure could not be found."), index});
    }
    for (const uint32_t index : order) {
      if (index < linkage.first_new || !failures.empty()) continue;
      if (std::optional<FailedStart> crash = CheckCppRuntime(graph, graph.objects[index])) {
        failures.push_back(
            {*std::move(crash),
             MessageOfLoad("A dynamic link library (DLL) initialization routine failed."), index});
      }
    }
    return failures;
  }

  std::string Message(const NotFound& failure, const Loaded* /*requester*/) const override {
    const auto is_for_other_arch = [](const Refused& one) { return one.refusal.IsForOtherArch(); };
    return MessageOfLoad(std::ranges::any_of(failure.passed_over, is_for_other_arch)
                             ? kNotValid
                             : "The specified module could not be found.");
  }

  std::string Message(const Refused& /*failure*/, const Candidate& /*candidate*/,
                      const ObjectFile* /*file*/) const override {
    return MessageOfLoad(kNotValid);
  }

 private:
  static constexpr std::string_view kNotValid = "%1 is not a valid Win32 application.";

  static std::vector<Symbol> MissingImports(const ProcessGraph& graph, const Loaded& object,
                                            std::span<const uint32_t> scope) {
    std::vector<Symbol> missing;
    for (const Reference& reference : object.binary().references) {
      const Symbol& symbol = reference.symbol;
      if (IsDelayed(symbol) || !Resolve(graph, object, symbol).is_missing) continue;
      if (!graph.assumed || !graph.assumed({graph, scope, object, symbol}))
        missing.push_back(symbol);
    }
    return missing;
  }
};

}  // namespace

const LoaderRules& Loader() {
  static const WindowsLoader kLoader;
  return kLoader;
}

}  // namespace symdb::windows
