#include "judge/windows/rules.h"

#include <algorithm>
#include "core/base/path.h"

namespace symdb {
namespace {

constexpr std::string_view kWindowsLibraries[] = {
    "api-ms-win-*", "ext-ms-*", "advapi32.dll", "bcrypt*.dll", "cfgmgr32.dll", "comctl32.dll",
    "comdlg32.dll", "crypt32.dll", "d3d*.dll", "dbghelp.dll", "dnsapi.dll", "dwmapi.dll",
    "dwrite.dll", "dxgi.dll", "gdi32.dll", "imagehlp.dll", "imm32.dll", "iphlpapi.dll",
    "kernel32.dll", "mpr.dll", "msvcrt.dll", "mswsock.dll", "ncrypt.dll", "netapi32.dll",
    "normaliz.dll", "ntdll.dll", "ole32.dll", "oleaut32.dll", "opengl32.dll", "pdh.dll",
    "powrprof.dll", "psapi.dll", "rpcrt4.dll", "secur32.dll", "setupapi.dll", "shell32.dll",
    "shlwapi.dll", "ucrtbase.dll", "user32.dll", "userenv.dll", "uxtheme.dll", "version.dll",
    "winhttp.dll", "wininet.dll", "winmm.dll", "wldap32.dll", "ws2_32.dll", "wsock32.dll",
    // Python's installer brings these.
    "python3*.dll", "vcruntime140.dll"};

class Windows : public SystemRules {
 public:
  std::string LoadName(std::string_view name) const override { return Lower(BaseName(name)); }

  LibraryKind KindOfSystemLibrary(std::string_view name) const override {
    const auto matches = [lower = Lower(name)](std::string_view pattern) {
      return StarMatch(pattern, lower);
    };
    return std::ranges::any_of(kWindowsLibraries, matches) ? LibraryKind::kWindowsSystem
                                                           : LibraryKind::kOrdinary;
  }

  bool BindsOnlyInNamedLibrary() const override { return true; }
};

}  // namespace

const SystemRules& WindowsRules() {
  static const Windows kRules;
  return kRules;
}

}  // namespace symdb
