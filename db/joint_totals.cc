#include "db/joint_totals.h"

#include <absl/container/flat_hash_set.h>

#include "db/coding.h"
#include "db/keys.h"

namespace symdb::db {

StatusOr<JointTotals> CountTogether(JointReader& reader) {
  constexpr uint64_t kMostArtifactsCompared = 4000;  // In each layer.
  JointTotals totals;
  for (const Reader& layer : reader.readers()) {
    totals.artifacts = std::max(totals.artifacts, layer.totals().artifacts);
    totals.packages = std::max(totals.packages, layer.totals().packages);
  }
  if (reader.readers().size() == 1) return totals;
  totals.exact = totals.artifacts <= kMostArtifactsCompared;
  if (!totals.exact) return totals;

  absl::flat_hash_set<uint64_t> hashes;
  absl::flat_hash_set<uint64_t> packages;
  hashes.reserve(2 * totals.artifacts);
  for (const Reader& layer : reader.readers()) {
    RETURN_IF_ERROR(layer.store().Scan(keys::kHashes, [&](auto key, auto value) {
      hashes.insert(TextHash()(key));
      packages.insert(TextHash()(Decoder(value).Text()));
      return OkStatus();
    }));
  }
  return JointTotals{hashes.size(), packages.size()};
}

}  // namespace symdb::db
