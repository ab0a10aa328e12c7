#include "core/abi/itanium_tree.h"

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <utility>

#include <vector>
#include "core/base/limits.h"

namespace symdb {
namespace {

using itanium::Node;

// Stands in memory just before each node.
struct alignas(16) Cost {
  uint64_t length = 8;  // Punctuation that a node may add.
  uint32_t height = 1;
  uint32_t pack_size = 1;  // Of the longest parameter pack below.
};

class CountingAllocator {
 public:
  // The three lower-case names are the ones that LLVM calls.
  // NOLINTBEGIN(readability-identifier-naming)
  void reset() {
    memory_.release();
    worst_ = Cost();
    words.clear();
    old_string = false;
    forward_references_ = 0;
  }

  void* allocateNodeArray(size_t count) { return memory_.allocate(count * sizeof(void*) + 1); }

  template <class T, class... Args>
  T* makeNode(Args&&... args) {
    Cost cost;
    (Include(cost, args), ...);
    if constexpr (std::is_same_v<T, itanium::ParameterPack>) {
      cost.pack_size = std::max<uint32_t>(cost.pack_size, (args.size(), ...));
    } else if constexpr (std::is_same_v<T, itanium::ParameterPackExpansion> ||
                         std::is_same_v<T, itanium::SizeofParamPackExpr> ||
                         std::is_same_v<T, itanium::FoldExpr>) {
      cost.length *= std::exchange(cost.pack_size, 1);
    } else if constexpr (std::is_same_v<T, itanium::ForwardTemplateReference>) {
      ++forward_references_;
    } else if constexpr (std::is_same_v<T, itanium::NameType>) {
      words.emplace_back(args...);
    } else if constexpr (std::is_same_v<T, itanium::SpecialSubstitution>) {
      old_string = old_string || ((args == itanium::SpecialSubKind::string) && ...);
    }
    cost.length = std::min(cost.length, limits::kDemangledBytes + 1);
    worst_.length = std::max(worst_.length, cost.length);
    worst_.height = std::max(worst_.height, cost.height);
    void* memory = memory_.allocate(sizeof(Cost) + sizeof(T), alignof(Cost));
    return new (new (memory) Cost(cost) + 1) T(std::forward<Args>(args)...);
  }
  // NOLINTEND(readability-identifier-naming)

  bool WithinLimits() const {
    // What a forward reference stands for is unknown when it is made. At worst each of its uses
    // prints the largest node again.
    uint64_t length = worst_.length;
    for (int i = 0; i < forward_references_ && length <= limits::kDemangledBytes; ++i) {
      length *= worst_.length / Cost().length;
    }
    return length <= limits::kDemangledBytes &&
           uint64_t{worst_.height} * (forward_references_ + 1) <= limits::kNameDepth;
  }

  std::vector<std::string_view> words;  // Identifiers, and the parser's own words such as "int".
  bool old_string = false;

 private:
  template <class Arg>
  static void Include(Cost& cost, const Arg& arg) {
    if constexpr (std::is_convertible_v<Arg, const Node*>) {
      const Node* node = arg;
      if (node == nullptr) return;
      const Cost& child = *(reinterpret_cast<const Cost*>(node) - 1);
      cost.length += child.length;
      cost.height = std::max(cost.height, child.height + 1);
      cost.pack_size = std::max(cost.pack_size, child.pack_size);
    } else if constexpr (std::is_same_v<Arg, itanium::NodeArray>) {
      for (const Node* element : arg) Include(cost, element);
    } else if constexpr (std::is_convertible_v<Arg, std::string_view>) {
      cost.length += std::string_view(arg).size();
    }
  }

  alignas(Cost) char first_block_[32768];
  std::pmr::monotonic_buffer_resource memory_{first_block_, sizeof first_block_};
  Cost worst_;
  int forward_references_ = 0;
};

// Every cycle in the grammar passes through one of the rules that are wrapped here.
class BoundedParser : public itanium::AbstractManglingParser<BoundedParser, CountingAllocator> {
  using Base = itanium::AbstractManglingParser<BoundedParser, CountingAllocator>;

 public:
  BoundedParser() : Base(nullptr, nullptr) {}

  ItaniumTree Run(std::string_view mangled) {
    reset(mangled.data(), mangled.data() + mangled.size());
    // reset() leaves these as a failed parse left them.
    ForwardTemplateRefs.clear();
    OuterTemplateParams.clear();
    steps_left_ = 8 * mangled.size();
    const Node* root = parse();
    if (root == nullptr || steps_left_ == 0 || !ASTAllocator.WithinLimits()) return {};
    std::erase_if(ASTAllocator.words, [mangled](std::string_view word) {
      return std::less()(word.data(), mangled.data()) || std::less()(&mangled.back(), word.data());
    });
    return {root, ASTAllocator.words, ASTAllocator.old_string};
  }

  // NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define SYMDB_BOUNDED(rule)                            \
  template <class... Args>                             \
  Node* rule(Args... args) {                           \
    if (depth_ >= limits::kNameDepth) steps_left_ = 0; \
    if (steps_left_ == 0) return nullptr;              \
    --steps_left_;                                     \
    ++depth_;                                          \
    Node* node = Base::rule(args...);                  \
    --depth_;                                          \
    return node;                                       \
  }
  SYMDB_BOUNDED(parseBracedExpr)
  SYMDB_BOUNDED(parseEncoding)
  SYMDB_BOUNDED(parseExpr)
  SYMDB_BOUNDED(parseName)
  SYMDB_BOUNDED(parseQualifiedType)
  SYMDB_BOUNDED(parseTemplateArg)
  SYMDB_BOUNDED(parseTemplateParamDecl)
  SYMDB_BOUNDED(parseType)
#undef SYMDB_BOUNDED
  // NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

 private:
  uint64_t depth_ = 0;
  uint64_t steps_left_ = 0;
};

}  // namespace

ItaniumTree ParseItanium(std::string_view mangled) {
  // Without "_Z" LLVM would read the name as a type, and turn the C function "f" into "float".
  if (!mangled.starts_with("_Z") || mangled.size() > limits::kMangledBytes) return {};
  thread_local const auto kParser = std::make_unique<BoundedParser>();
  return kParser->Run(mangled);
}

std::string PrintNode(const Node& node) {
  struct Printer {
    ~Printer() { std::free(buffer.getBuffer()); }
    itanium::OutputBuffer buffer;
  };
  thread_local Printer printer;
  printer.buffer.setCurrentPosition(0);
  node.print(printer.buffer);
  return std::string(std::string_view(printer.buffer));
}

}  // namespace symdb
