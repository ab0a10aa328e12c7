// The sentences for failures that are not the loader's.
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"

namespace symdb {
namespace {

std::string WhoStarts(const Finding& finding) {
  if (finding.consumer_package) return Label(*finding.consumer_package);
  return finding.consumer.path.empty() ? "A module" : FileName(finding.consumer.path);
}

std::string WhoProvides(const Finding& finding, const FailedStart& start) {
  return finding.provider.package ? Label(*finding.provider.package) : start.provider;
}

std::string NumpySummary(const Finding& finding, const FailedStart& start) {
  const bool too_new = start.reason == FailedStart::Reason::kNumpyTooNew;
  std::string built_for =
      start.wanted.empty() ? "a later NumPy" : Cat("NumPy ", start.wanted, " or later");
  if (too_new) built_for = "NumPy 1.x";
  std::string installed = too_new ? "NumPy 2" : "an earlier one";
  if (finding.provider.package && !finding.provider.package->version.empty())
    installed = Label(*finding.provider.package);
  return Cat(WhoStarts(finding), " is built for ", built_for, ", and ", installed, ' ',
             IsInstalledPhrase(finding), '.');
}

std::string CudaSummary(const Finding& finding, const FailedStart& start) {
  const std::string provider = WhoProvides(finding, start);
  if (!finding.library.empty())
    return Cat(WhoStarts(finding), " is built for CUDA, and ", provider, " for the CPU alone.");
  if (start.wanted.empty())
    return Cat(WhoStarts(finding), " and ", provider, " are built for different versions of CUDA.");
  return Cat(WhoStarts(finding), " is built for CUDA ", start.wanted, ", and ", provider,
             " for CUDA ", start.found, '.');
}

std::string SecondCopySummary(const Finding& finding, const FailedStart& start) {
  if (start.copies.size() == 2 && start.copies[0] == start.copies[1])
    return Cat("Two copies of ", start.copies[0], " are loaded, and they cannot share a process.");
  if (start.copies.size() == 2)
    return Cat("Both ", start.copies[0], " and ", start.copies[1],
               " are loaded, and they cannot share a process.");
  if (start.copies.size() == 1)
    return Cat(WhoProvides(finding, start), " brings its own ", start.wanted,
               ", which gets in the way of the program's.");
  return Cat("Two libraries in the process each hold a copy of the code that registers ",
             start.wanted, '.');
}

std::string OldRuntimeSummary(const Finding& finding, const FailedStart& start) {
  const auto* earlier = finding.Get<EarlierImport>();
  const std::string gets =
      earlier != nullptr ? Cat("after ", FilePhrase(earlier->module, finding.setting), " it gets")
                         : "gets";
  return Cat(ConsumerPhrase(finding), " needs version ", start.wanted,
             " of the Visual C++ runtime, and ", gets, ' ', start.found, ", in ",
             ProviderPhrase(finding), ". It crashes when it locks a mutex.");
}

std::string EntryPointSummary(const Finding& finding, const FailedStart& start) {
  // A traceback names only the code that imports it.
  std::string module = IsFromText(finding) ? "A compiled module" : FileName(finding.consumer.path);
  if (finding.consumer_package && !IsFromText(finding))
    Append(module, " of ", Label(*finding.consumer_package));
  return Cat(module, " does not export ", start.wanted, ", which Python calls to import it.",
             start.found.empty() ? "" : Cat(" It exports ", start.found, '.'));
}

}  // namespace

std::string SummaryOf(const Finding& finding, const FailedStart& start) {
  using enum FailedStart::Reason;
  const std::string who = WhoStarts(finding);
  const std::string provider = WhoProvides(finding, start);
  const std::string file =
      finding.consumer.path.empty() ? "its own code" : FileName(finding.consumer.path);
  switch (start.reason) {
    case kNumpyTooNew:
    case kNumpyTooOld:
      return NumpySummary(finding, start);
    case kOtherCuda:
      return CudaSummary(finding, start);
    case kSecondCopy:
      return SecondCopySummary(finding, start);
    case kOldCppRuntime:
      return OldRuntimeSummary(finding, start);
    case kNoEntryPoint:
      return EntryPointSummary(finding, start);
    case kHiddenLoadError:
      return Cat(who,
                 " could not load its library, and hides the reason. As a rule it was built for "
                 "another version than the installed ",
                 provider, '.');
    case kQtPlugin:
      return Cat("Qt's plug-in for ", start.wanted,
                 " needs a system library that is not installed.");
    case kNoDisplay:
      return "Qt finds no display to show a window on. No library is missing.";
    case kCythonFunction:
      return Cat(who, " calls ", start.wanted, " through Cython, and ", provider,
                 " does not have it.");
    case kCythonLayout:
      return Cat(who, " was compiled against another version than the installed ", provider, '.');
    case kIllegalInstruction:
      return Cat("The program used an instruction that this processor lacks",
                 finding.consumer.path.empty() ? "" : ", in or after " + file, '.');
    case kCrash:
      return Cat("The program crashed", finding.consumer.path.empty() ? "" : " in or after " + file,
                 ", and no library failed to load.");
    case kException:
      break;
  }
  return Cat(who, " raises an exception as it is imported, and no library failed to load.");
}

}  // namespace symdb
