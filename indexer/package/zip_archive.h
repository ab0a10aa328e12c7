#pragma once

#include <memory>
#include <string>
#include <vector>

#include <optional>
#include "core/os/file.h"
#include "indexer/object/byte_stream.h"
#include "indexer/package/package_reader.h"
#include "indexer/package/skim/packed_member.h"

struct zip;

namespace symdb {

struct ZipEntry {
  uint64_t index;
  std::string name;
  uint64_t size;
  uint64_t packed_size;
  uint32_t crc;
  uint16_t method;
  uint64_t modified;  // In seconds since 1970. A zip file has no time zone, so UTC is assumed.
};

// A zip file, by its central directory. libzip finds the members, and ISA-L inflates them.
// Not thread-safe: each thread opens its own.
class ZipArchive {
 public:
  static StatusOr<ZipArchive> Open(const PackageInput& input);  // Which must outlive it.

  // The files, without the folders.
  StatusOr<std::vector<ZipEntry>> List() const;

  // The member's content; its size and CRC are checked at the end. The stream starts with a small
  // read, so that a look at its first bytes is cheap. It must not outlive the archive or `entry`,
  // and a thread may have only one deflated member open.
  StatusOr<std::unique_ptr<ByteStream>> Read(const ZipEntry& entry, ReadMonitor& monitor);

  // For an input that is skimmed. Nothing unless the member is deflated or stored.
  std::optional<PackedMember> Packed(const ZipEntry& entry);

  // Where the member's header starts. Reads nothing.
  std::optional<uint64_t> OffsetOf(const ZipEntry& entry);

 private:
  struct Source;

  struct Closer {
    void operator()(zip* archive) const;
  };
  std::shared_ptr<Source> source_;
  std::unique_ptr<zip, Closer> zip_;
};

}  // namespace symdb
