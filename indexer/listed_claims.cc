#include "indexer/listed_claims.h"

#include <openssl/sha.h>

#include <algorithm>
#include <set>

#include "core/packaging/headers.h"
#include "core/packaging/package_file_name.h"

namespace symdb {
namespace {

bool HasListedMetadata(const ListedFile& listed, const WheelRecords& records) {
  if (listed.metadata_hash.empty()) return true;
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const uint8_t*>(records.metadata.data()), records.metadata.size(),
         reinterpret_cast<uint8_t*>(hash.data()));
  return ToHex(hash) == Lower(listed.metadata_hash);
}

// An index may reorder and respace the clauses.
std::set<std::string> ClausesOf(std::string_view specifiers) {
  std::set<std::string> clauses;
  for (const std::string_view clause : Split(specifiers, ','))
    clauses.insert(ReplaceAll(clause, " ", ""));
  return clauses;
}

// What some tags say of a wheel's Python and of its platform. "manylinux" and "linux" are one,
// since wheels are renamed so after they are built.
struct TagClaims {
  std::set<std::string> abis;
  std::set<Platform> platforms;

  void Add(const std::string& tag) {
    const std::vector<std::string_view> fields = Split(tag, '-');
    if (fields.size() == 3 && fields[1].starts_with("cp")) abis.emplace(fields[1]);
    for (const Platform platform : ClaimedPlatforms(tag)) platforms.insert(platform);
  }
};

template <class Set>
bool Contradict(const Set& a, const Set& b) {
  return !a.empty() && !b.empty() && std::ranges::find_first_of(a, b) == a.end();
}

bool HasListedTags(const ArtifactInfo& listed, const WheelRecords& records) {
  TagClaims named;
  TagClaims own;
  for (const std::string& tag : listed.tags) named.Add(tag);
  for (const std::string& line : Headers(records.wheel).All("tag")) {
    for (const std::string& tag : ExpandTags(line)) own.Add(tag);
  }
  return !Contradict(named.abis, own.abis) && !Contradict(named.platforms, own.platforms);
}

}  // namespace

Status CheckIdentity(const ArtifactInfo& listed, const ArtifactInfo& read) {
  if (read.ecosystem != listed.ecosystem || NormalizeName(read.name) != NormalizeName(listed.name))
    return Damaged("it is listed as ", listed.name, ", and its metadata says ", read.name);
  // A wheel's file name may have "_" for the "+" or "-" of its version.
  const auto as_in_file_name = [](const std::string& version) {
    return NormalizeName(ReplaceAll(version, "+", "_"));
  };
  if (CompareVersions(listed.ecosystem, listed.version, read.version) != 0 &&
      as_in_file_name(listed.version) != as_in_file_name(read.version) &&
      PublicVersion(listed.version) != read.version)
    return Damaged("it is listed as version ", listed.version, ", and its metadata says ",
                   read.version);
  if (listed.ecosystem == Ecosystem::kConda && !listed.build.empty() && listed.build != read.build)
    return Damaged("it is listed as build ", listed.build, ", and its metadata says ", read.build);
  return OkStatus();
}

bool HasListedSize(const ArtifactInfo& listed, const ArtifactInfo& read) {
  return listed.size == 0 || listed.size == read.size;
}

bool AgreesInFull(const ListedFile& listed, const ArtifactInfo& read, const WheelRecords& records) {
  const ArtifactInfo& claimed = listed.info;
  const bool has_listed_python =
      claimed.requires_python.empty() ||
      ClausesOf(claimed.requires_python) == ClausesOf(read.requires_python);
  return CheckIdentity(claimed, read).ok() &&
         CompareVersions(claimed.ecosystem, claimed.version, read.version) == 0 &&
         HasListedSize(claimed, read) && has_listed_python && HasListedMetadata(listed, records) &&
         HasListedTags(claimed, records);
}

Status CheckWithoutSha256(const ListedFile& listed, const PackageInput& input) {
  if (!HasListedSize(listed.info, {.size = input.size}))
    return Damaged("it has ", Grouped(input.size), " bytes, not the listed ",
                   Grouped(listed.info.size));
  if (!input.records->metadata.empty() && !HasListedMetadata(listed, *input.records))
    return Damaged("its METADATA does not have the published hash");
  const std::vector<std::string_view> parts = Split(listed.other_hash, '=');
  if (parts.size() != 2) return OkStatus();
  const StatusOr<std::string> hash = HashFile(input.path, input.monitor, std::string(parts[0]));
  if (absl::IsInvalidArgument(hash.status())) return OkStatus();  // Such as "#egg=name".
  RETURN_IF_ERROR(hash.status());
  if (ToHex(*hash) == Lower(parts[1])) return OkStatus();
  return Damaged("its ", parts[0], " hash is ", ToHex(*hash), ", not the published ", parts[1]);
}

}  // namespace symdb
