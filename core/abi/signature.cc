#include "core/abi/signature.h"

#include <absl/container/inlined_vector.h>
#include <xxhash.h>

#include <algorithm>

#include <utility>
#include "core/abi/itanium_tree.h"
#include "core/abi/microsoft.h"
#include "core/abi/spelling.h"
#include "core/base/text.h"

namespace symdb {
namespace {

using itanium::Node;

template <class T>
const T& As(const Node& node) {
  return static_cast<const T&>(node);
}

// Walks from the root of LLVM's tree down the qualified name. Keys need only the components' names,
// so the rest is printed only `with_text`.
class Dissector {
 public:
  explicit Dissector(bool with_text) : with_text_(with_text) {
    out_.cxx = true;
    out_.mangling = Signature::Mangling::kItanium;
  }

  Signature Run(const Node& root) {
    out_.path.reserve(4);
    Entity(root);
    return std::move(out_);
  }

 private:
  std::string Text(const Node& node) const {
    return with_text_ ? CanonicalText(PrintNode(node)) : "";
  }

  void Entity(const Node& node) {
    switch (node.getKind()) {
      case Node::KDotSuffix:
        return As<itanium::DotSuffix>(node).match([&](const Node* prefix, std::string_view suffix) {
          Entity(*prefix);
          out_.clone = suffix;
        });
      case Node::KSpecialName:
        return As<itanium::SpecialName>(node).match([&](std::string_view words, const Node* child) {
          out_.special += words;
          Entity(*child);
        });
      case Node::KCtorVtableSpecialName:
        return As<itanium::CtorVtableSpecialName>(node).match([&](const Node* a, const Node* b) {
          out_.special += "construction vtable for ";
          Path(*a);
          Path(*b);
        });
      case Node::KFunctionEncoding:
        return Function(As<itanium::FunctionEncoding>(node));
      default:
        return Path(node);
    }
  }

  void Function(const itanium::FunctionEncoding& function) {
    Path(*function.getName());
    if (!with_text_) return;
    // A pack expands to any number of parameters, so the list is printed whole and then split.
    out_.parameters = SplitList(Text(itanium::NodeArrayNode(function.getParams())));
    out_.result = function.getReturnType() != nullptr ? Text(*function.getReturnType()) : "";
    std::string qualifiers;
    if ((function.getCVQuals() & itanium::QualConst) != 0) qualifiers += " const";
    if ((function.getCVQuals() & itanium::QualVolatile) != 0) qualifiers += " volatile";
    if (function.getRefQual() == itanium::FrefQualLValue) qualifiers += "&";
    if (function.getRefQual() == itanium::FrefQualRValue) qualifiers += "&&";
    out_.qualifiers = Trim(qualifiers);
  }

  void Path(const Node& node) {
    switch (node.getKind()) {
      case Node::KNameType:
        return Add(As<itanium::NameType>(node).getName());
      case Node::KNestedName:
        Path(*As<itanium::NestedName>(node).Qual);
        return Path(*As<itanium::NestedName>(node).Name);
      case Node::KAbiTagAttr:
        Path(*As<itanium::AbiTagAttr>(node).Base);
        return Append(out_.path.back().tags, "[abi:", As<itanium::AbiTagAttr>(node).Tag, ']');
      case Node::KNameWithTemplateArgs:
        Path(*As<itanium::NameWithTemplateArgs>(node).Name);
        out_.path.back().arguments += Text(*As<itanium::NameWithTemplateArgs>(node).TemplateArgs);
        return;
      case Node::KLocalName:
        Entity(*As<itanium::LocalName>(node).Encoding);
        if (out_.parameters) {
          Append(out_.path.back().arguments, '(', Join(*out_.parameters, ", "), ')',
                 out_.qualifiers);
        }
        out_.parameters.reset();
        out_.qualifiers = out_.result = "";
        return Path(*As<itanium::LocalName>(node).Entity);
      case Node::KSpecialSubstitution:
      case Node::KExpandedSpecialSubstitution:
        return Abbreviation(As<itanium::ExpandedSpecialSubstitution>(node));
      case Node::KCtorDtorName:
        return As<itanium::CtorDtorName>(node).match([&](const Node* owner, bool destructor, int) {
          Add(Cat(destructor ? "~" : "", owner->getBaseName()));
        });
      case Node::KClosureTypeName: {
        const std::string text = CanonicalText(PrintNode(node));
        const size_t open = std::min(text.find_first_of("<("), text.size());
        return out_.path.push_back({text.substr(0, open), "", text.substr(open)});
      }
      default:
        return Add(CanonicalText(PrintNode(node)));
    }
  }

  // "Ss" and its like stand for a class of std, some with its arguments.
  void Abbreviation(const itanium::ExpandedSpecialSubstitution& node) {
    node.match([&](itanium::SpecialSubKind kind) {
      Add("std");
      const itanium::ExpandedSpecialSubstitution expanded(kind);
      Add(static_cast<const Node&>(expanded).getBaseName());
      if (kind >= itanium::SpecialSubKind::string) out_.path.back().arguments = "<char>";
    });
  }

  void Add(std::string_view name) { out_.path.push_back({std::string(name)}); }

  const bool with_text_;
  Signature out_;
};

uint64_t Mix(uint64_t seed, std::string_view text) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

// What of a component goes into a key. Types, lambdas and conversions are spelled in too many ways.
std::string_view KeyWord(std::string_view name) {
  if (name.starts_with("operator ")) return "operator";
  if (name.starts_with("'")) return "'";
  return WithoutNameVersion(name);
}

uint32_t HashOfIdentifiers(std::span<const std::string_view> identifiers) {
  absl::InlinedVector<uint64_t, 32> hashes;
  for (const std::string_view word : identifiers) {
    // The old string ABI abbreviates the first three.
    if (word == "basic_string" || word == "char_traits" || word == "allocator" ||
        IsVersionNamespace(word)) {
      continue;
    }
    hashes.push_back(Mix(0, WithoutNameVersion(word)));
  }
  std::sort(hashes.begin(), hashes.end());
  const size_t count = std::unique(hashes.begin(), hashes.end()) - hashes.begin();
  return static_cast<uint32_t>(XXH3_64bits(hashes.data(), count * sizeof hashes[0]));
}

RelativeKey KeyOfTree(const ItaniumTree& tree) {
  RelativeKey key = RelativeKey::Of(Dissector(false).Run(*tree.root));
  key.identifiers = HashOfIdentifiers(tree.identifiers);
  key.tag = static_cast<uint8_t>(key.identifiers);
  return key;
}

Signature CName(std::string_view name) { return {.path = {{std::string(name)}}}; }

bool IsNumbers(std::string_view text) {
  return !text.empty() && IsDigit(text.front()) &&
         std::ranges::all_of(text, [](char c) { return IsDigit(c) || c == '_'; });
}

}  // namespace

Signature Signature::Of(std::string_view name) {
  if (name.starts_with('?')) return MicrosoftSignature(name).value_or(CName(name));
  const ItaniumTree tree = ParseItanium(name);
  return tree.root != nullptr ? Dissector(true).Run(*tree.root) : CName(name);
}

std::string Signature::Scope(size_t count) const {
  std::string out;
  for (size_t i = 0; i < count; ++i) Append(out, i > 0 ? "::" : "", path[i].name);
  return out;
}

bool IsVersionNamespace(std::string_view word) {
  if (word.empty() || !IsDigit(word.back())) return word == "__u" || word == "__Cr";
  for (const std::string_view prefix : {"__cxx", "__ndk", "__", "lts_", "_V", "_v", "V", "v"}) {
    if (word.starts_with(prefix) && IsNumbers(word.substr(prefix.size()))) return true;
  }
  return word.starts_with("json_abi_") || word.starts_with("dnn4_v");  // nlohmann's, and OpenCV's.
}

std::string_view WithoutNameVersion(std::string_view word) {
  while (!word.empty() && IsDigit(word.back())) {
    const size_t mark = word.rfind('_');
    if (mark == std::string_view::npos || word.find_first_not_of('_') >= mark) break;
    std::string_view number = word.substr(mark + 1);
    ConsumePrefix(number, "v");
    if (!AllDigits(number)) break;
    word = word.substr(0, mark);
  }
  return word;
}

RelativeKey RelativeKey::Of(const Signature& signature) {
  const std::vector<Component>& path = signature.path;
  RelativeKey key{static_cast<uint32_t>(Mix(Mix(0, signature.special), KeyWord(path.back().name)))};
  bool first = true;
  uint64_t outer = 0;
  for (size_t i = path.size() - 1; i-- > 0;) {
    if (IsVersionNamespace(path[i].name)) continue;
    if (std::exchange(first, false)) {
      key.parent = static_cast<uint16_t>(Mix(0, KeyWord(path[i].name)));
    } else {
      outer = Mix(outer, KeyWord(path[i].name));
    }
  }
  key.outer = static_cast<uint16_t>(outer);
  return key;
}

NameFacts AnalyzeName(std::string_view name) {
  if (name.starts_with('?'))
    return {DemangleMicrosoft(name, false).value_or(""), RelativeKey::Of(Signature::Of(name))};
  const ItaniumTree tree = ParseItanium(name);
  if (tree.root == nullptr) return {"", RelativeKey::Of(CName(name))};
  return {PrintNode(*tree.root), KeyOfTree(tree)};
}

RelativeKey RelativeKeyOf(std::string_view name) {
  const ItaniumTree tree = ParseItanium(name);
  return tree.root != nullptr ? KeyOfTree(tree) : RelativeKey::Of(Signature::Of(name));
}

}  // namespace symdb
