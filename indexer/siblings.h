// Members that were read in another wheel of the same package.
//
// pyarrow's wheels for Python 3.11 and 3.12 hold the same libarrow. The zip directory gives each
// member's CRC and size, and the index notes under those which artifact has it. They are only the
// uploader's word, so they count within one package of one source.
#pragma once

#include "db/reader.h"
#include "indexer/package/zip_archive.h"

namespace symdb {

// Empty for a member that is too small to be worth a note.
std::string MemberKey(const ArtifactInfo& listed, const ZipEntry& entry);

// The records of the members that the index has, by their positions in the directory. Their tables
// are empty: the writer finds each by its hash.
std::map<uint64_t, std::vector<Binary>> KnownMembers(const db::Reader& reader,
                                                     const ArtifactInfo& listed,
                                                     std::span<const ZipEntry> entries);

}  // namespace symdb
