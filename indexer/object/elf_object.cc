// Relocatable objects, as members of static archives. These have sections and no segments.
#include "core/base/limits.h"
#include "indexer/object/elf.h"
#include "indexer/object/elf_types.h"

namespace symdb {
namespace {

// The assembler's .symver leaves "name@VERSION" or "name@@VERSION" as the name.
Symbol SplitVersion(std::string_view text, SymbolTraits traits, std::string_view member) {
  const size_t at = text.find('@', 1);
  if (at == std::string_view::npos) return {text, {traits, "", member}};
  std::string_view version = text.substr(at + 1);
  traits.hidden_version = !ConsumePrefix(version, "@");
  return {text.substr(0, at), {traits, version, member}};
}

}  // namespace

StatusOr<bool> ReadElfObject(std::string_view bytes, std::string_view member, SymbolTable& table) {
  ASSIGN_OR_RETURN(const ElfFile file, ToStatus(ElfFile::create(bytes)));
  ASSIGN_OR_RETURN(const auto sections, ToStatus(file.sections()));
  const auto* section = llvm::find_if(
      sections, [](const Elf::Shdr& candidate) { return candidate.sh_type == elf::SHT_SYMTAB; });
  if (section == sections.end()) return true;
  ASSIGN_OR_RETURN(const auto entries, ToStatus(file.symbols(section)));
  ASSIGN_OR_RETURN(const std::string_view strings,
                   ToStatus(file.getStringTableForSymtab(*section, sections)));

  std::vector<std::pair<std::string_view, SymbolTraits>> definitions;
  uint64_t name_bytes = 0;
  for (const Elf::Sym& entry : entries) {
    const std::optional<SymbolTraits> traits = LinkableTraits(entry);
    if (!traits || entry.isUndefined()) continue;
    ASSIGN_OR_RETURN(const std::string_view name, StringAt(strings, entry.st_name));
    if (name == "__gnu_lto_slim") return false;
    if (!name.empty()) definitions.emplace_back(name, *traits);
    name_bytes += name.size();
    if (name_bytes > limits::kAllNameBytes) break;  // Add refuses them below.
  }
  for (const auto& [name, traits] : definitions) {
    RETURN_IF_ERROR(table.Add(Side::kExport, SplitVersion(table.Keep(name), traits, member)));
  }
  return true;
}

}  // namespace symdb
