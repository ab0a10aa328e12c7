#include "core/abi/spelling.h"

#include <algorithm>

#include <utility>
#include "core/base/text.h"

namespace symdb {
namespace {

constexpr size_t kNone = std::string_view::npos;

// Keeps a space only between two words, and puts one after each comma.
std::string EvenSpaces(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  bool space = false;
  for (const char c : text) {
    if (IsSpace(c)) {
      space = true;
      continue;
    }
    if (!out.empty() && (out.back() == ',' || (space && IsWordChar(out.back()) && IsWordChar(c)))) {
      out += ' ';
    }
    out += c;
    space = false;
  }
  return out;
}

// The position of the bracket that pairs with the one at `at`, looking in the direction `step`.
// Inside round brackets `<` and `>` may be operators, so there they are not counted.
size_t Partner(std::string_view text, size_t at, int step) {
  int hard = 0;
  int angles = 0;
  for (; at < text.size(); at += step) {
    const char c = text[at];
    if (c == '(' || c == '[' || c == '{') hard += step;
    if (c == ')' || c == ']' || c == '}') hard -= step;
    if (hard == 0 && c == '<') angles += step;
    if (hard == 0 && c == '>') angles -= step;
    if (hard == 0 && angles == 0) return at;
  }
  return kNone;
}

// GNU's "{lambda(int)#2}" and "{unnamed type#1}" are LLVM's "'lambda0'(int)" and "'unnamed'".
void RewriteClosures(std::string& text) {
  for (const std::string_view word : {"lambda", "unnamed type"}) {
    for (size_t at = text.size(); (at = text.rfind(Cat('{', word), at)) != kNone;) {
      const size_t end = Partner(text, at, +1);
      const size_t mark = text.rfind('#', end);
      if (end == kNone || mark == kNone || mark < at) break;
      const uint64_t number = ParseUnsigned(text.substr(mark + 1, end - mark - 1)).value_or(1);
      const size_t inner = at + 1 + word.size();
      text.replace(at, end + 1 - at,
                   Cat('\'', Words(word)[0], number > 1 ? Cat(number - 2) : "", '\'',
                       text.substr(inner, mark - inner)));
    }
  }
  for (size_t at = 0; (at = text.find("auto:", at)) != kNone; ++at) {
    std::string_view rest = std::string_view(text).substr(at + 5);
    if (const size_t digits = ConsumeWhile(rest, IsDigit).size()) text.erase(at + 4, digits + 1);
  }
}

// "const T&" to "T const&".
void MoveConstRight(std::string& text) {
  for (size_t at = 0; (at = text.find("const ", at)) != kNone; ++at) {
    if (at > 0 && !Contains("(<", {&text[at - 1], 1}) && (at < 2 || text[at - 2] != ',')) continue;
    size_t end = at + 6;
    while (end < text.size() && (IsWordChar(text[end]) || Contains(": <", {&text[end], 1}))) {
      end = std::min(text[end] == '<' ? Partner(text, end, +1) : end, text.size() - 1) + 1;
    }
    text.insert(end, IsWordChar(text[end - 1]) ? " const" : "const");
    text.erase(at, 6);
  }
}

void Rewrite(std::string& text, std::string_view from, std::string_view to) {
  if (Contains(text, from)) text = ReplaceAll(text, from, to);
}

void RewriteStandardNames(std::string& text) {
  if (Contains(text, "char_traits<char>")) {
    for (const std::string_view space : {"std::", "std::__1::"}) {
      const std::string traits = Cat("<char, ", space, "char_traits<char>");
      Rewrite(text, Cat(traits, ", ", space, "allocator<char>>"), "<char>");
      Rewrite(text, traits + '>', "<char>");
    }
  }
  for (size_t at = 0; (at = text.find("std::", at)) != kNone;) {
    std::string_view rest = std::string_view(text).substr(at += 5);
    if (ConsumePrefix(rest, "__cxx11::") || ConsumePrefix(rest, "__1::")) {
      at = text.size() - rest.size();
    }
    const std::string_view word = ConsumeWhile(rest, IsWordChar);
    if (word == "string" || word == "ostream" || word == "istream" || word == "iostream") {
      text.replace(at, word.size() + size_t{rest.starts_with(' ')}, Cat("basic_", word, "<char>"));
    }
  }
}

// A copy in which the symbols of each operator's name are underscores, so that brackets pair.
std::string MaskOperators(std::string_view text) {
  constexpr std::string_view kSymbols[] = {
      "<=>", "->*", "<<=", ">>=", "()", "[]", "->", "<<", ">>", "<=", ">=", "==",   "!=", "&&",
      "||",  "++",  "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "\"\"", "+",  "-",
      "*",   "/",   "%",   "&",   "|",  "^",  "~",  "!",  "=",  "<",  ">",  ","};
  std::string masked(text);
  for (size_t at = 0; (at = text.find("operator", at)) != kNone;) {
    const bool inside_word = at > 0 && IsWordChar(text[at - 1]);
    const std::string_view rest = text.substr(at += 8);
    const auto* symbol =
        std::ranges::find_if(kSymbols, [rest](std::string_view s) { return rest.starts_with(s); });
    if (inside_word || symbol == std::end(kSymbols)) continue;
    // LLVM prints operator< with arguments as "operator<<int>".
    const bool less = *symbol == "<<" && rest.size() > 2 && (IsWordChar(rest[2]) || rest[2] == '>');
    const size_t size = less ? 1 : symbol->size();
    masked.replace(at, size, size, '_');
  }
  return masked;
}

// Reads a declaration from its end, since only there is it plain where the name begins.
class BackwardParser {
 public:
  explicit BackwardParser(std::string_view text)
      : text_(text), masked_(MaskOperators(text)), end_(text.size()) {}

  bool Parse(Signature& out) {
    if (const size_t at = masked_.rfind("(.");
        at != kNone && Ends(")") && Opening() == at && masked_[at + 2] != '.') {
      const std::string_view clone = Take(at);
      out.clone = clone.substr(1, clone.size() - 2);
    }
    if (const size_t qualifiers = QualifiersStart(); qualifiers != kNone) {
      out.qualifiers = Take(qualifiers);
      if (Opening() == kNone) return false;
      const std::string_view list = Take(Opening());
      out.parameters = SplitList(list.substr(1, list.size() - 2));
    }
    // "operator new[]" and conversions, whose names hold a type.
    if (const size_t at = masked_.rfind("operator ", end_); at != kNone && AtTopLevel(at)) {
      out.path.push_back({std::string(Take(at))});
    } else if (!ParseComponent(out)) {
      return false;
    }
    while (Consume("::") ? end_ > 0 : Consume("-in-")) {
      if (!ParseComponent(out)) return false;
    }
    std::ranges::reverse(out.path);
    out.result = Trim(Take(0));
    return out.result.empty() || out.parameters || out.path.size() > 1;
  }

 private:
  bool Ends(std::string_view suffix) const { return Rest().ends_with(suffix); }
  std::string_view Rest() const { return std::string_view(masked_).substr(0, end_); }
  size_t Opening() const { return Partner(Rest(), end_ - 1, -1); }
  std::string_view Take(size_t from) {
    return text_.substr(from, std::exchange(end_, from) - from);
  }
  bool Consume(std::string_view suffix) {
    return Ends(suffix) && !Take(end_ - suffix.size()).empty();
  }
  bool AtTopLevel(size_t at) const {
    const std::string_view before = Rest().substr(0, at);
    return (at == 0 || !IsWordChar(before.back())) && !Contains(Rest().substr(at), ")::") &&
           std::ranges::count(before, '<') == std::ranges::count(before, '>');
  }

  // Where the words after a closing round bracket start, if the text ends in such.
  size_t QualifiersStart() const {
    std::string_view rest = Rest();
    while (ConsumeSuffix(rest, "&") || ConsumeSuffix(rest, "const") || ConsumeSuffix(rest, " ") ||
           ConsumeSuffix(rest, "volatile")) {
    }
    return rest.ends_with(')') ? rest.size() : kNone;
  }

  bool ParseComponent(Signature& out) {
    Component& component = out.path.emplace_back();
    constexpr std::string_view kAnonymous = "(anonymous namespace)";
    if (Consume(kAnonymous)) {
      component.name = kAnonymous;
      return true;
    }
    const size_t stop = end_;
    end_ = std::min(end_, QualifiersStart());
    while ((Ends(")") || Ends(">")) && Opening() != kNone) end_ = Opening();
    component.arguments = text_.substr(end_, stop - end_);
    while (Ends("]") && Opening() != kNone) component.tags.insert(0, Take(Opening()));
    size_t begin = end_;
    while (begin > 0 &&
           (IsWordChar(masked_[begin - 1]) || Contains("~'$", {&masked_[begin - 1], 1}) ||
            static_cast<uint8_t>(masked_[begin - 1]) >= 0x80)) {
      --begin;
    }
    component.name = Take(begin);
    return !component.name.empty();
  }

  const std::string_view text_;
  const std::string masked_;
  size_t end_;
};

// The demanglers put different brackets around the parts of an expression, and GNU keeps a comma
// for an empty pack.
bool SameType(std::string_view a, std::string_view b) {
  const auto bare = [](std::string_view text) {
    std::string out(text);
    std::erase_if(out, [](char c) { return c == '(' || c == ')' || c == ' ' || c == ','; });
    return out;
  };
  return a == b || bare(a) == bare(b);
}

}  // namespace

std::string CanonicalText(std::string_view text) {
  std::string out = EvenSpaces(text);
  for (const std::string_view word : {"class ", "struct ", "enum ", "union "}) {  // Microsoft's.
    for (size_t at = 0; (at = out.find(word, at)) != kNone;)
      at > 0 && IsWordChar(out[at - 1]) ? ++at : (out.erase(at, word.size()), at);
  }
  Rewrite(out, "__int64", "long long");
  Rewrite(out, "(void)", "()");
  Rewrite(out, "decltype(nullptr)const", "std::nullptr_t const");
  Rewrite(out, "decltype(nullptr)", "std::nullptr_t");
  Rewrite(out, "TLS wrapper function for", "thread-local wrapper routine for");
  Rewrite(out, "TLS init function for", "thread-local initialization routine for");
  Rewrite(out, "reference temporary#0 for", "reference temporary for");
  for (size_t at = 0; (at = out.find("_Complex", at)) != kNone; ++at) {
    if ((at == 0 || !IsWordChar(out[at - 1])) && !IsWordChar(out[at + 8]))
      out.erase(at, 1)[at] = 'c';
  }
  for (size_t at = 0; (at = out.find("__vector(", at)) != kNone && out.find(')', at) != kNone;) {
    out[out.find(')', at)] = ']';
    out.replace(at, 9, "vector[");
  }
  if (Contains(out, "[clone.") && out.ends_with(']')) {
    out = ReplaceAll(ReplaceAll(out, "][clone", ""), "[clone", "(");
    out.back() = ')';
  }
  if (Contains(out, "{")) RewriteClosures(out);
  MoveConstRight(out);
  RewriteStandardNames(out);
  return out;
}

std::vector<std::string> SplitList(std::string_view text) {
  std::vector<std::string> items;
  if (text.empty() || text == "void") return items;
  const std::string masked = MaskOperators(text);
  for (size_t begin = 0, at = 0; at <= text.size(); ++at) {
    if (at == text.size() || masked[at] == ',') {
      const std::string_view item = Trim(text.substr(begin, at - begin));
      if (!item.empty()) items.emplace_back(item);
      begin = at + 1;
    } else if (Contains("(<[{", {&masked[at], 1})) {
      at = std::min(Partner(masked, at, +1), text.size() - 1);
    }
  }
  return items;
}

std::optional<Signature> ParseSpelling(std::string_view text) {
  constexpr std::string_view kSpecials[] = {"vtable for",
                                            "VTT for",
                                            "construction vtable for",
                                            "typeinfo for",
                                            "typeinfo name for",
                                            "non-virtual thunk to",
                                            "virtual thunk to",
                                            "covariant return thunk to",
                                            "guard variable for",
                                            "reference temporary for",
                                            "template parameter object for",
                                            "thread-local wrapper routine for",
                                            "thread-local initialization routine for"};
  const std::string canonical = CanonicalText(text);
  std::string_view rest = canonical;
  Signature signature{.cxx = true};
  for (const std::string_view special : kSpecials) {
    if (ConsumePrefix(rest, special)) signature.special = Cat(special, ' ');
  }
  rest = Trim(rest);
  if (rest.empty() || !BackwardParser(rest).Parse(signature)) return std::nullopt;
  return signature;
}

bool Describes(const Signature& typed, const Signature& actual) {
  if (!actual.cxx || typed.special != actual.special || typed.clone != actual.clone) return false;
  const bool bare = !typed.parameters && typed.special.empty();
  auto want = typed.path.begin();
  for (const Component& have : actual.path) {
    if (want == typed.path.end()) return false;
    if (want->name != have.name) {
      if (bare && IsVersionNamespace(have.name)) continue;
      return false;
    }
    if (!want->tags.empty() && want->tags != have.tags) return false;
    if (!(bare && want->arguments.empty()) && !SameType(want->arguments, have.arguments)) {
      return false;
    }
    ++want;
  }
  if (want != typed.path.end()) return false;
  return !typed.parameters || (actual.parameters && typed.qualifiers == actual.qualifiers &&
                               std::ranges::equal(*typed.parameters, *actual.parameters, SameType));
}

}  // namespace symdb
