// The grounds on which a rule names a cause. "It" is the missing symbol, version or library.
//
// Two things follow from a ground, and each is stated by itself. Its place in the enum ranks the
// causes of one failure. IsLikely says whether the cause may be called likely, where no files prove
// it.
#pragma once

#include <cstdint>

namespace symdb {

// From the strongest.
enum class Ground : uint8_t {
  kCertain,                // No other cause is looked for.
  kProviderOutside,        // ldd shows the provider outside the environment.
  kOtherStringAbiAndMore,  // The provider has it for the other std::string, with other differences
                           // too.
  kHostLibraryOutside,     // ldd shows a library of torch or its like outside the environment.
  kRelatedHolder,  // A library of the consumer's package, or of one that it requires, has it.
  kAbsentFromLdd,
  kNumberedName,          // The provider has it under another number.
  kListedBuildsHaveTwin,  // The listed version has it for the other std::string.
  kOtherBuildOption,
  kListedVersionLacksIt,
  kOwnBuildWithTwin,
  kOutsideDeclaredRange,
  kOwnBuild,           // The user built the consumer, and the provider still has it.
  kDistantHolder,      // A library of the system, or of an unrelated package, has it.
  kCondaMixedOrigins,  // conda brings its own copy of all but glibc.
  kRuntimeLacksVersion,
  kIndexedHolder,
  kPastBuiltAgainst,  // The provider is later than the release that the consumer was built with.
  kOwnName,           // It is named like the consumer's own symbols.
  kDroppedAndConsumerIndexed,
  kOnlySuspectOutside,    // ldd shows a library outside the environment, and no provider is known.
  kUsualMeaning,          // The message points to one cause, and does not show it.
  kLinkedAndListed,       // The listed version has it, and is linked.
  kListedVersionHasTwin,  // The listed build may be a vendor's.
  kOnlyTwinIsIndexed,
  kListedAndStillExported,
  kDropped,        // Later versions lack it.
  kStillExported,  // So no change of version explains it.
  kFirstMeaning,   // Of a message with two.
  kLacksVersion,
  kOldString,
  kSecondMeaning,
  kWarning,
  kListedAndMaybeUnlinked,
  kMaybeUnlinked,
  kEarlierBuildsHaveTwin,  // The provider has changed from one std::string to the other.
  kAdded,                  // Earlier versions lack it.
  kAnyLibraryOutside,
  kMixedOrigins,
  kPastLowerBound,  // The declared bound may be only a loose one.
  kOlderThanIndexed,
  kNewString,
  kLinkedOtherCopy,
  kPublishedPlugin,  // An installed extension of torch or its like almost always links that.
  kNothingKnown,
  kListedHasIt,
};

// The others leave a cause only possible.
inline bool IsLikely(Ground ground) {
  switch (ground) {
    case Ground::kAbsentFromLdd:
    case Ground::kCertain:
    case Ground::kCondaMixedOrigins:
    case Ground::kDistantHolder:
    case Ground::kDroppedAndConsumerIndexed:
    case Ground::kHostLibraryOutside:
    case Ground::kIndexedHolder:
    case Ground::kListedBuildsHaveTwin:
    case Ground::kListedVersionLacksIt:
    case Ground::kNumberedName:
    case Ground::kOnlySuspectOutside:
    case Ground::kOtherBuildOption:
    case Ground::kOtherStringAbiAndMore:
    case Ground::kOutsideDeclaredRange:
    case Ground::kOwnBuild:
    case Ground::kOwnBuildWithTwin:
    case Ground::kOwnName:
    case Ground::kPastBuiltAgainst:
    case Ground::kProviderOutside:
    case Ground::kRelatedHolder:
    case Ground::kRuntimeLacksVersion:
    case Ground::kUsualMeaning:
      return true;
    default:
      return false;
  }
}

}  // namespace symdb
