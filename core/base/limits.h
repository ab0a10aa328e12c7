// What symdb refuses to read. The manual gives users the same figures.
#pragma once

#include <algorithm>
#include <cstdint>

namespace symdb::limits {

inline constexpr uint64_t kMiB = uint64_t{1} << 20;

// For one package.
inline constexpr uint64_t kMembers = 1'000'000;
inline constexpr uint64_t kMemberPathBytes = 4096;
inline constexpr uint64_t kMetadataBytes = 16 * kMiB;
inline constexpr uint64_t kIdentityBytes = 256;  // A name, a version or a build string.
inline constexpr uint64_t kTags = 1024;
inline constexpr uint64_t kPackageSymbolBytes = 2048 * kMiB;
inline constexpr int kZstdWindowLog = 28;
constexpr uint64_t UnpackedBytes(uint64_t packed_bytes) {
  return std::min(65536 * kMiB, 1024 * kMiB + 200 * packed_bytes);
}

// For one binary.
inline constexpr uint64_t kSegments = 1024;
inline constexpr uint64_t kSymbols = 4'000'000;
inline constexpr uint64_t kNameBytes = kMiB;
inline constexpr uint64_t kAllNameBytes = 512 * kMiB;
inline constexpr uint64_t kLinkNameBytes = 4 * kMiB;  // Library names, search paths and versions.
inline constexpr uint64_t kLoadCommandBytes = kMiB;   // Of Mach-O. LLVM checks them pair by pair.
inline constexpr uint64_t kLinkNames = 65536;
inline constexpr uint64_t kTableBytes = 512 * kMiB;  // Held in memory while it is parsed.

// For a list of symbols on standard input.
inline constexpr uint64_t kBatchBytes = 1024 * kMiB;

// For what is fetched.
inline constexpr uint64_t kDownloadBytes = 16384 * kMiB;
inline constexpr uint64_t kListingBytes = 4096 * kMiB;  // A channel's, unpacked.
inline constexpr uint64_t kPageBytes = 512 * kMiB;      // A page of an index.

// For settings, lists of requirements and lock files.
inline constexpr uint64_t kSettingsBytes = 16 * kMiB;
inline constexpr uint64_t kLockBytes = 64 * kMiB;
inline constexpr uint64_t kLockedPackages = 20'000;
inline constexpr uint64_t kLockedVersions = 100;  // Of one package, for one target.
inline constexpr uint64_t kDotsInTomlLine = 4096;
inline constexpr uint64_t kYamlDepth = 100;
constexpr uint64_t ExpandedYamlBytes(uint64_t text_bytes) { return kMiB + 2 * text_bytes; }

// For a published index.
inline constexpr uint64_t kHeadBytes = 16 * kMiB;
inline constexpr uint64_t kPieceBytes = 64 * kMiB;
inline constexpr uint64_t kPieceMemoryBytes = 256 * kMiB;  // Unpacked.

// For diagnosis.
inline constexpr uint64_t kRecordBytes = 256 * kMiB;   // An installed package's record.
inline constexpr uint64_t kReportBytes = 1024 * kMiB;  // A saved environment, unpacked.
inline constexpr uint64_t kReportItems = 2'000'000;    // In all its lists, but for symbols.
inline constexpr uint64_t kPastedBytes = 16 * kMiB;
inline constexpr uint64_t kPastedErrors = 50;
inline constexpr uint64_t kKeptErrorBytes = kMiB;    // The end of a command's standard error.
inline constexpr uint64_t kTraceBytes = 256 * kMiB;  // The loader's trace of all its processes.
inline constexpr uint64_t kFailedOpens = 1000;       // In it, and as many again that found no file.

// For a container image. It also may not unpack to more than UnpackedBytes.
inline constexpr uint64_t kImageFiles = 2'000'000;
inline constexpr uint64_t kImageBinaryBytes =
    4096 * kMiB;  // One, which is in memory while it is read.
inline constexpr uint64_t kImageKeptBytes = 2048 * kMiB;  // Of all tables, records and Python code.

// For `fix`. Options change the first three.
inline constexpr uint64_t kTrials = 40;
inline constexpr uint64_t kTrialMegabytes = 10'000;  // That all trials install, unpacked.
inline constexpr uint64_t kTestSeconds = 120;
inline constexpr uint64_t kInstallerSeconds = 1800;
inline constexpr uint64_t kSpareDiskBytes = 200 * kMiB;  // That no trial may use.

// For demangling one name. A name past these is still stored, and found by its raw text.
inline constexpr uint64_t kMangledBytes = 65536;
inline constexpr uint64_t kDemangledBytes = 4 * kMiB;  // Estimated before printing.
inline constexpr uint64_t kNameDepth = 512;

}  // namespace symdb::limits
