// A name taken apart, so that two can be compared by structure and not by spelling.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace symdb {

// One step of a qualified name. All text is canonical (see spelling.h).
struct Component {
  std::string name;       // "vector", "~Foo", "operator+".
  std::string tags;       // "[abi:cxx11]".
  std::string arguments;  // "<int>". For the function around a local name, its parameters too.

  bool operator==(const Component&) const = default;
};

struct Signature {
  bool cxx = false;             // Otherwise a C name, which is its only component.
  std::string special;          // Such as "vtable for ".
  std::vector<Component> path;  // Never empty.
  std::optional<std::vector<std::string>> parameters;  // None for data, and for a bare name.
  std::string qualifiers;                              // Such as "const&".
  std::string result;                                  // Only a template's name holds it.
  std::string clone;                                   // Such as ".cold".
  enum class Mangling : uint8_t { kNone, kItanium, kMicrosoft } mangling = Mangling::kNone;

  // Of a raw name. One that does not demangle counts as a C name.
  static Signature Of(std::string_view name);

  // The first `count` components, without tags and arguments.
  std::string Scope(size_t count) const;
};

// Namespaces that libraries put inline to version their ABI: "__cxx11", "lts_20230802", "v10".
// A mangled name does not say that a namespace is inline, so this goes by the form of the word.
bool IsVersionNamespace(std::string_view word);

// "u_strlen_73", "cuMemAlloc_v2" and "__nvJitLinkAddData_12_1" without their numbers.
std::string_view WithoutNameVersion(std::string_view word);

// Where a name is filed among its relatives: hashes of its parts, from the inside out, without ABI
// tags, template arguments, version namespaces and name versions.
struct RelativeKey {
  uint32_t base = 0;
  uint16_t parent = 0;  // The class or namespace just around it.
  uint16_t outer = 0;   // The rest.
  // Of the identifiers anywhere in a mangled name. Among thousands of instances of one template,
  // it picks those that differ in nothing but ABI.
  uint8_t tag = 0;
  uint32_t identifiers = 0;  // The hash of which `tag` is the low byte. An index does not store it.

  static RelativeKey Of(const Signature& signature);  // Without the tag.
};

// All that the index derives from a raw name, in one pass of the demangler.
struct NameFacts {
  std::string demangled;  // Empty if it does not demangle.
  RelativeKey key;
};
NameFacts AnalyzeName(std::string_view name);
// The same key, without the time that printing takes.
RelativeKey RelativeKeyOf(std::string_view name);

}  // namespace symdb
