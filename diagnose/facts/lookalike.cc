#include "diagnose/facts/lookalike.h"

#include <algorithm>

#include "core/abi/signature.h"

namespace symdb {

std::optional<Lookalike> FindLookalike(const ObjectFile& file, std::string_view name) {
  constexpr size_t kMostCompared = 256;
  const Signature wanted = Signature::Of(name);
  const RelativeKey key = RelativeKey::Of(wanted);
  // Demangling is slow, so a candidate must first spell the innermost names.
  std::vector<std::string_view> words;
  for (auto part = wanted.path.rbegin(); part != wanted.path.rend() && words.size() < 2; ++part) {
    const std::string_view word = WithoutNameVersion(part->name);
    if (std::ranges::all_of(word, IsWordChar) && !IsVersionNamespace(part->name) && word != "std" &&
        !word.starts_with("basic_"))
      words.push_back(word);
  }
  std::optional<Lookalike> best;
  size_t compared = 0;
  for (const Symbol& symbol : file.exports()) {
    if (symbol.name == name || !std::ranges::all_of(words, [&](std::string_view word) {
          return Contains(symbol.name, word);
        }))
      continue;
    const RelativeKey other = RelativeKeyOf(symbol.name);
    if (other.base != key.base || other.parent != key.parent ||
        (wanted.cxx && other.outer != key.outer))
      continue;
    if (++compared > kMostCompared) break;
    Comparison comparison = Compare(wanted, Signature::Of(symbol.name));
    if (!best || comparison.distance < best->comparison.distance)
      best = {symbol.name, std::move(comparison)};
  }
  return best;
}

bool LooksLikeOwn(const ObjectFile& file, std::string_view name) {
  const Signature wanted = Signature::Of(name);
  const auto is_strong = [](const Symbol& symbol) {
    return symbol.attributes.traits.binding == Binding::kGlobal;
  };
  if (wanted.path.size() > 1) {
    const std::string& scope =
        wanted.path[wanted.special.empty() ? wanted.path.size() - 2 : wanted.path.size() - 1].name;
    return std::ranges::any_of(file.exports(), [&](const Symbol& symbol) {
      return is_strong(symbol) && Contains(symbol.name, Cat(scope.size(), scope)) &&
             Signature::Of(symbol.name).path[0].name == wanted.path[0].name;
    });
  }
  const std::string& word = wanted.path[0].name;
  const size_t mark = word.find('_', 2);
  if (mark == std::string::npos) return false;
  const std::string start = word.substr(0, mark + 1);
  return std::ranges::any_of(file.exports(), [&](const Symbol& symbol) {
    return is_strong(symbol) && (symbol.name == Cat("PyInit_", word.substr(0, mark)) ||
                                 (Contains(symbol.name, start) &&
                                  Signature::Of(symbol.name).path[0].name.starts_with(start)));
  });
}

}  // namespace symdb
