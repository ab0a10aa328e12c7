// In a Microsoft name a digit stands for an earlier name or parameter. So `V?$t@X V1@ V1@ @@` is
// t<X, X, X>, and forty levels of that print as terabytes. LLVM's demangler prints templates while
// it parses, and has no limit. This file bounds the text first.
//
// A digit at most doubles the text, which settles most names by counting. For the others it walks
// the grammar and adds up sizes, in mangled bytes, building nothing. A name with a form that it
// does not know stays mangled.
#include "core/abi/microsoft_size.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/limits.h"
#include "core/base/text.h"

namespace symdb {
namespace {

// No code prints as more than 16 times its length.
constexpr uint64_t kMostExpandedBytes = limits::kDemangledBytes / 16;

// Each method consumes one part of the grammar. `repeated_` grows by what back references repeat,
// so the expanded size of a part is the change in Position().
class NameMeasure {
 public:
  explicit NameMeasure(std::string_view name) : rest_(name), length_(name.size()) {}

  bool Fits() {
    Symbol();
    return ok_ && rest_.empty();
  }

 private:
  // What digits can refer to. Each template starts with none.
  struct Memory {
    std::vector<std::pair<std::string_view, uint64_t>> names;
    uint64_t largest_parameter = 0;
  };

  uint64_t Position() const { return length_ - rest_.size() + repeated_; }
  bool Take(std::string_view code) { return ConsumePrefix(rest_, code); }
  bool TakeOneOf(std::string_view codes) {
    return !rest_.empty() && Contains(codes, rest_.substr(0, 1)) && Take(rest_.substr(0, 1));
  }
  bool AtDigit() const { return !rest_.empty() && IsDigit(rest_[0]); }
  void Expect(bool found) {
    if (found) return;
    ok_ = false;
    rest_ = {};
  }
  void Repeat(uint64_t size) {
    repeated_ += size;
    Expect(repeated_ <= kMostExpandedBytes);
  }

  void Number() {
    Take("?");
    if (TakeOneOf("0123456789")) return;
    ConsumeWhile(rest_, [](char c) { return c >= 'A' && c <= 'P'; });
    Expect(Take("@"));
  }

  void Remember(std::string_view text, uint64_t size) {
    const auto same = [text](const auto& name) { return name.first == text; };
    if (text.empty() || std::ranges::none_of(memory_.names, same))
      memory_.names.emplace_back(text, size);
  }

  // LLVM numbers two spellings of one name as one, so a digit may mean any later name too.
  void NameReference() {
    uint64_t largest = 0;
    for (size_t i = rest_[0] - '0'; i < memory_.names.size(); ++i)
      largest = std::max(largest, memory_.names[i].second);
    rest_.remove_prefix(1);
    Repeat(largest);
  }

  void Identifier() {
    const std::string_view text = ConsumeWhile(rest_, [](char c) { return c != '@'; });
    Expect(!text.empty() && Take("@"));
    Remember(text, text.size());
  }

  void Template(bool remembered) {
    const std::string_view start = rest_;
    const uint64_t before = Position();
    Memory outer = std::exchange(memory_, {});
    OwnName();
    while (ok_ && !Take("@")) TemplateArgument();
    memory_ = std::move(outer);
    if (remembered) Remember(start.substr(0, start.size() - rest_.size()), Position() - before);
  }

  void TemplateArgument() {
    if (Take("$S") || Take("$$V") || Take("$$$V") || Take("$$Z")) return;
    if (Take("$0")) return Number();
    if (Take("$$Y")) return TypeName();
    if (Take("$E")) return Symbol();
    if (Take("$1")) {
      const uint64_t before = Position();
      Symbol();
      return Remember("", Position() - before);
    }
    if (!Take("$$B") && Take("$$C")) Qualifiers();
    Type();
  }

  // The innermost name of a symbol or a template, which may be an operator.
  void OwnName() {
    if (AtDigit()) return NameReference();
    if (Take("?$")) return Template(/*remembered=*/false);
    if (!Take("?")) return Identifier();
    if (!Take("__")) Take("_");
    Expect(TakeOneOf("0123456789ABCDEFGHIJLMNOPQRSTUVWXYZ"));
  }

  void ScopeName() {
    if (AtDigit()) return NameReference();
    if (Take("?$")) return Template(/*remembered=*/true);
    Expect(!rest_.starts_with('?'));
    Identifier();
  }

  void Scopes() {
    while (ok_ && !Take("@")) {
      if (Take("?A")) {  // An anonymous namespace.
        Identifier();
      } else if (!rest_.starts_with("?$") && Take("?")) {  // A function's body.
        Number();
        Expect(Take("?"));
        Symbol();
      } else {
        ScopeName();
      }
    }
  }

  void TypeName() {
    ScopeName();
    Scopes();
  }

  void Qualifiers() { Expect(TakeOneOf("ABCD")); }
  void PointerQualifiers() {
    for (const std::string_view code : {"E", "I", "F"}) Take(code);
  }

  void Pointee() {
    if (Take("6")) return Function(/*member=*/false);
    if (Take("8")) {
      TypeName();
      return Function(/*member=*/true);
    }
    PointerQualifiers();
    if (TakeOneOf("QRST")) {
      TypeName();
    } else {
      Qualifiers();
    }
    Type();
  }

  void Type() {
    if (TakeOneOf("TUV") || Take("W4")) return TypeName();
    if (TakeOneOf("APQRS") || Take("$$Q")) return Pointee();
    if (Take("$$A6")) return Function(/*member=*/false);
    if (Take("$$A8@@")) return Function(/*member=*/true);
    if (Take("Y")) {  // An array: the count of its bounds, less one, and then those.
      const int bounds = AtDigit() ? rest_[0] - '0' + 1 : 0;
      Expect(bounds > 0);
      for (int i = 0; i <= bounds; ++i) Number();
      if (Take("$$C")) Qualifiers();
      return Type();
    }
    if (Take("?")) {  // Such as <auto>.
      ScopeName();
      return Expect(Take("@"));
    }
    Expect(Take("$$T") || TakeOneOf("CDEFGHIJKMNOX") || (Take("_") && TakeOneOf("JKNQSUW")));
  }

  void Parameters() {
    if (Take("X")) return;
    while (ok_ && !TakeOneOf("@Z")) {
      if (TakeOneOf("0123456789")) {
        Repeat(memory_.largest_parameter);
        continue;
      }
      const uint64_t before = Position();
      Type();
      memory_.largest_parameter = std::max(memory_.largest_parameter, Position() - before);
    }
  }

  void Function(bool member) {
    if (member) {
      PointerQualifiers();
      TakeOneOf("GH");
      Qualifiers();
    }
    Expect(TakeOneOf("ABCDEFGHIJMNOPQSW"));  // Its calling convention.
    if (!Take("@")) {
      if (Take("?")) Qualifiers();
      Type();
    }
    Parameters();
    Expect(Take("Z") || Take("_E"));
  }

  void Variable() {
    const bool pointer = Contains("APQRS$", rest_.substr(0, 1));
    Type();
    if (pointer) PointerQualifiers();
    Qualifiers();
  }

  // What follows a symbol's name.
  void Encoding() {
    if (TakeOneOf("01234")) return Variable();
    if (Take("9")) return;  // It has C linkage.
    if (TakeOneOf("CDKLSTYZ")) return Function(/*member=*/false);
    if (TakeOneOf("GHOPWX")) {  // Thunks, with their offsets.
      Number();
    } else if (Take("$")) {
      const int offsets = Take("R") ? 4 : 2;
      Expect(TakeOneOf("012345"));
      for (int i = 0; i < offsets; ++i) Number();
    } else {
      Expect(TakeOneOf("ABEFIJMNQRUV"));
    }
    Function(/*member=*/true);
  }

  void Symbol() {
    Expect(Take("?"));
    if (Take("?_7") || Take("?_8")) {  // A virtual table, perhaps for one base.
      Scopes();
      Expect(TakeOneOf("67"));
      Qualifiers();
      if (!Take("@")) TypeName();
      return;
    }
    for (const std::string_view special :
         {"?_9", "?_A", "?_B", "?_C", "?_P", "?_R", "?_S", "?__E", "?__F", "?__J"})
      Expect(!rest_.starts_with(special));
    // A constructor or destructor prints its class twice, and a conversion its type.
    std::string_view own = rest_;
    ConsumePrefix(own, "?$");
    const bool twice = own.starts_with("?0") || own.starts_with("?1") || own.starts_with("?B");
    const uint64_t before = Position();
    OwnName();
    Scopes();
    Encoding();
    if (twice) Repeat(Position() - before);
  }

  std::string_view rest_;
  const uint64_t length_;
  uint64_t repeated_ = 0;
  Memory memory_;
  bool ok_ = true;
};

}  // namespace

bool HasBoundedText(std::string_view name) {
  if (name.starts_with("??_C@") || name.starts_with("??@")) return true;  // A string or a hash.
  uint64_t bound = name.size();
  for (size_t i = 0; i < name.size() && bound <= kMostExpandedBytes; ++i) {
    if (IsDigit(name[i]) || name.substr(i).starts_with("?B")) bound *= 2;
  }
  return bound <= kMostExpandedBytes || NameMeasure(name).Fits();
}

}  // namespace symdb
