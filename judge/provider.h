// Whose symbol is it? Every command asks here.
//
// ELF does not say which library an import is expected from. vllm imports `cublasGemmEx`, and has
// libtorch_cuda and libcublas in its scope. torch 1.x had a copy of that function, and cuBLAS may
// not be indexed, so that its exports are unseen. Still the name is libcublas's, and no torch lacks
// it. But an unseen library can supply only what could be its own: it does not excuse a missing
// `c10::` name.
//
// In this order, a symbol that no seen library has belongs to:
//
//   1. the library that the import names;
//   2. an unseen library, if an indexed build of that has it, or if it is named after that;
//   3. a seen library, if another copy or another build of that has it, if that has the same
//      function in another form, if it is named after that, or if that has others of its family;
//   4. an unseen library whose names could be any.
//
// Under 3, the evidence may be only that of a copy. So unless the name itself points to the seen
// library, any unseen one that could have it leaves the question open.
#pragma once

#include <span>
#include <string>
#include "core/records/binary.h"
#include "judge/symbol_words.h"

namespace symdb {

// A library in the scope of the binary that imports the symbol.
struct Suspect {
  std::string library;
  std::string word;                // FirstWordOf that.
  bool is_seen = true;             // Its exports were read, and it does not have the symbol.
  bool may_have_any_name = false;  // Of an unseen one; see MayHaveAnyName.

  static Suspect Seen(std::string_view library);
  static Suspect Unseen(std::string_view library, bool may_have_any_name);
};

// Whether nothing says what an unseen library's names are like. Its imports would have versions if
// the consumer needed any of it, and one that is named after it shows its pattern. `imports` are
// those without a version.
bool MayHaveAnyName(const Binary& consumer, std::string_view library,
                    std::span<const SymbolWords* const> imports, bool is_indexed);

// What a caller can find out about the symbol and each suspect, by its position. It is asked only
// when needed.
class SuspectEvidence {
 public:
  enum class OtherBuilds : uint8_t {
    kLackIt,
    kRuledOutHaveIt,  // Only those that the consumer cannot load with; see IsRuledOut.
    kHaveIt,
  };
  virtual ~SuspectEvidence() = default;

  virtual OtherBuilds InOtherBuilds(size_t suspect) = 0;
  // The rest is asked only of seen libraries.
  virtual bool OtherCopyHasIt(size_t /*suspect*/) { return false; }
  virtual bool HasOtherForm(size_t /*suspect*/) { return false; }
  virtual bool HasFamily(size_t /*suspect*/) { return false; }
  // It links an unseen library, which its builds that have the symbol do not.
  virtual bool GainedUnseenLibrary(size_t /*suspect*/) { return false; }
};

// Whether the consumer is known to go with the build in question, and not with another. What that
// other build carried says nothing of where the consumer gets a symbol.
inline bool IsRuledOut(std::optional<bool> allows_build, std::optional<bool> allows_other) {
  return allows_build == true && allows_other == false;
}

struct Provider {
  enum class Kind : uint8_t {
    kSeen,    // That suspect should have had it.
    kUnseen,  // That suspect has it, for all that is known.
    kUnsure,
    kNobody,  // Every library is seen, and nothing points to one.
  };
  Kind kind = Kind::kNobody;
  size_t suspect = 0;
  bool is_by_name_alone = false;  // No file or build shows that the seen library ever had it.
};

// `named_library` is the one that the import names, if any. Among equals the first suspect is
// taken.
Provider FindProvider(const SymbolWords& symbol, std::string_view named_library,
                      std::span<const Suspect> suspects, SuspectEvidence& evidence);

}  // namespace symdb
