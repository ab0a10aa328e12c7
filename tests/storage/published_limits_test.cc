// What a published index may make its reader fetch and unpack: see docs/limits.md.
#include <zstd.h>

#include "core/base/limits.h"
#include "db/block_format.h"
#include "db/published/layout.h"
#include "support.h"

namespace symdb::db {
namespace {

std::string PackedZeros(size_t count) {
  constexpr char kZstdBlock = 7;
  const std::string zeros(count, '\0');
  std::string frame(limits::kMiB, '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), zeros.data(), zeros.size(), 1));
  std::string stored;
  PutVarint(stored, count);
  return stored + frame + kZstdBlock;
}

TEST(PublishedLimits, NoPieceOrListOfPiecesHasMoreThan64MiB) {
  for (const bool fits : {true, false}) {
    const PieceRef ref{.size = 64 * limits::kMiB + (fits ? 0 : 1)};
    const PieceListing listing{.pieces = {ref}, .bundles = {Digest{}}};
    EXPECT_EQ(PieceListing::Decode(listing.Encode()).ok(), fits);
    const PublishedHead head{.runs = {{ref}}};
    EXPECT_EQ(PublishedHead::Decode(head.Encode(nullptr), nullptr).ok(), fits);
  }
}

TEST(PublishedLimits, NoBlockUnpacksToMoreThan256MiB) {
  EXPECT_TRUE(UnpackBlock(PackedZeros(255 * limits::kMiB)).ok());
  EXPECT_FALSE(UnpackBlock(PackedZeros(256 * limits::kMiB + 1)).ok());
}

}  // namespace
}  // namespace symdb::db
