#include "cure/system_search.h"

#include <re2/re2.h>
#include <algorithm>
#include "core/base/limits.h"
#include "installers/steps/steps.h"

namespace symdb::cure {
namespace {

// Empty if apt lists none.
StatusOr<std::string> DebianPackage(const Runner& runner, const std::string& stem,
                                    const std::string& number) {
  const ChildVariables variables = ChildVariables::OfUser();
  if (variables.FindProgram("apt-cache").empty()) return "";
  const std::string start = ReplaceAll(Lower(stem), "_", "-");
  ASSIGN_OR_RETURN(const Ran ran, runner.Run({"apt-cache", "pkgnames", start}, variables,
                                             std::chrono::seconds(limits::kTestSeconds)));
  // A rebuild adds a mark such as t64, v5 or -2.
  const std::string of_number = Cat("-?", RE2::QuoteMeta(number), "(?:[a-z]\\w*|-\\d+)?");
  const RE2 pattern(RE2::QuoteMeta(start) + (number.empty() ? "[\\d.-]*-dev" : of_number));
  std::string shortest;
  for (const std::string_view name : Words(ran.printed)) {
    if (RE2::FullMatch({name.data(), name.size()}, pattern) &&
        (shortest.empty() || name.size() < shortest.size()))
      shortest = name;
  }
  return shortest;
}

StatusOr<std::string> PackageOfLibrary(const Runner& runner, const Finding& finding) {
  static const RE2 kLibrary(R"((lib[\w+.-]+?)\.so(?:\.([\d.]+))?)");
  std::string stem;
  std::string number;
  if (!RE2::FullMatch(finding.library, kLibrary, &stem, &number)) return "";
  const Installer installer = finding.system.installer;
  if (installer == Installer::kApt) return DebianPackage(runner, stem, number);
  if (number.empty()) return "";
  if (installer == Installer::kDnf) return finding.library + "()(64bit)";
  return installer == Installer::kApk ? "so:" + finding.library : "";
}

}  // namespace

Status AddSystemSteps(const Runner& runner, Diagnosis& diagnosis) {
  for (Finding& finding : diagnosis.findings) {
    const auto has_steps = [](const Fix& fix) { return !fix.steps.empty(); };
    if (finding.cause != Cause::kMissingLibrary ||
        finding.library_kind == LibraryKind::kGpuDriver ||
        std::ranges::any_of(finding.fixes, has_steps))
      continue;
    ASSIGN_OR_RETURN(const std::string package, PackageOfLibrary(runner, finding));
    if (package.empty()) continue;
    Fix fix{InstallSystemPackages{finding.system.installer, {package}, /*checked=*/false}};
    AddSteps(finding, fix);
    finding.fixes.insert(finding.fixes.begin(), std::move(fix));
  }
  return OkStatus();
}

}  // namespace symdb::cure
