// A zip member that is packed with LZMA, which pip installs and Debian's libzip does not decode.
#pragma once

#include "indexer/package/zip_archive.h"

namespace symdb {

// `entry` must outlive it.
std::unique_ptr<ByteStream> UnpackLzmaMember(std::unique_ptr<ByteStream> packed,
                                             const ZipEntry& entry);

}  // namespace symdb
