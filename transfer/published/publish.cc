#include "transfer/published/publish.h"

#include <ctime>
#include <map>
#include <set>

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "db/published/edition.h"
#include "transfer/published/old_editions.h"

namespace symdb {
namespace {

constexpr std::string_view kPublishLock = ".symdb.lock";

StatusOr<File> LockFolder(const std::string& folder) {
  if (Exists(JoinPath(folder, "symdb.head")))
    return Invalid(folder, " is an index: publish into another folder");
  // Pruning deletes files in these two, so they must be symdb's own.
  if (!Exists(JoinPath(folder, kPublishLock)) &&
      !Exists(JoinPath(folder, db::kPublishedHeadFile)) &&
      (Exists(JoinPath(folder, "pieces")) || Exists(JoinPath(folder, "heads"))))
    return Invalid(folder, " has a folder pieces or heads that symdb did not make");
  if (!MakeFolders(folder)) return SystemError("cannot create ", folder);
  ASSIGN_OR_RETURN(File lock, File::Open(JoinPath(folder, kPublishLock), File::Mode::kUpdate));
  if (lock.TryExclusiveLock() == File::Lock::kBusy)
    return absl::UnavailableError(Cat("another symdb process is publishing to ", folder));
  MakeFolder(folder + "/heads");
  return lock;
}

StatusOr<db::PublishedHead> ReadPublishedHead(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string file, ReadFile(path, limits::kHeadBytes));
  StatusOr<db::PublishedHead> head = db::PublishedHead::Decode(file, nullptr);
  RETURN_IF_ERROR(InContext(path, head.status()));
  return head;
}

// If the current one is damaged or gone, its newest sound copy.
StatusOr<db::PublishedHead> PreviousHead(const std::string& folder) {
  StatusOr<db::PublishedHead> current = ReadPublishedHead(JoinPath(folder, db::kPublishedHeadFile));
  if (current.ok()) return current;
  db::PublishedHead newest;
  for (const std::string& path : Glob(folder, "heads/*")) {
    StatusOr<db::PublishedHead> head = ReadPublishedHead(path);
    if (head.ok() && head->serial > newest.serial) newest = *std::move(head);
  }
  // It may be the work of a later symdb, or another program's file.
  if (newest.serial == 0 && absl::IsFailedPrecondition(current.status())) return current;
  return newest;
}

// A web server's ETag may be made of the file's size and the second of its last change. Two heads
// with the same would leave readers with the first.
Status ReplaceHead(const std::string& path, const std::string& content) {
  const uint64_t before = FactsOfFile(path).value_or(FileFacts()).modified_seconds();
  return ReplaceContent(path, [&](File& file) {
    RETURN_IF_ERROR(file.Write(content));
    file.SetModified(std::max<uint64_t>(std::time(nullptr), before + 1));
    return OkStatus();
  });
}

// A piece that is there is compared, so that publishing again mends a damaged folder.
Status WritePiece(const std::string& path, const std::string& bytes, PublishResult& result) {
  if (ReadFile(path, bytes.size()).value_or("") == bytes) return OkStatus();
  MakeFolders(std::string(DirName(path)));
  const std::string draft = path + ".tmp";
  ASSIGN_OR_RETURN(File file, File::Open(draft, File::Mode::kOverwrite));
  RETURN_IF_ERROR(file.Write(bytes));
  if (!RenamePath(draft, path)) return SystemError("cannot write ", path);
  ++result.written.files;
  result.written.bytes += bytes.size();
  return OkStatus();
}

Status AddFilesOfHead(const std::string& folder, const db::PublishedHead& head,
                      std::set<db::Digest>& files) {
  for (const db::RunListings& run : head.runs) {
    for (const db::PieceRef& ref : run) {
      if (!files.insert(ref.digest).second) continue;
      ASSIGN_OR_RETURN(const std::string bytes,
                       ReadFile(JoinPath(folder, db::PiecePath(ref.digest)), ref.size));
      ASSIGN_OR_RETURN(const db::PieceListing listing, db::PieceListing::Decode(bytes));
      for (const db::PieceRef& piece : listing.pieces) files.insert(piece.digest);
      files.insert(listing.bundles.begin(), listing.bundles.end());
    }
  }
  return OkStatus();
}

// Deletes the heads that are too old, and gives the files that the others need.
StatusOr<std::set<db::Digest>> PruneHeads(const std::string& folder,
                                          const db::PublishedHead& current, uint64_t days) {
  const std::optional<FolderEntries> heads = ReadFolder(folder + "/heads");
  if (!heads) return SystemError("cannot list the earlier heads");
  std::map<uint64_t, std::string, std::greater<>> paths;
  for (const auto& [name, type] : *heads) {
    const std::optional<uint64_t> serial = ParseUnsigned(name);
    if (serial && *serial < current.serial) paths[*serial] = Cat(folder, "/heads/", name);
  }
  std::set<db::Digest> needed;
  RETURN_IF_ERROR(AddFilesOfHead(folder, current, needed));
  uint64_t replaced = current.date;
  for (const auto& [serial, path] : paths) {
    if (serial + 1 < current.serial && (current.date - replaced) / kDaySeconds >= days) {
      RemoveFile(path);
      continue;
    }
    ASSIGN_OR_RETURN(const db::PublishedHead head, ReadPublishedHead(path));
    RETURN_IF_ERROR(AddFilesOfHead(folder, head, needed));
    replaced = std::min(head.date, current.date);
  }
  return needed;
}

Status Prune(const std::string& folder, const db::PublishedHead& current, uint64_t days,
             PublishResult& result) {
  ASSIGN_OR_RETURN(const std::set<db::Digest> needed, PruneHeads(folder, current, days));
  for (const std::string& path : Glob(folder, "pieces/*/*")) {
    std::string_view name = std::string_view(path).substr(path.rfind("pieces/"));
    const bool draft = ConsumeSuffix(name, ".tmp");
    const std::optional<db::Digest> digest = db::DigestOfPath(name);
    if (!digest || (needed.contains(*digest) && !draft)) continue;
    result.pruned.bytes += FactsOfFile(path).value_or(FileFacts()).size;
    ++result.pruned.files;
    if (!RemoveFile(path)) return SystemError("cannot delete ", path);
  }
  return OkStatus();
}

}  // namespace

StatusOr<PublishResult> Publish(const db::Generation& generation, const PublishOptions& options) {
  ASSIGN_OR_RETURN(db::Edition edition, db::MakeEdition(generation));
  const std::string& folder = options.folder;
  ASSIGN_OR_RETURN(File lock, LockFolder(folder));
  ASSIGN_OR_RETURN(const db::PublishedHead previous, PreviousHead(folder));
  db::PublishedHead& head = edition.head;
  head.serial = previous.serial + 1;
  head.date = std::max<uint64_t>(previous.date, std::time(nullptr));

  PublishResult result{.folder = options.folder, .serial = head.serial};
  result.is_signed = options.key != nullptr;
  result.was_signed = previous.is_signed;
  result.totals = generation.meta.totals;
  std::vector<std::string> pieces;
  for (const auto& file : edition.files) {
    for (const auto& [digest, size] : file->Files()) {
      pieces.push_back(JoinPath(folder, db::PiecePath(digest)));
      RETURN_IF_ERROR(WritePiece(pieces.back(), file->Read(digest).value_or(""), result));
      ++result.all.files;
      result.all.bytes += size;
    }
  }
  RETURN_IF_ERROR(SyncFiles(folder, pieces));
  const std::string head_file = head.Encode(options.key);
  RETURN_IF_ERROR(ReplaceContent(Cat(folder, "/heads/", head.serial), head_file));
  RETURN_IF_ERROR(ReplaceHead(JoinPath(folder, db::kPublishedHeadFile), head_file));
  for (FileCount* count : {&result.all, &result.written}) {
    ++count->files;
    count->bytes += head_file.size();
  }
  ASSIGN_OR_RETURN(result.withdrew_secrets, HasPiecesWithSecrets(folder, lock, edition));
  if (result.withdrew_secrets) {
    for (uint64_t serial = 1; serial < head.serial; ++serial)
      RemoveFile(Cat(folder, "/heads/", serial));
    RETURN_IF_ERROR(Prune(folder, head, 0, result));
  }
  RETURN_IF_ERROR(MarkAsClean(lock));
  if (options.prune_days) {
    RETURN_IF_ERROR(InContext("the index is published, but was not pruned",
                              Prune(folder, head, *options.prune_days, result)));
  }
  return result;
}

}  // namespace symdb
