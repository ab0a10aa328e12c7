#include "judge/linux/elf_rules.h"

#include "absl/container/flat_hash_set.h"
#include "core/base/add_once.h"

namespace symdb {

std::vector<std::string> ElfPreloads(const Host& host) {
  const std::string list = ReplaceAll(Cat(host.preload, ' ', host.system_preload), ":", " ");
  const std::vector<std::string_view> names = Words(list);
  return {names.begin(), names.end()};
}

std::vector<std::string_view> SearchPathEntries(std::string_view list) {
  constexpr size_t kLongestList = 64 << 10;
  if (list.empty()) return {};
  return Split(list.substr(0, kLongestList), ':');
}

std::string OriginOf(const ProcessGraph& graph, const Loaded& object) {
  if (&object == graph.program()) return std::string(DirName(object.real_path));
  return std::string(DirName(Absolute(*graph.host, object.found.path)));
}

void LibrarySearch::TryFolder(const std::string& folder, SearchRule rule, std::string_view entry) {
  if (done_) return;
  const std::string start = folder.empty() || folder == "/" ? folder : folder + '/';
  for (const std::string& subfolder : graph_.host->subfolders) {
    if (graph_.tree->IsFolder(Absolute(*graph_.host, start + subfolder)))
      Try({Cat(start, subfolder, '/', name_), rule, std::string(entry)});
  }
  Try({start + name_, rule, std::string(entry)});
}

void LibrarySearch::TryDefaultFolders() {
  for (const std::string& folder : graph_.host->default_folders)
    TryFolder(folder, SearchRule::kDefault, folder);
}

std::optional<uint32_t> FindDefinition(const ProcessGraph& graph, std::span<const uint32_t> scope,
                                       const Symbol& reference) {
  const size_t hash = TextHash()(reference.name);
  for (const uint32_t index : scope) {
    if (graph.objects[index].file->Satisfies(reference, hash, graph.host->libc)) return index;
  }
  return std::nullopt;
}

std::vector<const Reference*> MaybeUndefined(const ProcessGraph& graph, const Loaded& object,
                                             std::span<const uint32_t> scope) {
  const auto is_in_scope = [&](const ObjectFile* file) {
    return std::ranges::any_of(scope, [&](uint32_t i) { return graph.objects[i].file == file; });
  };
  const auto [earlier, first] = graph.bindings->try_emplace(object.file);
  EarlierBinding& binding = earlier->second;
  if (!first && std::ranges::all_of(binding.providers, is_in_scope)) return binding.undefined;
  binding = {};
  for (const Reference& reference : object.binary().references) {
    if (const std::optional<uint32_t> provider = FindDefinition(graph, scope, reference.symbol)) {
      AddOnce(binding.providers, graph.objects[*provider].file);
    } else {
      binding.undefined.push_back(&reference);
    }
  }
  return binding.undefined;
}

bool MayStayUnbound(const UnboundReference& reference) {
  const AssumedReferences& assumed = reference.graph.assumed;
  return reference.symbol.attributes.traits.binding == Binding::kWeak ||
         (assumed && assumed(reference));
}

std::vector<Need> ElfNeeds(const Binary& binary) {
  std::vector<Need> needs;
  needs.reserve(binary.needed.size());
  for (const std::string& name : binary.needed) needs.push_back({name});
  return needs;
}

void DropRepeatedNames(std::vector<Symbol>& symbols) {
  absl::flat_hash_set<std::string_view, TextHash> seen;
  std::erase_if(symbols,
                [&seen](const Symbol& symbol) { return !seen.insert(symbol.name).second; });
}

LoadFailure StaticTlsFailure(const ProcessGraph& graph, const Loaded& object, std::string message) {
  const std::string& path = object.found.path;
  const Refusal refusal{.reason = Refusal::Reason::kStaticTls,
                        .amount = object.binary().static_tls_bytes};
  return {Refused{std::string(BaseName(path)), Absolute(*graph.host, path), refusal},
          std::move(message), object.loader};
}

}  // namespace symdb
