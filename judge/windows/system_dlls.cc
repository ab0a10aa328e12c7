#include "judge/windows/system_dlls.h"

#include "core/base/text.h"

namespace symdb::windows {
namespace {

constexpr std::string_view kKnownDlls =
    " advapi32 clbcatq combase comctl32 comdlg32 coml2 difxapi gdi32 gdiplus imagehlp imm32 "
    "kernel32 kernelbase msctf msvcrt normaliz nsi ntdll ole32 oleaut32 psapi rpcrt4 sechost "
    "setupapi shcore shell32 shlwapi ucrtbase user32 wldap32 ws2_32 ";

constexpr std::string_view kOtherDlls =
    " activeds authz avicap32 avifil32 avrt bcrypt bcryptprimitives bluetoothapis cabinet "
    "cfgmgr32 credui crypt32 cryptbase cryptui d2d1 d3d9 d3d10 d3d10_1 d3d11 d3d12 "
    "d3dcompiler_47 dbgcore dbgeng dbghelp dcomp ddraw dhcpcsvc dinput8 directml dnsapi "
    "dsound dwmapi dwrite dxcore dxgi dxva2 esent evr fontsub glu32 hid httpapi icu icuin "
    "icuuc iphlpapi ktmw32 mf mfplat mfreadwrite mmdevapi mpr msacm32 mscms mscoree msi "
    "msimg32 msvfw32 mswsock ncrypt netapi32 ntdsapi odbc32 odbccp32 oleacc oledlg opengl32 "
    "pdh powrprof propsys quartz rasapi32 rstrtmgr secur32 sspicli tdh uiautomationcore "
    "urlmon userenv usp10 uxtheme version wer wevtapi windowscodecs winhttp wininet winmm "
    "winscard winsqlite3 wintrust winusb wlanapi wsock32 wtsapi32 xinput1_4 xinput9_1_0 "
    "xmllite ";

bool IsListed(std::string_view list, std::string_view name) {
  return ConsumeSuffix(name, ".dll") && !Contains(name, " ") && Contains(list, Cat(' ', name, ' '));
}

}  // namespace

bool IsAlwaysLoadable(std::string_view name) {
  return name.starts_with("api-ms-") || name.starts_with("ext-ms-") || IsListed(kKnownDlls, name);
}

bool ComesWithWindows(std::string_view name) {
  return IsAlwaysLoadable(name) || IsListed(kOtherDlls, name) || name == "winspool.drv" ||
         name == "bthprops.cpl";
}

bool IsCppRuntime(std::string_view name) {
  constexpr std::string_view kSince2015 =
      " concrt140 msvcp140 msvcp140_1 msvcp140_2 msvcp140_atomic_wait msvcp140_codecvt_ids "
      "vcamp140 "
      "vccorlib140 vcomp140 vcruntime140 vcruntime140_1 vcruntime140_threads ";
  constexpr std::string_view kEarlier =
      " msvcp90 msvcr90 msvcp100 msvcr100 msvcp110 msvcr110 msvcp120 msvcr120 vcomp100 vcomp110 "
      "vcomp120 ";
  return IsListed(kSince2015, name) || IsListed(kEarlier, name);
}

}  // namespace symdb::windows
