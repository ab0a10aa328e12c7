// What the wheel and conda readers share: the sink for their members.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "core/records/artifact.h"
#include "indexer/object/member_scan.h"
#include "indexer/package/package_reader.h"

namespace symdb {

// How often a member is read in search of its tables. See Image.
inline constexpr int kMostPasses = 5;

// Fails if a package of `packed_size` bytes may not have so many members, or unpack to so much.
Status CheckPackageSize(uint64_t packed_size, uint64_t members, uint64_t unpacked_bytes);

// Whether the name alone suggests a library: "x.so", "x.so.1.2", "x.a".
bool NamedLikeBinary(std::string_view path);

// Gathers a package's members. Of several with one path the last counts, as when they are unpacked.
// Thread-safe.
class Collector {
 public:
  explicit Collector(const PackageInput& input);

  // Shows it a member before that is scanned, in case it is Python code. The reader stays in place.
  void PeekAtCode(std::string_view path, uint64_t size, StreamReader& reader);
  Status AddFile(const std::string& path, MemberScan scan);
  void AddSymlink(const std::string& path, std::string target);
  Status AddHardLink(const std::string& path, const std::string& target);

  // The members that need another pass, with the ranges that each still wants.
  std::map<std::string, std::vector<ByteRange>> Unfinished() const;

  // Fills in the members, and what the artifact's summary derives from them. `claimed` are its
  // platform tags or its subdir.
  using InstalledPath = std::function<std::string(std::string_view path)>;
  void Finish(const InstalledPath& installed_path, const std::vector<std::string>& claimed,
              Artifact& artifact);

 private:
  Status Count(const MemberScan& scan, bool with_tables);

  mutable std::mutex mutex_;
  std::map<std::string, MemberScan> files_;  // Only those that are, or look like, binaries.
  std::map<std::string, std::string> symlinks_;
  std::optional<LoadingCalls> calls_;  // If they are asked for, and no file was too long.
  uint64_t bytes_ = 0;
};

}  // namespace symdb
