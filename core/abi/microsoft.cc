#include "core/abi/microsoft.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/MicrosoftDemangle.h>
#include <llvm/Demangle/Utility.h>

#include <cstdlib>
#include <memory>

#include "core/abi/microsoft_size.h"
#include "core/abi/spelling.h"
#include "core/base/text.h"

namespace symdb {

std::optional<std::string> DemangleMicrosoft(std::string_view name, bool briefly) {
  namespace ms = llvm::ms_demangle;
  // The compiler replaces a longer name by a hash. This also bounds the parser's depth.
  constexpr size_t kLongest = 4096;
  if (name.size() > kLongest || !HasBoundedText(name)) return std::nullopt;
  constexpr int kBrief = ms::OF_NoAccessSpecifier | ms::OF_NoCallingConvention |
                         ms::OF_NoMemberType | ms::OF_NoReturnType | ms::OF_NoTagSpecifier |
                         ms::OF_NoVariableType;
  ms::Demangler demangler;
  const ms::SymbolNode* root = demangler.parse(name);
  if (demangler.Error || root == nullptr || !name.empty()) return std::nullopt;
  llvm::itanium_demangle::OutputBuffer out;
  root->output(out, briefly ? static_cast<ms::OutputFlags>(kBrief) : ms::OF_Default);
  const std::unique_ptr<char, decltype(&std::free)> owned(out.getBuffer(), std::free);
  if (out.empty()) return std::nullopt;
  return std::string(out.getBuffer(), out.getCurrentPosition());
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
