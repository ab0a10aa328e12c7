#include "transfer/published/old_editions.h"

#include <algorithm>
#include <set>

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "db/coding.h"
#include "db/old_secrets.h"
#include "db/published/blocks.h"

namespace symdb {
namespace {

constexpr std::string_view kCleanMark = "no secrets\n";

// A listing of pieces is no series of blocks, and so holds none.
bool PieceHoldsSecret(std::string_view piece) {
  db::Changes changes;
  for (db::Decoder blocks(piece); blocks.ok() && !blocks.done();) {
    if (!changes.AddBlock(blocks.Text()).ok()) break;
  }
  return std::ranges::any_of(changes.all(), [](const db::Batch::Change& change) {
    return db::HoldsSecret(change.key, change.value);
  });
}

}  // namespace

StatusOr<bool> HasPiecesWithSecrets(const std::string& folder, const File& lock,
                                    const db::Edition& current) {
  ASSIGN_OR_RETURN(const std::string mark, lock.ReadAt(0, kCleanMark.size()));
  if (mark == kCleanMark) return false;
  std::set<db::Digest> clean;
  for (const auto& file : current.files) {
    for (const auto& [digest, size] : file->Files()) clean.insert(digest);
  }
  for (const std::string& path : Glob(folder, "pieces/*/*")) {
    const std::optional<db::Digest> digest = db::DigestOfPath(path.substr(path.rfind("pieces/")));
    if (digest && !clean.contains(*digest) &&
        PieceHoldsSecret(ReadFile(path, limits::kPieceBytes).value_or("")))
      return true;
  }
  return false;
}

Status MarkAsClean(File& lock) { return lock.WriteAt(0, kCleanMark); }

}  // namespace symdb
