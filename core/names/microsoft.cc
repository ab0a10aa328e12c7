// Back references let a short name print as terabytes, and LLVM's Microsoft demangler has no limit
// and no hook for one: it prints templates while it parses. All its text grows through realloc. So
// the link wraps that function, and jumps out of the demangler once it has asked for too much. The
// nodes lie in an arena that outlives the jump.
#include "core/names/microsoft.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/MicrosoftDemangle.h>
#include <llvm/Demangle/Utility.h>

#include <csetjmp>
#include <cstdlib>

#include "core/limits.h"
#include "core/names/spelling.h"
#include "core/text.h"

namespace {

struct Budget {
  std::jmp_buf escape;
  size_t left;
};
thread_local Budget* budget = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the linker's names.
extern "C" void* __real_realloc(void* block, size_t size);
extern "C" void* __wrap_realloc(void* block, size_t size) {
  if (budget != nullptr && size > std::exchange(budget->left, budget->left - size)) {
    std::free(block);
    std::longjmp(budget->escape, 1);
  }
  return __real_realloc(block, size);
}
// NOLINTEND(readability-identifier-naming)

namespace symdb {
namespace {

namespace ms = llvm::ms_demangle;

// Holds nothing that needs a destructor.
[[gnu::noinline]] std::string_view Print(ms::Demangler& demangler, std::string_view name,
                                         ms::OutputFlags flags) {
  const ms::SymbolNode* root = demangler.parse(name);
  if (demangler.Error || root == nullptr || !name.empty()) return {};
  llvm::itanium_demangle::OutputBuffer out;
  root->output(out, flags);
  return {out.getBuffer(), out.getCurrentPosition()};
}

[[gnu::noinline]] std::string_view PrintWithinBudget(ms::Demangler& demangler,
                                                     std::string_view name, ms::OutputFlags flags) {
  thread_local Budget own;
  own.left = limits::kDemangledBytes;
  budget = &own;
  if (setjmp(own.escape) != 0) return {};
  return Print(demangler, name, flags);
}

}  // namespace

std::optional<std::string> DemangleMicrosoft(std::string_view name, bool briefly) {
  // The compiler replaces a longer name by a hash. This also bounds the parser's depth.
  constexpr size_t kLongest = 4096;
  if (name.size() > kLongest) return std::nullopt;
  constexpr int kBrief = ms::OF_NoAccessSpecifier | ms::OF_NoCallingConvention |
                         ms::OF_NoMemberType | ms::OF_NoReturnType | ms::OF_NoTagSpecifier |
                         ms::OF_NoVariableType;
  ms::Demangler demangler;
  const std::string_view printed = PrintWithinBudget(
      demangler, name, briefly ? static_cast<ms::OutputFlags>(kBrief) : ms::OF_Default);
  budget = nullptr;
  if (printed.empty()) return std::nullopt;
  std::string text(printed);
  std::free(const_cast<char*>(printed.data()));
  return text;
}

std::optional<Signature> MicrosoftSignature(std::string_view name) {
  std::optional<std::string> text = DemangleMicrosoft(name, true);
  if (!text) return std::nullopt;
  if (const size_t table = text->find("::`vftable'"); table != std::string::npos) {
    text = Cat("vtable for ", text->substr(text->starts_with("const ") ? 6 : 0,
                                           table - (text->starts_with("const ") ? 6 : 0)));
  }
  // The compiler's own names, such as `scalar deleting dtor', become one word.
  bool quoted = false;
  for (char& c : *text) {
    quoted = c == '`' || (quoted && c != '\'');
    if (quoted && !IsWordChar(c)) c = c == '`' ? '\'' : '_';
  }
  std::optional<Signature> signature = ParseSpelling(*text);
  if (signature) signature->mangling = Signature::Mangling::kMicrosoft;
  return signature;
}

}  // namespace symdb
