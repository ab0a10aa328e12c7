// How one name differs from another.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/enum_names.h"
#include "core/names/signature.h"

namespace symdb {

enum class Difference : uint8_t {
  // Damage that the question may have suffered on its way.
  kLostUnderscore,
  kExtraUnderscore,
  kTruncated,
  kLetterCase,
  // Changes between builds.
  kSymbolVersion,
  kVariant,
  kStringAbi,
  kStdlib,
  kInlineNamespace,
  kAbiTag,
  kNameVersion,
  kCLinkage,
  kMoved,
  kTemplateArguments,
  kParameters,
  kQualifiers,
  kReturnType,
  kOtherPlatform,
};
constexpr auto Spellings(Difference) {
  return Spelled("lost-underscore", "extra-underscore", "truncated", "letter-case",
                 "symbol-version", "variant", "string-abi", "stdlib", "inline-namespace", "abi-tag",
                 "name-version", "c-linkage", "moved", "template-arguments", "parameters",
                 "qualifiers", "return-type", "other-platform");
}

struct Comparison {
  std::vector<Difference> differences;  // Sorted.
  std::vector<std::string> details;     // In words, of the second name: "adds the parameter bool".
  uint32_t distance = 0;                // For ranking; smaller is nearer.

  bool Has(Difference difference) const;
  bool Only(Difference difference) const { return differences.size() == 1 && Has(difference); }
  void Add(Difference difference, uint32_t cost, std::string detail);
};

// For two names that are not the same, and that have the same base in their RelativeKey.
Comparison Compare(const Signature& from, const Signature& to);

// Whether the parameters are the same if namespaces are not regarded.
bool SameParametersUnqualified(const Signature& a, const Signature& b);

}  // namespace symdb
