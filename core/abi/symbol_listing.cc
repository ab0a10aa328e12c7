#include "core/abi/symbol_listing.h"

#include <algorithm>

#include "core/base/pasted_text.h"
#include "core/base/text.h"

namespace symdb {
namespace {

std::string_view TakeWord(std::string_view& text) {
  ConsumeWhile(text, IsSpace);
  return ConsumeWhile(text, [](char c) { return !IsSpace(c); });
}

// From the visibility on: "DEFAULT [VARIANT_PCS] UND name@VERSION (2)".
std::string_view FromReadelf(std::string_view rest) {
  TakeWord(rest);
  if (Trim(rest).starts_with('[')) rest.remove_prefix(rest.find(']') + 1);
  TakeWord(rest);
  if (const size_t number = rest.rfind(" (");
      Contains(rest, "@") && number != std::string_view::npos && number > rest.find('@'))
    rest = rest.substr(0, number);
  return Trim(rest);
}

// From the size on. A version stands in parentheses, or after exactly two spaces.
std::string FromObjdump(std::string_view rest) {
  TakeWord(rest);
  const bool versioned =
      rest.starts_with(" (") || (rest.starts_with("  ") && !rest.starts_with("   "));
  std::string_view version = versioned ? TakeWord(rest) : "";
  if (ConsumePrefix(version, "(")) ConsumeSuffix(version, ")");
  for (const std::string_view flag : {".hidden ", ".protected ", ".internal ", "0x"}) {
    if (Trim(rest).starts_with(flag)) TakeWord(rest);
  }
  return version.empty() || version == "Base" ? std::string(Trim(rest))
                                              : Cat(Trim(rest), '@', version);
}

// From after "undefined symbol: ", as in "name, version V\t(./lib.so)".
std::string FromLoader(std::string_view rest) {
  for (const std::string_view file : {"\t(", " (/", " (."}) rest = rest.substr(0, rest.find(file));
  return ReplaceAll(Trim(rest), ", version ", "@");
}

// ldd -r lists the libraries before the symbols.
bool IsLibraryOfLdd(std::string_view line) {
  return Contains(line, " => ") ||
         (Contains(line, ".so") && Contains(line, " (0x") && line.ends_with(')'));
}

std::string SymbolOfLine(std::string_view line) {
  constexpr std::string_view kUndefined = "undefined symbol: ";
  if (line.starts_with('#') || IsLibraryOfLdd(line)) return "";
  if (const size_t at = line.find(kUndefined); at != std::string_view::npos)
    return FromLoader(line.substr(at + kUndefined.size()));
  // A demangled lambda has a "#" too, but after no space.
  line = Trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
  const std::vector<std::string_view> words = Words(line);
  if (words.empty() || line.ends_with(':') || words[0] == "Num:" ||
      Contains(line, "file format ") || line.ends_with(": no symbols")) {
    return "";
  }
  const auto from = [&](size_t i) { return line.substr(words[i].data() - line.data()); };
  const auto is_type = [&](size_t i) {
    return i < words.size() && words[i].size() == 1 && (IsLetter(words[i][0]) || words[i] == "?");
  };
  const auto is_address = [&](size_t i) {
    return i < words.size() && words[i].size() == 16 && FromHex(words[i]);
  };
  if (words[0].ends_with(':') && is_address(1) && words.size() >= 7)
    return std::string(FromReadelf(from(5)));
  if (is_address(0) && Contains(line, "\t")) return FromObjdump(line.substr(line.find('\t')));
  if (words[0].ends_with(':') && is_type(2)) return std::string(words[1]);     // nm -AP
  size_t at = words[0].ends_with(':') || Contains(words[0], ":0000") ? 1 : 0;  // nm -A
  while (is_address(at)) ++at;
  if (is_type(at) && words.size() > at + 1) return std::string(from(at + 1));
  const bool portable =
      is_type(1) && words[0].find_first_of(":(<") == std::string_view::npos;  // nm -P
  return std::string(portable ? words[0] : line);
}

}  // namespace

std::vector<std::string> SymbolsInListing(std::string_view listing) {
  const std::string text = CleanPastedText(listing);
  std::vector<std::string> symbols;
  for (const std::string_view line : Split(text, '\n')) {
    std::string symbol =
        std::ranges::all_of(line, IsWordChar) ? std::string(line) : SymbolOfLine(Trim(line));
    if (!symbol.empty()) symbols.push_back(std::move(symbol));
  }
  return symbols;
}

}  // namespace symdb
