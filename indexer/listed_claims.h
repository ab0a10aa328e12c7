// Whether a download is the file that its listing describes.
//
// A SHA-256 settles that. But a listing may give none, and none can be checked for a wheel that is
// read by ranges. All else that the listing says is then compared.
#pragma once

#include "indexer/package/package_reader.h"
#include "indexer/remote/listing.h"

namespace symdb {

// Its name and version, and a conda package's build. A wheel's name may add a local version.
Status CheckIdentity(const ArtifactInfo& listed, const ArtifactInfo& read);

bool HasListedSize(const ArtifactInfo& listed, const ArtifactInfo& read);

// For a wheel that was read by ranges. Also compares what sound wheels get wrong at times, such as
// their tags, so "no" means only that the hash has to decide.
bool AgreesInFull(const ListedFile& listed, const ArtifactInfo& read, const WheelRecords& records);

// For a file that is there whole: its size, and the hashes of other kinds.
Status CheckWithoutSha256(const ListedFile& listed, const PackageInput& input);

}  // namespace symdb
