#include "transfer/merge.h"

#include "core/os/paths.h"
#include "core/packaging/secrets.h"
#include "db/writer.h"
#include "transfer/snapshot.h"

namespace symdb {
namespace {

// A reading that its hash covers wins, then a better one, and otherwise the newer observation. The
// bytes settle a tie.
auto Merit(const Artifact& artifact) {
  const ArtifactInfo& info = artifact.info;
  return std::tuple(!info.ranged, info.reader_version, !info.skimmed,
                    UINT32_MAX - info.unreadable_count, info.observed, db::Encode(info),
                    db::Encode(artifact.contents));
}

StatusOr<File> OpenSource(const std::string& source, const std::string& folder,
                          const Downloader& download, const ArtifactTest& is_news) {
  if (Contains(source, "://")) return download(source);
  if (source == "-") return File::StandardInput();
  if (!IsFolder(source)) return File::Open(source);
  ASSIGN_OR_RETURN(db::Generation generation, db::OpenCurrent(source));
  Catalog catalog(std::move(generation));
  ASSIGN_OR_RETURN(File file, File::Temporary(folder));
  RETURN_IF_ERROR(WriteSnapshot(catalog, {}, file, is_news).status());
  file.Rewind();
  return file;
}

}  // namespace

StatusOr<MergeResult> Merge(const std::string& folder, std::span<const std::string> sources,
                            const Downloader& download) {
  for (const std::string& source : sources) {
    if (source != "-" && !Contains(source, "://") && !CanRead(source))
      return SystemError("cannot read ", source);
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Writer> writer,
                   db::Writer::Open(folder, /*create=*/true));
  writer->Withhold();
  MergeResult result;
  bool is_present = false;
  const auto is_news = [&](const Artifact& artifact) -> StatusOr<bool> {
    ASSIGN_OR_RETURN(const std::optional<Artifact> present, writer->Find(artifact.info.sha256));
    is_present = present.has_value();
    const bool is_known = present && Merit(*present) >= Merit(artifact);
    if (is_known) ++result.unchanged;
    return !is_known;
  };
  const auto take = [&](const Artifact& artifact) -> Status {
    ASSIGN_OR_RETURN(const bool is_wanted, is_news(artifact));
    if (!is_wanted) return OkStatus();
    ++(is_present ? result.replaced : result.added);
    RETURN_IF_ERROR(writer->Add(artifact));
    return writer->pending_bytes() > db::kCommitBytes ? writer->Commit() : OkStatus();
  };
  for (const std::string& source : sources) {
    StatusOr<File> file = OpenSource(source, folder, download, is_news);
    RETURN_IF_ERROR(InContext(Cat("nothing was merged: ", PublicAddress(source)),
                              file.ok() ? ReadSnapshot(*file, take) : file.status()));
  }
  RETURN_IF_ERROR(writer->Release());
  result.totals = writer->generation().meta.totals;
  return result;
}

}  // namespace symdb
