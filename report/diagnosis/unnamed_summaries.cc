// The sentences for a pasted error in which Windows names neither a DLL nor a symbol.
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"

namespace symdb {

std::string UnnamedSummary(const Finding& finding, const Refusal& refusal) {
  std::string who = finding.library.empty() ? "a module" : FileName(finding.library);
  if (finding.consumer_package) Append(who, " (", Label(*finding.consumer_package), ')');
  const std::string provider =
      finding.provider.package ? Label(*finding.provider.package) : "a package that it links";
  const std::string lacks_export =
      Cat("A DLL lacks an export that ", who, " needs, and Windows names neither. ");
  const std::string fails_to_start = Cat("A DLL of ", who, " fails as it starts. ");
  switch (finding.cause) {
    case Cause::kMissingLibrary:
      if (refusal.reason == Refusal::Reason::kDelayedImportFailed)
        return "A DLL that is loaded at its first call is not on PATH, or lacks the function.";
      return Cat("A DLL that ", who, " needs is missing, and Windows does not say which.");
    case Cause::kShadowed:
      return lacks_export + "Another copy of that DLL may be found first.";
    case Cause::kProviderTooNew:
      return Cat(lacks_export, "It may be built for an earlier release of ", provider, '.');
    case Cause::kProviderTooOld:
      return Cat(lacks_export, "It may be built for a later release of ", provider, '.');
    case Cause::kRuntimeTooOld:
      return fails_to_start + "Often the Visual C++ runtime is older than it was built for.";
    case Cause::kLoadOrder:
      return fails_to_start +
             "An earlier import may have loaded an old copy of the Visual C++ runtime.";
    default:
      return Cat("Windows does not load ", who, ", and names no symbol or DLL.");
  }
}

}  // namespace symdb
