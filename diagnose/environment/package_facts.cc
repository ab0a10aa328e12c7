#include "diagnose/environment/package_facts.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "core/records/artifact.h"

namespace symdb {
namespace {

constexpr OpenMode kLocal;
constexpr OpenMode kGlobal{.global = true};
constexpr OpenMode kGlobalLazy{.global = true, .lazy = true};

constexpr std::string_view kOptionalModules[] = {
    // Threading layers, which are tried in turn.
    "numba/np/ufunc/tbbpool.*", "numba/np/ufunc/omppool.*",
    // One for each FFmpeg, CUDA or MPI.
    "torio/lib/*ffmpeg*", "torchaudio/lib/*ffmpeg*", "torchcodec/libtorchcodec*",
    "bitsandbytes/libbitsandbytes_*", "mpi4py/MPI.*mpi*.so",
    // Their packages catch the error.
    "torchaudio/lib/*sox*", "torch/_nvrtc.*", "*/_pydevd_*", "*/pydevd_attach_to_process/*"};

constexpr std::string_view kAddOns[] = {
    "pyarrow/_acero.*", "pyarrow/_cuda.*", "pyarrow/_dataset*", "pyarrow/_flight.*",
    "pyarrow/_parquet*", "pyarrow/_substrait.*", "pyarrow/gandiva.*", "PySide*/Qt*", "PyQt*/Q*",
    // CuPy imports the binding of each CUDA library when it is first used.
    "cupy*/*", "cuda/core/*_tensor_bridge.*"};
constexpr std::string_view kNoAddOns[] = {"Py*/QtCore.*", "Py*/QtGui.*", "Py*/QtWidgets.*"};

constexpr std::string_view kDriver[] = {"libcuda.so*", "libnvidia-*", "libnvcuvid.so*",
                                        "libnvoptix.so*"};

constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
    {"pytorch", "torch"},
    {"libtorch", "torch"},
    {"pytorch-scatter", "torch-scatter"},
    {"pytorch-sparse", "torch-sparse"},
    {"libstdcxx-ng", "libstdcxx"},
    {"libgcc-ng", "libgcc"},
    {"libarrow", "pyarrow"},
    {"tensorflow-cpu", "tensorflow"},
    {"tensorflow-base", "tensorflow"},
    {"nvidia-nvjitlink-cu12", "libnvjitlink"},
    {"nvidia-cuda-nvrtc-cu12", "cuda-nvrtc"}};

constexpr std::pair<std::string_view, std::string_view> kLighterPackages[] = {
    {"opencv-python", "opencv-python-headless"},
    {"opencv-contrib-python", "opencv-contrib-python-headless"}};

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

bool MatchesAny(std::span<const std::string_view> patterns, std::string_view text) {
  return std::ranges::any_of(patterns,
                             [text](std::string_view pattern) { return StarMatch(pattern, text); });
}

std::string ProjectOf(std::string_view package) {
  const std::string name = NormalizeName(package);
  const auto* alias =
      std::ranges::find(kAliases, name, [](const auto& pair) { return pair.first; });
  return alias == std::end(kAliases) ? name : std::string(alias->second);
}

}  // namespace

std::span<const ImportRecipe> ImportRecipes() {
  static const std::vector<std::string_view> kTorch = {"libc10*.so", "libtorch*.so*",
                                                       "libcaffe2*.so"};
  static const std::vector<std::string_view> kTensorflow = {"libtensorflow_framework.so*",
                                                            "libtensorflow_cc.so*"};
  static const std::vector<ImportRecipe> kRecipes = {
      // From 1.5, only torch's third-party dependencies are global.
      {"torch",
       "torch/lib/libtorch_global_deps.so",
       kTorch,
       {{"torch/lib/libtorch_global_deps.so", kGlobal},
        // By their paths, so that LD_LIBRARY_PATH cannot put other copies in their place.
        {.pattern = "nvidia/cuda_nvrtc/lib/libnvrtc.so.*", .may_fail = true, .since = "2.6"},
        {.pattern = "nvidia/nvjitlink/lib/libnvJitLink.so.*", .may_fail = true, .since = "2.6"},
        {"torch/_C.*so", kLocal}}},
      {"torch",
       "torch/_C.*so",
       kTorch,
       {{"torch/_nvrtc.*so", kGlobalLazy, true}, {"torch/_C.*so", kGlobalLazy}}},
      {"tensorflow",
       "tensorflow/python/pywrap_dlopen_global_flags.py",
       kTensorflow,
       {{"tensorflow/python/_pywrap_tensorflow_internal.so", kGlobal}}},
      {"tensorflow",
       "tensorflow/python/_pywrap_tensorflow_internal.so",
       kTensorflow,
       {{"tensorflow/python/_pywrap_tensorflow_internal.so", kLocal}}},
  };
  return kRecipes;
}

std::string_view HostPackageOf(std::string_view library) {
  for (const ImportRecipe& recipe : ImportRecipes()) {
    if (MatchesAny(recipe.host_libraries, library)) return recipe.folder;
  }
  return {};
}

bool IsQtPlatformPlugin(std::string_view path, std::string_view platform) {
  // OpenCV's wheel has one too, for a Qt of its own that it starts only to show a window.
  return path.ends_with(Cat("/plugins/platforms/libq", platform, ".so")) &&
         (Contains(path, "/PyQt") || Contains(path, "/PySide"));
}

bool MustBeAlone(std::string_view library) { return LibraryStem(library) == "libgflags"; }

bool IsOpenMpRuntime(std::string_view library) {
  return LibraryStem(library) == "libomp" || LibraryStem(library) == "libiomp5";
}

std::string_view LighterPackage(std::string_view package) {
  for (const auto& [full, lighter] : kLighterPackages) {
    if (full == package) return lighter;
  }
  return {};
}

bool ComesWithSystem(Os os, std::string_view name) {
  if (os == Os::kWindows) return MatchesAny(kWindowsLibraries, Lower(name));
  if (os == Os::kMacos) return name.starts_with("/usr/lib/") || name.starts_with("/System/");
  return IsGlibcLibrary(name) || IsCompilerRuntime(name);
}

bool IsOptionalModule(std::string_view path) { return MatchesAny(kOptionalModules, path); }
bool IsAddOnModule(std::string_view path) {
  return MatchesAny(kAddOns, path) && !MatchesAny(kNoAddOns, path);
}
bool IsDriverLibrary(std::string_view name) { return MatchesAny(kDriver, name); }
LibraryKind KindOfLibrary(std::string_view name) {
  if (IsGlibcLibrary(name)) return LibraryKind::kGlibc;
  if (IsCompilerRuntime(name)) return LibraryKind::kCompilerRuntime;
  if (IsSystemLibrary(name)) return LibraryKind::kSystem;
  if (IsDriverLibrary(name)) return LibraryKind::kGpuDriver;
  return name.starts_with("libpython") ? LibraryKind::kLibpython : LibraryKind::kOrdinary;
}

bool SameProject(std::string_view a, std::string_view b) { return ProjectOf(a) == ProjectOf(b); }

}  // namespace symdb
