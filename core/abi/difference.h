// How one name differs from another.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/abi/signature.h"
#include "core/base/enum_names.h"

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

// One way in which the second of two names differs from the first.
struct Change {
  // For the differences that have several.
  enum class Form : uint8_t {
    kUsual,
    kAdded,     // A parameter, C++ linkage, libc++, the C++11 string or Microsoft's mangling.
    kDropped,   // A parameter, a qualifier, template arguments, or Mach-O's underscore.
    kRenamed,   // A conversion to another type.
    kToData,    // A function that is data now.
    kCounted,   // Only the number of parameters is known.
    kUnstated,  // Nothing more is known.
  };
  Difference difference;
  Form form = Form::kUsual;
  std::string now;
  std::string was;
  std::string owner;    // The name that has the template arguments.
  uint64_t number = 0;  // A parameter's, from 1, or their count.

  bool operator==(const Change&) const = default;
};

struct Comparison {
  std::vector<Difference> differences;  // Sorted.
  std::vector<Change> changes;
  uint32_t distance = 0;  // For ranking; smaller is nearer.

  bool Has(Difference difference) const;
  bool Only(Difference difference) const { return differences.size() == 1 && Has(difference); }
  void Add(uint32_t cost, Change change);
};

// For two names that are not the same, and that have the same base in their RelativeKey.
Comparison Compare(const Signature& from, const Signature& to);

// Whether the parameters are the same if namespaces are not regarded.
bool SameParametersUnqualified(const Signature& a, const Signature& b);

}  // namespace symdb
