#include "judge/windows/system_dlls.h"

#include "core/base/text.h"

namespace symdb::windows {
namespace {

constexpr std::string_view kKnownDlls =
    " advapi32 clbcatq combase comctl32 comdlg32 coml2 difxapi gdi32 gdiplus imagehlp imm32 "
    "kernel32 kernelbase msctf msvcrt normaliz nsi ntdll ole32 oleaut32 psapi rpcrt4 sechost "
    "setupapi shcore shell32 shlwapi ucrtbase user32 wldap32 ws2_32 ";

constexpr std::string_view kOtherDlls =
    " aclui activeds advpack amsi apphelp atl authz avicap32 avifil32 avrt bcrypt "
    "bcryptprimitives bluetoothapis cabinet cfgmgr32 clusapi comsvcs credui crypt32 cryptbase "
    "cryptnet cryptsp cryptui d2d1 d3d10 d3d10_1 d3d10core d3d11 d3d12 d3d8 d3d9 d3dcompiler_47 "
    "davclnt dbgcore dbgeng dbghelp dcomp ddraw dhcpcsvc dhcpcsvc6 dinput dinput8 directml "
    "dnsapi dsound dsparse dsrole dwmapi dwrite dxcore dxgi dxva2 esent evr faultrep fltlib "
    "fontsub fwpuclnt glu32 hid hlink httpapi icu icuin icuuc ieframe iphlpapi ksuser ktmw32 "
    "loadperf logoncli lz32 magnification mapi32 mf mfcore mfplat mfplay mfreadwrite "
    "mfsensorgroup mgmtapi mlang mmdevapi mpr mprapi msacm32 msasn1 mscms mscoree msdelta msdmo "
    "msftedit msi msimg32 mspatcha msvcp_win msvfw32 mswsock msxml3 msxml6 ncrypt netapi32 "
    "netutils newdev ninput ntdsapi ntmarta odbc32 odbcbcp odbccp32 oleacc oledlg opengl32 pdh "
    "powrprof prntvpt propsys quartz query qwave rasapi32 rasdlg resutils riched20 rstrtmgr "
    "rtutils rtworkq samcli samlib sas schannel secur32 sensapi sfc sfc_os shdocvw shfolder slc "
    "snmpapi srvcli sspicli sti sxs t2embed tapi32 taskschd tbs tdh traffic uiautomationcore "
    "urlmon userenv usp10 uxtheme version virtdisk vssapi webauthn webservices websocket wer "
    "wevtapi wimgapi win32u winbio windowscodecs winhttp winhvplatform wininet winmm winscard "
    "winsqlite3 winsta wintrust wintypes winusb wkscli wlanapi wldp wmvcore wofutil wsdapi "
    "wsnmp32 wsock32 wtsapi32 xaudio2_8 xaudio2_9 xinput1_4 xinput9_1_0 xmllite xolehlp xpsprint ";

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
      "vcamp140 vccorlib140 vcomp140 vcruntime140 vcruntime140_1 vcruntime140_threads ";
  constexpr std::string_view kEarlier =
      " msvcp90 msvcr90 msvcp100 msvcr100 msvcp110 msvcr110 msvcp120 msvcr120 vcomp100 vcomp110 "
      "vcomp120 ";
  return IsListed(kSince2015, name) || IsListed(kEarlier, name);
}

}  // namespace symdb::windows
