// How strongly its facts point to a cause. Of the causes that the rules find for one failure, the
// heaviest comes first, and between equals the one that is earlier in the table.
#pragma once

namespace symdb::weight {

// No other cause is looked for.
inline constexpr int kCertain = 100;
// From here on, a cause that files do not prove is called likely. Below, it is only possible.
inline constexpr int kLikely = 70;

// --- Where the files were read, and leave room for another cause.
inline constexpr int kOtherStringAbiAndMore = 97;  // The relative differs in other ways too.
inline constexpr int kRelatedHolder = 96;
inline constexpr int kNumberedName = 94;
inline constexpr int kOtherBuildOption = 92;
inline constexpr int kOutsideDeclaredRange = 88;
inline constexpr int kDistantHolder = 86;  // Of the system, or of an unrelated package.
inline constexpr int kIndexedHolder = 80;
inline constexpr int kPastBuiltAgainst =
    78;                                     // The provider is later than the declared lower bound,
inline constexpr int kPastLowerBound = 50;  // which may be only a loose one.
inline constexpr int kOwnName = 75;

// --- shadowed, from a text.
inline constexpr int kProviderOutside = 98;     // ldd shows the provider outside the environment,
inline constexpr int kHostLibraryOutside = 96;  // or a library of torch or its like,
inline constexpr int kOnlySuspectOutside = 72;  // or any library, and no provider is known,
inline constexpr int kAnyLibraryOutside = 50;   // or one is.
inline constexpr int kCondaMixedOrigins = 85;   // conda brings its own copy of all but glibc.
inline constexpr int kMixedOrigins = 50;
inline constexpr int kLinkedAndListed = 69;  // The listed version has it, and is linked.
inline constexpr int kListedHasIt = 40;
inline constexpr int kLinkedOtherCopy = 45;

// --- dual-abi, from a text.
inline constexpr int kListedBuildsHaveTwin = 92;
inline constexpr int kOwnBuildWithTwin = 89;
inline constexpr int kListedVersionHasTwin = 69;  // But the listed build may be a vendor's.
inline constexpr int kOnlyTwinIsIndexed = 68;
inline constexpr int kOldString = 62;
inline constexpr int kNewString = 48;

// --- provider-too-new, provider-too-old and runtime-too-old, from a text.
inline constexpr int kListedVersionLacksIt = 90;
inline constexpr int kRuntimeLacksVersion = 80;
inline constexpr int kDroppedAndConsumerIndexed = 74;
inline constexpr int kDropped = 66;
inline constexpr int kLacksVersion = 65;
inline constexpr int kAdded = 55;
inline constexpr int kOlderThanIndexed = 50;

// --- underlinked, from a text.
inline constexpr int kAbsentFromLdd = 95;
inline constexpr int kOwnBuild = 88;
inline constexpr int kListedAndMaybeUnlinked = 60;
inline constexpr int kMaybeUnlinked = 58;
inline constexpr int kStillExportedBonus = 8;  // So no change of version explains it.

// --- A message that points to one cause, and does not show it.
inline constexpr int kUsualMeaning = 72;

// --- A message with two meanings.
inline constexpr int kFirstMeaning = 65;
inline constexpr int kSecondMeaning = 60;

inline constexpr int kWarning = 60;
inline constexpr int kNothingKnown = 45;

}  // namespace symdb::weight
