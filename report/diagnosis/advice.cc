#include "report/diagnosis/advice.h"

#include "core/base/path.h"
#include "report/diagnosis/terms.h"

namespace symdb {
namespace {

using enum Advice;

std::string_view RepairTool(Os os) {
  if (os == Os::kMacos) return "delocate-wheel";
  return os == Os::kWindows ? "delvewheel repair" : "auditwheel repair";
}

// A maintainer changes the package, so advice to install something else would not do.
std::optional<std::string> ForMaintainer(Advice advice, const Finding& finding) {
  switch (advice) {
    case kGetBuildForThisSystem:
    case kGetBuildForThisPython:
      return "Build it for what the package claims, or change the claim.";
    case kGetEarlierProvider:
    case kGetLaterProvider:
    case kUpdateProvider:
    case kUpdateRuntime:
    case kGetMatchingBuild:
    case kRebuildAgainstProvider:
      return Cat("Ship or require the ", FileName(finding.provider.path),
                 " that it was built against.");
    case kSupplyLibrary:
    case kSupplySystemLibrary:
      if (!Contains(finding.library, "/") || finding.system.os == Os::kMacos)
        return Cat("Ship it in the package (", RepairTool(finding.system.os),
                   " does that), or require a package that holds it.");
      [[fallthrough]];
    case kReachLibrary:
      if (finding.system.os == Os::kWindows)
        return "Give its folder to os.add_dll_directory before the module is imported.";
      if (finding.system.os == Os::kMacos) return "Name it by a path from @loader_path.";
      return "Name it by its SONAME, and put its folder on the RPATH, relative to $ORIGIN.";
    case kGetAnotherBuild:
    case kReplaceFile:
      return "Replace the file with a library that loads, or leave it out of the package.";
    case kClearExecutableStack:
      return "Link it with -z noexecstack.";
    case kRebuildForStringAbi:
      return "Build both with the same _GLIBCXX_USE_CXX11_ABI.";
    case kLinkProvider:
      if (finding.provider.path.empty()) return "Link it with the library that has it.";
      return Cat("Link it with ", FileName(finding.provider.path), '.');
    case kReportToMaintainers:
      return "Look for a source file that was left out, or a function that is only declared.";
    case kDefineEntryPoint:
      return "Export that function, visibly and with C linkage. It must have the file's name.";
    case kIndexMore:
      return "Index the package that should have it, and check again.";
    default:
      return std::nullopt;
  }
}

std::string_view PathVariable(Os os) {
  if (os == Os::kMacos) return "DYLD_LIBRARY_PATH";
  return os == Os::kWindows ? "PATH" : "LD_LIBRARY_PATH";
}

std::string StringAbiFlag(const Finding& finding) {
  return Cat("-D_GLIBCXX_USE_CXX11_ABI=", NeedsOldStringAbi(finding) ? 1 : 0);
}

// A text does not show the files, so this says less about them.
std::optional<std::string> ForPastedError(Advice advice, const Finding& finding) {
  const Os os = finding.system.os;
  switch (advice) {
    case kGetBuildForThisSystem:
      if (os == Os::kWindows) return "Install its package again with the Python that runs it.";
      if (os == Os::kMacos)
        return "Install it again with the Python that runs it, and take that Python and Homebrew "
               "both for one processor.";
      if (!finding.symbols.empty())
        return "Install a musllinux wheel, or compile it on this system.";
      if (finding.cause == Cause::kWrongLibc)
        return "Install the package again on the system that runs it.";
      [[fallthrough]];
    case kReplaceFile:
    case kGetAnotherBuild:
      return "The file is for another system, or is damaged. Install its package again on the "
             "machine that runs it.";
    case kGetBuildForOlderGlibc:
      if (finding.version_node.empty())
        return "Use a build for this system's glibc, and take any other glibc off LD_LIBRARY_PATH. "
               "Do not replace glibc.";
      return "Use a build for an older glibc, compile it here, or move to a newer system. Do not "
             "replace glibc.";
    case kUpdateRuntime:
      if (finding.version_node.empty())
        return "Update libstdc++, or use a build made with an older compiler.";
      return Cat("Update the package that holds ", finding.library, '.');
    case kClearExecutableStack:
      return "glibc 2.41 and later refuse such a library. Install a newer build, or clear its "
             "request with `patchelf --clear-execstack`.";
    case kSupplySystemLibrary:
      return Cat("Install the system package that holds ", MissingPhrase(finding), '.');
    case kRebuildForStringAbi:
      return Cat("Rebuild it against the installed provider, with ", StringAbiFlag(finding), '.');
    case kLinkProvider:
      if (finding.provider.path.empty())
        return "Install the library that has it, for the same processor as Python, and build the "
               "package again.";
      return Cat("Link it with ", FileName(finding.provider.path), '.');
    case kRunDoctor:
      if (os == Os::kLinux) return std::nullopt;
      return "`symdb doctor` on the environment's folder names the library and the symbol.";
    case kIndexMore:
      if (finding.setting == Setting::kLinkError)
        return "Put the library or source file that defines it on the link command, after what "
               "uses it.";
      if (os == Os::kLinux)
        return "Run `symdb doctor --fetch` where it fails, or `symdb explain --fetch` on this "
               "text.";
      return Cat("Index its provider with `symdb sync --os ", Name(os),
                 " PACKAGE`, and ask again.");
    default:
      return std::nullopt;
  }
}

std::string ConsumerName(const Finding& finding) {
  // Of a failure that is not the loader's, only the package is known.
  if (finding.consumer_package &&
      (finding.Get<FailedStart>() != nullptr ||
       (finding.system.os == Os::kWindows && finding.consumer.path.empty())))
    return finding.consumer_package->name;
  const std::string file = FileName(finding.consumer.path);
  return file.empty() ? "the module" : file;
}

std::string OtherPythonSentence(const Finding& finding) {
  if (finding.symbols.empty()) return "Install or compile a build of it for this Python.";
  // Its code may call the function, and then compiling it again changes nothing.
  return "Install a release of it that supports this Python, which usually is a later one, or "
         "use a Python that has the function.";
}

std::string OtherWheelSentence(const Finding& finding) {
  return NeedsOldStringAbi(finding)
             ? "Install the wheel whose name has cxx11abiTRUE in place of cxx11abiFALSE."
             : "Install the wheel whose name has cxx11abiFALSE in place of cxx11abiTRUE.";
}

std::string LinkSentence(const Finding& finding) {
  const std::string consumer = ConsumerName(finding);
  if (!FileName(finding.provider.path).empty())
    return Cat("Link ", consumer, " with ", finding.provider.path, " when it is built.");
  return Cat("Install the package that holds ", finding.Get<ExportedBy>()->library, ", and link ",
             consumer, " with it.");
}

std::string ReachSentence(Os os) {
  if (os == Os::kWindows)
    return "Import the package that holds it first, or give its folder to "
           "os.add_dll_directory. PATH is not searched.";
  return "Import the package that holds it first, or put its folder on the RPATH.";
}

std::string PolicySentence(Os os) {
  if (os == Os::kMacos)
    return "If you trust it, lift its quarantine with `xattr -dr com.apple.quarantine` on its "
           "folder.";
  return "Smart App Control or your organisation's policy blocks unsigned files. Try another "
         "release, or ask whoever manages the machine.";
}

std::string LoadFirstSentence(const Finding& finding) {
  return Cat("Load ", FileName(finding.provider.path), " before it.",
             finding.system.os == Os::kLinux
                 ? " If its package tries that and fails, `symdb doctor` shows why."
                 : "");
}

std::string OtherCopySentence(const Finding& finding) {
  return Cat(
      "Look for another copy of it in the folders of ",
      finding.setting == Setting::kLinkError ? "the link command" : PathVariable(finding.system.os),
      '.');
}

std::string OtherReleaseSentence(const Finding& finding) {
  return Cat("Install another release of ",
             finding.consumer_package ? finding.consumer_package->name : ConsumerName(finding),
             ", or have it built again and linked with ", FileName(finding.provider.path), '.');
}

std::string MoveAsideSentence(const Finding& finding) {
  return finding.system.os == Os::kLinux ? "Move it aside."
                                         : Cat("Move ", finding.provider.path, " aside.");
}

std::string ForUser(Advice advice, const Finding& finding) {
  const std::string consumer = ConsumerName(finding);
  const std::string library = FileName(finding.provider.path);
  std::string package = finding.provider.package ? finding.provider.package->name : library;
  if (package.empty()) package = "release of what it links";
  const std::string needed = finding.library.empty() ? library : finding.library;
  const std::string_view folder = DirName(finding.provider.path);
  switch (advice) {
    case kGetBuildForThisSystem:
      return Cat("Replace it with a build for ", SystemPhrase(finding.system), '.');
    case kGetBuildForThisPython:
      return OtherPythonSentence(finding);
    case kGetBuildForOlderGlibc:
      return Cat("Use a build for glibc 2.", finding.system.glibc_minor,
                 " or older, compile it here, or move to a newer system. Do not replace glibc.");
    case kGetBuildForThisMacos:
      return "Use a build for this release of macOS, compile it here, or update macOS.";
    case kGetAnotherBuild:
      return Cat("Install another build of ", package, ": this one ships the file as it is.");
    case kGetMatchingBuild:
      return Cat("Install the build of ", package, " that ", consumer,
                 " was made for, or rebuild it against this one.");
    case kGetEarlierProvider:
      return Cat("Install an earlier ", package, ", or a build of ", consumer, " for this one.");
    case kGetLaterProvider:
      return Cat("Install a later ", package, ", or a build of ", consumer, " for this one.");
    case kUpdateProvider:
      return Cat("Update the package that holds ", needed, '.');
    case kUpdateRuntime:
      return Cat("Update the package that holds ", needed,
                 ", or use a build made with an older compiler.");
    case kUnsetPythonHome:
      return "Unset it, also in the file that sets it, such as ~/.bashrc.";
    case kMakeReadable:
      return "Have its owner make it readable.";
    case kRestoreInterpreter:
      return "Install the Python that the environment was made from, or make the environment "
             "again.";
    case kSupplyLibrary:
      return Cat("Install the package that holds ", MissingPhrase(finding), '.');
    case kSupplySystemLibrary:
      return Cat("It is the system's to supply: install the system package that holds ", needed,
                 '.');
    case kInstallGpuDriver:
      return "It comes with the NVIDIA driver: install that, or use a build for the CPU.";
    case kReachLibrary:
      return ReachSentence(finding.system.os);
    case kReplaceFile:
      return "Put a sound copy of the library in its place, or take its folder off the search "
             "path.";
    case kClearExecutableStack:
      return "Clear the request, which is nearly always an oversight (needs a patchelf that has "
             "this option).";
    case kGetBuildForLargerPages:
      return "It is linked for smaller pages than this kernel has, or is damaged. Install another "
             "build.";
    case kInspectFile:
      return "See what the file is.";
    case kMoveFileAside:
      return MoveAsideSentence(finding);
    case kLeaveProvidersFolder:
      return Cat("Take ", folder,
                 " off LD_LIBRARY_PATH, or unload the module that puts it there. Reinstalling "
                 "cannot help.");
    case kLeaveOtherGlibc:
      return "Take every folder that holds a part of another glibc off LD_LIBRARY_PATH and out of "
             "LD_PRELOAD.";
    case kLookForEarlierLoad:
      return Cat(
          "Look for ", folder,
          " in LD_LIBRARY_PATH and LD_PRELOAD, and for an earlier import that loads that copy.");
    case kLookForOtherCopy:
      return OtherCopySentence(finding);
    case kIgnoreWarning:
      return "If the program works, nothing needs doing. Otherwise take that folder off "
             "LD_LIBRARY_PATH.";
    case kRebuildForStringAbi:
      return Cat("Rebuild ", consumer, " against the installed ",
                 finding.provider.path.empty() && finding.provider.package ? package : library,
                 ", with ", StringAbiFlag(finding), '.');
    case kGetWheelForOtherStringAbi:
      return OtherWheelSentence(finding);
    case kCompileWheelHere:
      return Cat("Compile ", finding.consumer_package->name, " here, against the installed ",
                 package, '.');
    case kRebuildAgainstProvider:
      return Cat("Rebuild ", consumer, " against the installed ", library,
                 ", or take both from one source.");
    case kLinkProvider:
      return LinkSentence(finding);
    case kLoadProviderFirst:
      return LoadFirstSentence(finding);
    case kReportToMaintainers:
      return "Report it to its maintainers. If you built it, look for a source file that was left "
             "out, or a function that is only declared.";
    case kIndexMore:
      return "Run this command again with --fetch, to index more builds of the libraries that it "
             "links.";
    case kImportBeforeOthers:
      return "Import its package before any other, such as PyQt5.";
    case kActivateEnvironment:
      return "Activate the environment, also in your editor, so that its folders are on PATH.";
    case kSignAgain:
      return "Install its package again, or sign the file. A program with a hardened runtime takes "
             "only its own maker's signature.";
    case kAllowByPolicy:
      return PolicySentence(finding.system.os);
    case kDropRepeatedCommand:
      return "Install a later build of it, or take the repetition out with install_name_tool and "
             "sign it again.";
    case kBuildOnOlderSystem:
      return "Build on an older system, or claim a newer platform.";
    case kVendorLibrary:
      return "Copy the library into the wheel, as `auditwheel repair` does.";
    case kGetNumpy2Build:
      return Cat("Update ", consumer,
                 " to a release that is built for NumPy 2, or compile it again.");
    case kGetOtherRelease:
      return OtherReleaseSentence(finding);
    case kGetBuildForSameCuda:
      return Cat("Install ", consumer, " and ", package,
                 " from one index, so that both are for the same CUDA or both for the CPU.");
    case kKeepOneCopy:
      return "Take all that uses it from one source, such as conda-forge alone or wheels alone.";
    case kUseOffscreen:
      return "Set DISPLAY, or set QT_QPA_PLATFORM=offscreen to run without windows.";
    case kRunDoctor:
      return "Run `symdb doctor` where it fails: that finds the error which the message hides.";
    case kGetBuildForOlderProcessor:
      return Cat("Use a build of ", consumer, " for older processors, or compile it here.");
    case kDefineEntryPoint:
      return "Build it again so that it exports that function, with C linkage. If it is not "
             "yours, install a build for this Python, or report it to its maintainers.";
    case kNarrowDownCrash:
      return "`symdb fix` tries other versions of the packages in question, and `python -X "
             "faulthandler` shows the line that crashes.";
    case kFixSearchPath:
      return "Take it out of the RPATH or RUNPATH, or make it relative to $ORIGIN.";
  }
  return "";
}

}  // namespace

std::string AdviceSentence(Advice advice, const Finding& finding) {
  std::optional<std::string> particular;
  if (finding.setting == Setting::kPackage) particular = ForMaintainer(advice, finding);
  if (IsFromText(finding)) particular = ForPastedError(advice, finding);
  return particular ? *particular : ForUser(advice, finding);
}

}  // namespace symdb
