#include "judge/matrix/exports.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "core/base/path.h"

namespace symdb::matrix {

void Exports::Add(Binary binary) {
  const auto position = static_cast<uint32_t>(binaries_.size());
  names_.reserve(binary.table->symbols(Side::kExport).size());
  for (const auto& [name, attributes] : binary.table->symbols(Side::kExport)) {
    if (attributes.traits.version_node) continue;
    Name& facts = names_[name];
    auto* version = std::ranges::find(facts.versions, attributes.version, &Version::text);
    if (version == facts.versions.end()) {
      version = &facts.versions.emplace_back(Version{attributes.version});
      ++size_;
    }
    version->holders.push_back(position);
    facts.is_default |= !attributes.traits.hidden_version;
    facts.is_strong |= attributes.traits.binding == Binding::kGlobal || !name.starts_with("_Z");
  }
  by_soname_.emplace(binary.soname, position);
  by_file_name_.emplace(FoldLibraryName(BaseName(binary.path)), position);
  binaries_.push_back(std::move(binary));
}

const Exports::Name* Exports::Find(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? nullptr : &found->second;
}

bool Exports::Has(const Export& symbol) const {
  const Name* facts = Find(symbol.name);
  return facts != nullptr &&
         std::ranges::count(facts->versions, symbol.version, &Version::text) > 0;
}

bool Exports::Serves(const Export& symbol) const {
  const Name* facts = Find(symbol.name);
  if (facts == nullptr) return false;
  return (symbol.version.empty() && facts->is_default) ||
         std::ranges::count(facts->versions, symbol.version, &Version::text) > 0;
}

bool Exports::IsStrong(std::string_view name) const {
  const Name* facts = Find(name);
  return facts != nullptr && facts->is_strong;
}

std::vector<bool> Exports::ScopeOf(const Binary& library) const {
  std::vector<bool> is_in_scope(binaries_.size());
  std::vector<size_t> pending = {static_cast<size_t>(&library - binaries_.data())};
  const auto add = [&pending](const auto& range) {
    for (auto one = range.first; one != range.second; ++one) pending.push_back(one->second);
  };
  while (!pending.empty()) {
    const size_t next = pending.back();
    pending.pop_back();
    if (is_in_scope[next]) continue;
    is_in_scope[next] = true;
    for (const std::string& name : binaries_[next].needed) {
      add(by_soname_.equal_range(name));
      add(by_file_name_.equal_range(std::string(FoldLibraryName(BaseName(name)))));
    }
  }
  return is_in_scope;
}

std::vector<Export> Exports::LostBy(const Binary& was, const Binary& now) const {
  const std::vector<bool> is_in_scope = ScopeOf(now);
  const auto is_there = [&](const Export& symbol) {
    const Name* facts = Find(symbol.name);
    if (facts == nullptr) return false;
    const bool takes_any = symbol.version.empty() && facts->is_default;
    return std::ranges::any_of(facts->versions, [&](const Version& one) {
      return (takes_any || one.text == symbol.version) &&
             std::ranges::any_of(one.holders, [&](uint32_t holder) { return is_in_scope[holder]; });
    });
  };
  std::vector<Export> lost;
  for (const auto& [name, attributes] : was.table->symbols(Side::kExport)) {
    const Export symbol{name, attributes.version};
    if (!attributes.traits.version_node && !is_there(symbol)) lost.push_back(symbol);
  }
  return lost;
}

}  // namespace symdb::matrix
