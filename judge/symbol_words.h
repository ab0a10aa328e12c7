// What a symbol's name says about the library that it is from.
//
// `cublasGemmEx` is named after libcublas, and `c10::Error::what` after libc10. `at::empty` is
// named after no library, but it is of one family with the other names in `at::`.
#pragma once

#include <string>
#include <string_view>

namespace symdb {

// All in lower case.
struct SymbolWords {
  bool is_scoped = false;  // It is in a C++ namespace or class.
  bool is_standard =
      false;  // That is the standard library's, of which any library may have template instances.
  std::string start;  // The outermost namespace, or the whole of any other name.
  std::string
      outer;  // That namespace, or the first word: "tiff" of TIFFOpen. Empty if it has only one.
  std::string inner;  // The second namespace.

  static SymbolWords Of(std::string_view symbol);
};

// "torch" for "libtorch_cpu.so".
std::string FirstWordOf(std::string_view library);

// From the weakest.
enum class NameFit : uint8_t {
  kNone,
  kLoose,  // nvrtcCreateProgram and libnvrtc-builtins, or cuInit and libcuda.
  kOuter,  // torch::jit::load and libtorch_cpu.
  kInner,  // google::protobuf::Message and libprotobuf.
};
NameFit FitOfName(const SymbolWords& symbol, std::string_view library_word);

// Whether `symbol` is of the family of `known`, which that library has. Many projects share the
// namespace google, so libprotobuf's family is only google::protobuf.
bool IsOfFamily(const SymbolWords& symbol, const SymbolWords& known, std::string_view library_word);

}  // namespace symdb
