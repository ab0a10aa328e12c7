#include "transfer/remove.h"

#include "db/writer.h"
#include "query/inventory.h"

namespace symdb {
namespace {

StatusOr<RemoveResult> Choose(db::Generation generation, const Filter& filter) {
  Catalog catalog(std::move(generation));
  ASSIGN_OR_RETURN(ArtifactsResult listed, ListArtifacts(catalog, false, filter, {.limit = 0}));
  RemoveResult result{.searched = std::move(listed.searched)};
  if (!result.searched.unknown_packages.empty()) return result;
  for (Artifact& artifact : listed.artifacts) result.removed.push_back(std::move(artifact.info));
  return result;
}

}  // namespace

StatusOr<RemoveResult> RemoveArtifacts(const std::string& folder, const Filter& filter,
                                       bool dry_run) {
  if (dry_run) {
    ASSIGN_OR_RETURN(db::Generation generation, db::OpenCurrent(folder));
    ASSIGN_OR_RETURN(RemoveResult result, Choose(std::move(generation), filter));
    result.dry_run = true;
    return result;
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Writer> writer,
                   db::Writer::Open(folder, /*create=*/false));
  ASSIGN_OR_RETURN(RemoveResult result, Choose(writer->generation(), filter));
  for (const ArtifactInfo& artifact : result.removed)
    RETURN_IF_ERROR(writer->Remove(artifact.sha256));
  RETURN_IF_ERROR(writer->Commit());
  return result;
}

}  // namespace symdb
