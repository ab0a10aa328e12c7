#include "report/diagnosis/terms.h"

#include <algorithm>
#include <map>

#include "core/abi/demangle.h"
#include "core/base/escape.h"
#include "core/base/path.h"

namespace symdb {

std::string Label(const PackageRef& package) {
  return package.version.empty() ? package.name : Cat(package.name, ' ', package.version);
}

std::string FileName(std::string_view path) {
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

std::string FilePhrase(const FileRef& file, Setting setting) {
  if (setting != Setting::kEnvironment) return FileName(file.path);
  const std::string where = file.package ? Label(*file.package) : Cat("in ", DirName(file.path));
  return Cat(BaseName(file.path), " (", where, ')');
}

std::string ConsumerPhrase(const Finding& finding) {
  if (finding.consumer.path.empty()) return "a library";
  return FilePhrase(finding.consumer, finding.setting);
}

std::string ProviderPhrase(const Finding& finding) {
  if (finding.provider.path.empty())
    return finding.provider.package ? Label(*finding.provider.package) : "its library";
  if (finding.setting == Setting::kEnvironment)
    return FilePhrase(finding.provider, finding.setting);
  return finding.provider.path;
}

std::string MissingPhrase(const Finding& finding) {
  if (!finding.version_node.empty()) return finding.version_node;
  if (finding.symbols.empty())
    return IsFromText(finding) ? FileName(finding.library) : finding.library;
  if (finding.setting == Setting::kPackage) return SymbolsPhrase(finding.symbols);
  return ShortName(finding.symbols[0]);
}

std::string ShortName(std::string_view symbol) {
  constexpr size_t kLongest = 100;
  const std::string text = DemangleBriefly(symbol);
  return text.size() <= kLongest ? text : text.substr(0, kLongest - 3) + "...";
}

std::string SymbolsPhrase(std::span<const std::string> symbols) {
  if (symbols.size() == 1) return ShortName(symbols[0]);
  return Cat(ShortName(symbols[0]), " and ", Counted(symbols.size() - 1, "more symbol"));
}

std::string VersionsPhrase(Ecosystem ecosystem, std::vector<std::string> versions) {
  constexpr size_t kMostListed = 6;
  std::ranges::sort(versions, [ecosystem](const std::string& a, const std::string& b) {
    return CompareVersions(ecosystem, a, b) < 0;
  });
  versions.erase(std::unique(versions.begin(), versions.end()), versions.end());
  if (versions.size() <= kMostListed) return Join(versions, ", ");
  return Cat(versions.front(), " to ", versions.back(), " (", versions.size(),
             " indexed versions)");
}

std::string BuildsPhrase(std::span<const ArtifactPtr> builds) {
  constexpr size_t kMostPackages = 3;
  std::map<std::pair<Ecosystem, std::string>, std::vector<std::string>> versions;
  for (const ArtifactPtr& build : builds)
    versions[{build->ecosystem, build->name}].push_back(build->version);
  std::vector<std::string> parts;
  parts.reserve(versions.size());
  for (const auto& [package, list] : versions)
    parts.push_back(
        Cat(package.second, " (", Name(package.first), ") ", VersionsPhrase(package.first, list)));
  if (parts.size() > kMostPackages) {
    parts.resize(kMostPackages);
    parts.emplace_back("and more");
  }
  return Join(parts, "; ");
}

std::string RequirementPhrase(const BrokenRequirement& broken) {
  return Cat(Label(broken.package), " requires ", broken.requirement,
             broken.installed ? "" : ", which is not installed");
}

std::vector<std::string> ConflictPhrases(const Fix& fix) {
  std::vector<std::string> phrases;
  phrases.reserve(fix.conflicts.size());
  for (const BrokenRequirement& broken : fix.conflicts)
    phrases.push_back(RequirementPhrase(broken));
  return phrases;
}

std::string RejectionPhrase(const RejectedBuild& rejected) {
  const std::string file = rejected.file.empty() ? "a module" : FileName(rejected.file);
  if (rejected.fails_to_start) return file + " would not start";
  const std::string lacked =
      rejected.symbol.empty() ? rejected.library : ShortName(rejected.symbol);
  return Cat(file, lacked.empty() ? " would be missing" : " would lack ", lacked);
}

std::string RefusalPhrase(const Refusal& refusal) {
  using enum Refusal::Reason;
  if (!refusal.quoted.empty()) return refusal.quoted;
  switch (refusal.reason) {
    case kUnreadable:
      return "it cannot be read";
    case kNotInReport:
      return "the report does not hold it";
    case kFolder:
      return "it is a folder";
    case kEmpty:
      return "it is empty";
    case kLfsPointer:
      return "it is a Git LFS pointer";
    case kStaticArchive:
      return "it is a static archive";
    case kLinkerScript:
      return "it is a linker script";
    case kLinkAsText:
      return "it holds a file name, like a symlink that was saved as text";
    case kCutShort:
      return "it is cut short";
    case kNotElf:
      return "it is no ELF file";
    case kNoLibrary:
      return "it is no library";
    case kNoDynamicSection:
      return "it is an object file or holds only debug information";
    case kDamaged:
      return "it is damaged";
    case kProgram:
      return "it is a program";
    case kMacosBinary:
      return "it is a macOS binary";
    case kWindowsBinary:
      return "it is a Windows binary";
    case kOtherSystem:
      return "it is a binary of another operating system";
    case kOtherArch:
      return Cat("it is for ", refusal.arch ? Name(*refusal.arch) : "another processor");
    case kThirtyTwoBit:
      return "it is a 32-bit binary";
    case kNoOpen:
      return "it was linked with -z nodlopen";
    case kExecutableStack:
      return "it asks for an executable stack, which dlopen refuses from glibc 2.41 on";
    case kStaticTls:
      return Cat("it needs ", Grouped(refusal.amount),
                 " bytes of static TLS, more than is left once a program runs");
    case kPageAlignment:
      return "it is linked for smaller pages than this kernel has";
    case kTooManyLibraries:
      return Cat("it takes the process past symdb's limit of ", refusal.amount, " libraries");
    case kRepeatedSearchPath:
      return "it has a search path twice, which dyld refuses from macOS 15.4 on";
    case kRepeatedNeed:
      return "it names a library twice, which dyld refuses from macOS 15.4 on";
    case kForLaterSystem:
    case kSignature:
    case kPolicy:
    case kDelayedImportFailed:
    case kSomeDllMissing:
    case kSomeSymbolMissing:
    case kStartUpFailed:
    case kUnexplained:
      break;  // There are only the text's own words for these.
  }
  return "";
}

std::string_view IsInstalledPhrase(const Finding& finding) {
  return finding.system.is_imagined ? "would be installed" : "is installed";
}

std::string LibcPhrase(const System& system) {
  if (system.macos.is_known()) return "macOS " + system.macos.Text();
  if (system.os != Os::kLinux) return std::string(ProperName(system.os));
  if (system.glibc_minor == 0) return std::string(Name(system.libc.value_or(Libc::kGlibc)));
  return Cat("glibc 2.", system.glibc_minor);
}

std::string SystemPhrase(const System& system) {
  if (system.arch && system.os != Os::kLinux)
    return Cat(ProperName(system.os), " on ", Name(*system.arch));
  if (!system.arch || !system.libc) return "this system";
  return Cat(Name(*system.arch), " with ", Name(*system.libc));
}

bool NeedsOldStringAbi(const Finding& finding) { return !Contains(finding.symbols[0], "cxx11"); }

std::string Wrapped(std::string_view lead, std::string_view text) {
  constexpr size_t kWidth = 100;
  std::string out(lead);
  size_t column = lead.size();
  const std::string printable = Printable(text);
  for (const std::string_view word : Words(printable)) {
    if (column > lead.size() && column + 1 + word.size() > kWidth) {
      Append(out, '\n', std::string(lead.size(), ' '));
      column = lead.size();
    }
    Append(out, column > lead.size() ? " " : "", word);
    column += word.size() + size_t{column > lead.size()};
  }
  return out + '\n';
}

}  // namespace symdb
