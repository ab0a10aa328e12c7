#include "core/results/note.h"
#include "core/base/text.h"

namespace symdb {

bool IsUnseenPackage(const Unchecked& item) {
  using enum Unchecked::Kind;
  return item.kind == kUnindexedLocked || item.kind == kOtherBuildOfLocked ||
         item.kind == kUnbuiltLocked || item.kind == kUnlockedDependency ||
         item.kind == kUnreadableLocked || item.kind == kLocalLocked;
}

bool IsUnseenCode(const Unchecked& item) {
  using enum Unchecked::Kind;
  const bool has_unknown_platform = item.kind == kNoBinaries && !item.subject.empty();
  return IsUnseenPackage(item) || has_unknown_platform || item.kind == kUnindexedLibrary ||
         item.kind == kUnsearchedLibrary || item.kind == kUnindexedLibrarySymbols ||
         item.kind == kIncompleteBuild || item.kind == kMadeForOther;
}

bool StandsInWayOfPass(const Unchecked& item) {
  return IsUnseenCode(item) && !item.is_accepted && item.kind != Unchecked::Kind::kLocalLocked;
}

std::string IdOfUnseen(const Unchecked& item) {
  if (item.kind == Unchecked::Kind::kMadeForOther)
    return Cat("unchecked ", item.subject, ' ', item.names[0], " with ", item.names[1]);
  return "unchecked " + (item.subject.empty() ? item.file : item.subject);
}

bool IsGapInTrace(const Unchecked& item) {
  using enum Unchecked::Kind;
  return item.kind == kNoTrace || item.kind == kNoRoomForTrace || item.kind == kOwnTrace;
}

std::string_view CodeOf(Unchecked::Kind kind) {
  using enum Unchecked::Kind;
  switch (kind) {
    case kNoBinaries:
    case kNoModules:
      return "nothing-found";
    case kOtherPlatform:
      return "other-platform";
    case kPrograms:
      return "programs";
    case kPythonApi:
      return "python-api";
    case kAssumedPreload:
    case kOpenersSymbols:
      return "assumed";
    case kOptionalPart:
    case kUnloadableFile:
      return "optional";
    case kUnindexedDependencies:
    case kUnindexedLibrary:
    case kUnsearchedLibrary:
    case kUnindexedLibrarySymbols:
    case kIncompleteBuild:
    case kUnindexedLocked:
    case kOtherBuildOfLocked:
    case kUnreadableLocked:
    case kUnlockedDependency:
      return "not-indexed";
    case kUnbuiltLocked:
    case kLocalLocked:
      return "no-wheel";
    case kUnresolved:
      return "not-resolved";
    case kLeftOutOfLock:
    case kLeftOutOfPick:
    case kEarlierProblems:
      return "left-out";
    case kHostLibraries:
    case kDelayedLibraries:
      return "host";
    case kFailedFetch:
      return "fetch";
    case kUnindexedVersions:
    case kUnindexedPackage:
    case kNewerUnindexed:
    case kNewerNotOffered:
      return "other-versions";
    case kRunTime:
    case kMadeForOther:
    case kLaterImports:
    case kFailingOutsideImports:
      return "run-time";
    case kUnreadableIndex:
      return "index";
    case kGoneFile:
      return "gone-file";
    case kBrokenRequirement:
      return "requirement";
    case kNoTrace:
    case kNoRoomForTrace:
    case kOwnTrace:
    case kLaterFailedOpens:
    case kEarlierErrorText:
      return "trace";
    case kEnvironment:
      return "environment";
  }
  return "";
}

}  // namespace symdb
