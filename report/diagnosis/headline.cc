// The first line of a finding, which speaks of packages where the summary speaks of files.
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"

namespace symdb {

std::optional<PackageRef> ProviderPackageOf(const Finding& finding) {
  const auto* other = finding.Get<OtherCopy>();
  if (finding.provider.package || other == nullptr) return finding.provider.package;
  return other->package;
}

std::string HeadlineOf(const Finding& finding) {
  const std::optional<PackageRef>& provider = finding.provider.package;
  const auto* start = finding.Get<FailedStart>();
  const auto* broken = finding.Get<BrokenRequirement>();
  const bool by_age =
      finding.cause == Cause::kProviderTooNew || finding.cause == Cause::kProviderTooOld;
  const bool speaks_of_packages =
      start != nullptr && !by_age && (start->copies.size() < 2 || !provider);
  if (finding.setting == Setting::kPackage || !finding.consumer_package || speaks_of_packages ||
      finding.Get<Flaw>() != nullptr || finding.cause == Cause::kWrongRelease)
    return SummaryOf(finding);

  const std::string consumer = Label(*finding.consumer_package);
  const std::string failing =
      Cat(finding.breaks_only_a_part ? "A compiled part of " : "", consumer);
  const bool sure = finding.confidence != Confidence::kUnknown;
  const auto* missing = finding.Get<MissingLibraries>();
  if (missing != nullptr && missing->of_several_packages)
    return consumer + " and others need libraries that they do not bring along.";
  if (missing != nullptr && sure)
    return Cat(consumer, " needs ", missing->names.size() == 1 ? "a library" : "libraries",
               " that it does not bring along.");
  if (const std::optional<PackageRef> shadowed = ProviderPackageOf(finding);
      !provider && shadowed) {
    return Cat(consumer, " gets ", FileName(finding.provider.path), " from ",
               DirName(finding.provider.path), ", and not from ", Label(*shadowed), '.');
  }
  if (!provider || provider->name == finding.consumer_package->name)
    return IsFromText(finding) ? SummaryOf(finding) : failing + " does not load.";
  if (broken != nullptr && broken->installed && broken->package == finding.consumer_package)
    return Cat(RequirementPhrase(*broken), ", and ", Label(*provider), ' ',
               IsInstalledPhrase(finding), '.');
  if (provider->version.empty() && finding.cause == Cause::kMissingLibrary)
    return Cat(consumer, " needs a library of ", provider->name, '.');
  if (by_age) {
    return Cat(Label(*provider), sure ? " is too " : " may be too ",
               finding.cause == Cause::kProviderTooNew ? "new" : "old", " for ", consumer, '.');
  }
  if (IsFromText(finding)) return SummaryOf(finding);
  return Cat(failing, " does not load with ", Label(*provider), '.');
}

}  // namespace symdb
