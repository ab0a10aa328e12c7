#include "judge/linux/manylinux.h"

#include <algorithm>

#include "core/abi/version_node.h"
#include "core/base/text.h"

namespace symdb {
namespace {

constexpr std::string_view kGlibcLibraries[] = {
    "libc.so.6",    "libm.so.6",      "libdl.so.2",  "libpthread.so.0", "librt.so.1",
    "libutil.so.1", "libresolv.so.2", "libanl.so.1", "libmvec.so.1",    "libnsl.so.1"};

constexpr std::string_view kOtherSystemLibraries[] = {
    "libatomic.so.1",      "libexpat.so.1",       "libGL.so.1",      "libglib-2.0.so.0",
    "libgobject-2.0.so.0", "libgthread-2.0.so.0", "libICE.so.6",     "libSM.so.6",
    "libX11.so.6",         "libXext.so.6",        "libXrender.so.1", "libz.so.1"};

// From which glibc's policy on each architecture may need a node, and the earlier ones of its
// series.
struct Allowance {
  std::string_view node;
  uint64_t on_x86;
  uint64_t on_arm;
};
constexpr uint64_t kNever = 1000;
constexpr Allowance kAllowances[] = {{"CXXABI_1.3.1", 5, 5},
                                     {"CXXABI_1.3.3", 12, 12},
                                     {"CXXABI_1.3.7", 17, 17},
                                     {"CXXABI_1.3.10", 24, 24},
                                     {"CXXABI_1.3.11", 27, 26},
                                     {"CXXABI_1.3.12", 31, 31},
                                     {"CXXABI_1.3.13", 34, 34},
                                     {"CXXABI_1.3.15", 39, 39},
                                     {"GCC_4.2.0", 5, 5},
                                     {"GCC_4.3.0", 12, 12},
                                     {"GCC_4.7.0", 17, 17},
                                     {"GCC_4.8.0", 17, kNever},
                                     {"GCC_7.0.0", 27, 26},
                                     {"GCC_11.0", kNever, 34},
                                     {"GCC_12.0.0", 35, kNever},
                                     {"GCC_14.0.0", 39, 39},
                                     {"GLIBC_2.18", 18, 17},
                                     {"GLIBCXX_3.4.8", 5, 5},
                                     {"GLIBCXX_3.4.13", 12, 12},
                                     {"GLIBCXX_3.4.19", 17, 17},
                                     {"GLIBCXX_3.4.22", 24, 24},
                                     {"GLIBCXX_3.4.24", 27, 26},
                                     {"GLIBCXX_3.4.28", 31, 31},
                                     {"GLIBCXX_3.4.29", 34, 34},
                                     {"GLIBCXX_3.4.30", 35, 35},
                                     {"GLIBCXX_3.4.33", 39, 39},
                                     {"LIBATOMIC_1.0", 24, 17},
                                     {"LIBATOMIC_1.2", 24, 24},
                                     {"ZLIB_1.2.2.4", 12, 12},
                                     {"ZLIB_1.2.5.2", 17, 17},
                                     {"ZLIB_1.2.9", 27, 27},
                                     {"ZLIB_1.2.12", 37, 37},
                                     // These have no earlier ones.
                                     {"CXXABI_TM_1", 17, 17},
                                     {"CXXABI_FLOAT128", 24, kNever},
                                     {"GLIBC_ABI_DT_RELR", 36, 36}};
constexpr uint64_t kLastPolicy = 41;

// "GLIBC_" of GLIBC_2.17 and of GLIBC_PRIVATE.
std::string_view FirstWord(std::string_view node) { return node.substr(0, node.find('_') + 1); }

bool IsInForce(const Allowance& allowance, const WheelPolicy& policy) {
  return (policy.arch == Arch::kX86 ? allowance.on_x86 : allowance.on_arm) <= policy.glibc_minor;
}

}  // namespace

bool IsGlibcLibrary(std::string_view name) {
  return name.starts_with("ld-linux") || std::ranges::count(kGlibcLibraries, name) > 0;
}

bool IsCompilerRuntime(std::string_view name) {
  return name.starts_with("libstdc++.so") || name.starts_with("libgcc_s.so");
}

bool IsGccLibrary(std::string_view name) {
  constexpr std::array kOthers = {"libatomic.so", "libgfortran.so", "libgomp.so", "libquadmath.so"};
  return IsCompilerRuntime(name) ||
         std::ranges::any_of(kOthers, [name](const char* one) { return name.starts_with(one); });
}

bool IsSystemLibrary(std::string_view name) {
  return IsGlibcLibrary(name) || IsCompilerRuntime(name) ||
         std::ranges::count(kOtherSystemLibraries, name) > 0;
}

bool WheelPolicy::AllowsLibrary(std::string_view name) const {
  if (glibc_minor == 0)
    return name == "libz.so.1" || name == "libc.so" || name.starts_with("libc.musl-");
  if (name == "libexpat.so.1") return glibc_minor >= 12;
  if (name == "libmvec.so.1") return glibc_minor >= 24;
  return IsSystemLibrary(name);
}

std::string WheelPolicy::CeilingFor(std::string_view node) const {
  std::vector<std::string> allowed = {Cat("GLIBC_2.", glibc_minor)};
  for (const Allowance& allowance : kAllowances) {
    if (IsInForce(allowance, *this)) allowed.emplace_back(allowance.node);
  }
  return NewestVersionNode(allowed, Cat(FirstWord(node), '0'));
}

bool WheelPolicy::AllowsVersion(std::string_view node) const {
  const bool is_ruled = std::ranges::any_of(
      kAllowances, [node](const Allowance& one) { return FirstWord(one.node) == FirstWord(node); });
  if (glibc_minor == 0 || !is_ruled || (glibc_minor > kLastPolicy && !node.starts_with("GLIBC_2")))
    return true;
  if (SplitVersionNode(node).first != FirstWord(node)) {
    const Allowance* const special = std::ranges::find(kAllowances, node, &Allowance::node);
    return special != std::end(kAllowances) && IsInForce(*special, *this);
  }
  const std::string ceiling = CeilingFor(node);
  return !ceiling.empty() && NewestVersionNode({ceiling, std::string(node)}, ceiling) == ceiling;
}

}  // namespace symdb
