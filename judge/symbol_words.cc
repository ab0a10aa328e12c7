#include "judge/symbol_words.h"

#include "core/abi/library_name.h"
#include "core/abi/signature.h"
#include "core/base/text.h"

namespace symdb {
namespace {

bool IsCapital(char c) { return c >= 'A' && c <= 'Z'; }
bool IsSmallLetter(char c) { return c >= 'a' && c <= 'z'; }

// It ends at an underscore, or where a capital starts the next word.
std::string_view FirstWordOfName(std::string_view name) {
  for (size_t at = 1; at < name.size(); ++at) {
    const bool ends_capitals = at + 1 < name.size() && IsSmallLetter(name[at + 1]);
    if (name[at] == '_' || (IsCapital(name[at]) && (!IsCapital(name[at - 1]) || ends_capitals)))
      return name.substr(0, at);
  }
  return "";
}

}  // namespace

SymbolWords SymbolWords::Of(std::string_view symbol) {
  const Signature signature = Signature::Of(symbol);
  std::string_view first = signature.path[0].name;
  SymbolWords words;
  words.is_scoped = signature.cxx && (signature.path.size() > 1 || !signature.special.empty());
  words.is_standard =
      signature.cxx && (first == "std" || first.starts_with("__") || first.starts_with("operator"));
  if (words.is_standard) return words;
  ConsumeWhile(first, [](char c) { return c == '_'; });
  words.start = Lower(first);
  words.outer = words.is_scoped ? words.start : Lower(FirstWordOfName(first));
  // The last part of a function's name is no namespace.
  if (signature.path.size() > (signature.special.empty() ? 2 : 1))
    words.inner = Lower(signature.path[1].name);
  return words;
}

std::string FirstWordOf(std::string_view library) {
  std::string_view stem = LibraryStem(library);
  ConsumePrefix(stem, "lib");
  return Lower(stem.substr(0, stem.find_first_of("_-+")));
}

NameFit FitOfName(const SymbolWords& symbol, std::string_view library_word) {
  constexpr size_t kShortestStart = 3;
  if (library_word.empty()) return NameFit::kNone;
  if (symbol.inner == library_word && symbol.outer != library_word) return NameFit::kInner;
  if (symbol.outer == library_word) return NameFit::kOuter;
  const bool starts_with_it =
      library_word.size() >= kShortestStart && symbol.start.starts_with(library_word);
  const bool abbreviates_it =
      !symbol.is_scoped && symbol.outer.size() > 1 && library_word.starts_with(symbol.outer);
  return starts_with_it || abbreviates_it ? NameFit::kLoose : NameFit::kNone;
}

bool IsOfFamily(const SymbolWords& symbol, const SymbolWords& known,
                std::string_view library_word) {
  if (symbol.is_standard || known.is_standard || symbol.is_scoped != known.is_scoped ||
      symbol.outer != known.outer)
    return false;
  return FitOfName(known, library_word) != NameFit::kInner || symbol.inner == known.inner;
}

}  // namespace symdb
