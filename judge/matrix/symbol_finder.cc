#include "judge/matrix/symbol_finder.h"

#include <algorithm>
#include "absl/container/inlined_vector.h"
#include "core/abi/library_name.h"
#include "core/abi/signature.h"
#include "judge/indexed.h"

namespace symdb::matrix {
namespace {

bool MustBind(const SymbolAttributes& attributes) {
  return attributes.traits.use != Use::kNever && attributes.traits.binding != Binding::kWeak;
}

// Another instance of a template, or a namesake in another scope, may well be another library's.
bool IsFormOfOneFunction(Difference difference) {
  using enum Difference;
  constexpr std::array kForms = {kStringAbi,   kStdlib,     kInlineNamespace, kAbiTag,
                                 kNameVersion, kParameters, kQualifiers,      kReturnType};
  return std::ranges::count(kForms, difference) > 0;
}

}  // namespace

NameNumber SymbolFinder::NumberOf(std::string_view name) {
  const auto [known, first] = by_text_.try_emplace(std::string(name), names_.size());
  if (first) names_.push_back({.text = std::string(name)});
  return known->second;
}

// Each layer has its own id for a name, so with several only the text tells which are the same.
NameNumber SymbolFinder::NumberOfId(db::NameId id) {
  const auto [known, first] = by_id_.try_emplace(id, names_.size());
  if (!first) return known->second;
  db::JointReader& reader = index_.catalog()->reader();
  if (reader.readers().size() == 1) {
    names_.emplace_back();
  } else {
    known->second = NumberOf(Checked(reader.ReadName(id)));
  }
  names_[known->second].is_looked_up = true;
  names_[known->second].id = id;
  return known->second;
}

const std::string& SymbolFinder::TextOf(NameNumber name) {
  Name& known = names_[name];
  if (!known.text) known.text = Checked(index_.catalog()->reader().ReadName(known.id.value_or(0)));
  return *known.text;
}

const SymbolWords& SymbolFinder::WordsOf(NameNumber name) {
  Name& known = names_[name];
  if (!known.words) known.words = SymbolWords::Of(TextOf(name));
  return *known.words;
}

std::optional<db::NameId> SymbolFinder::IdOf(NameNumber name) {
  Name& known = names_[name];
  if (!std::exchange(known.is_looked_up, true))
    known.id = Checked(index_.catalog()->reader().FindName(TextOf(name)));
  return known.id;
}

void SymbolFinder::ReadImports(std::span<BuildView> consumers) {
  std::map<std::tuple<const PackageView*, uint32_t, uint32_t>, TableReader> readers;
  for (BuildView& consumer : consumers) {
    for (Library& library : consumer.libraries) {
      const auto add = [&](NameNumber name, const SymbolAttributes& attributes) {
        library.imports.push_back(
            {name, std::string(attributes.version), consumer.LoadName(attributes.origin)});
      };
      if (library.catalog == nullptr) {
        for (const Symbol& symbol : library.binary.table->symbols(Side::kImport)) {
          if (MustBind(symbol.attributes)) add(NumberOf(symbol.name), symbol.attributes);
        }
        continue;
      }
      const std::tuple band(library.package.get(), library.table.family, library.table.band);
      TableReader& reader =
          readers.try_emplace(band, *library.catalog, *library.package, Side::kImport)
              .first->second;
      for (const db::Entry& entry : Checked(reader.Entries(library.table))) {
        if (MustBind(entry.attributes)) add(NumberOfId(entry.name), entry.attributes);
      }
    }
  }
}

bool SymbolFinder::FileHas(const Binary& binary, const Import& import, Libc libc) {
  const auto [exports, first] = file_exports_.try_emplace(binary.table.get());
  if (first) {
    for (const Symbol& symbol : binary.table->symbols(Side::kExport))
      exports->second.emplace(symbol.name, symbol.attributes);
  }
  absl::InlinedVector<SymbolAttributes, 2> definitions;
  for (auto [one, end] = exports->second.equal_range(TextOf(import.name)); one != end; ++one)
    definitions.push_back(one->second);
  return Satisfies({definitions, binary.versions_defined}, import.version, libc);
}

bool SymbolFinder::Has(const Library& library, const Import& import, Libc libc) {
  if (!library.binary.ordinals.empty() && TextOf(import.name).starts_with('#')) {
    const uint64_t ordinal = ParseUnsigned(TextOf(import.name).substr(1)).value_or(0);
    return std::ranges::any_of(library.binary.ordinals, [ordinal](const OrdinalRange& range) {
      return ordinal - range.first < range.count;
    });
  }
  if (library.catalog == nullptr) return FileHas(library.binary, import, libc);
  const TableRef& table = library.table;
  const auto [entries, first] =
      entries_.try_emplace({library.package.get(), table.family, table.band, import.name});
  if (const std::optional<db::NameId> id = first ? IdOf(import.name) : std::nullopt) {
    status_.Update(library.catalog->reader().ReadEntries(
        {library.package->key, table.family, table.band, Side::kExport}, *id, arena_,
        entries->second));
  }
  absl::InlinedVector<SymbolAttributes, 2> definitions;
  for (const db::Entry& entry : entries->second) {
    if ((entry.tables >> table.bit & 1) != 0) definitions.push_back(entry.attributes);
  }
  return Satisfies({definitions, library.binary.versions_defined}, import.version, libc);
}

const std::vector<SymbolWords>* SymbolFinder::FamiliesOf(const Library& library) {
  constexpr uint32_t kMostExports = 500;
  if (library.binary.export_count > kMostExports) return nullptr;
  const auto [families, first] = families_.try_emplace(library.binary.table_hash);
  if (!first) return &families->second;
  const SymbolTable stored = library.catalog != nullptr
                                 ? Checked(index_.Table(*library.artifact, library.binary))
                                 : SymbolTable();
  std::set<std::tuple<bool, std::string, std::string>> known;
  for (const Symbol& symbol :
       (library.catalog != nullptr ? stored : *library.binary.table).symbols(Side::kExport)) {
    if (symbol.attributes.traits.version_node) continue;
    SymbolWords words = SymbolWords::Of(symbol.name);
    if (!words.is_standard && known.emplace(words.is_scoped, words.outer, words.inner).second)
      families->second.push_back(std::move(words));
  }
  return &families->second;
}

const std::set<std::string>& SymbolFinder::ExportersOf(NameNumber name, Platform platform) {
  const auto [stems, first] = exporters_.try_emplace({name, platform});
  if (!first) return stems->second;
  for (const Match& match :
       Checked(LoadableExports(index_, {.os = platform.os, .arch = platform.arch}, {TextOf(name)})))
    stems->second.emplace(LibraryStem(match.path));
  return stems->second;
}

const std::vector<NameNumber>& SymbolFinder::OtherFormsOf(NameNumber name) {
  std::optional<std::vector<NameNumber>>& forms = names_[name].other_forms;
  if (forms) return *forms;
  forms.emplace();
  const std::string& text = TextOf(name);
  if (Signature::Of(text).path.back().name.starts_with("operator"))
    return *forms;  // Anyone may overload one.
  const Subject subject{.reading = {.text = text, .cleaned = text}, .spec = {{text}}};
  for (const Relative& relative : Checked(index_.Relatives(subject, /*damaged=*/false))) {
    if (std::ranges::all_of(relative.comparison.differences, IsFormOfOneFunction))
      forms->push_back(NumberOf(relative.name));
  }
  return *forms;
}

}  // namespace symdb::matrix
