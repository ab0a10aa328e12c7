#include "transfer/published/publish.h"

#include <ctime>
#include <filesystem>
#include <map>
#include <set>

#include "core/base/limits.h"
#include "core/os/paths.h"
#include "db/published/edition.h"
#include "transfer/published/old_editions.h"

namespace symdb {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPublishLock = ".symdb.lock";

StatusOr<File> LockFolder(const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder / "symdb.head", error))
    return Invalid(folder.string(), " is an index: publish into another folder");
  // Pruning deletes files in these two, so they must be symdb's own.
  if (!fs::exists(folder / kPublishLock, error) &&
      !fs::exists(folder / db::kPublishedHeadFile, error) &&
      (fs::exists(folder / "pieces", error) || fs::exists(folder / "heads", error)))
    return Invalid(folder.string(), " has a folder pieces or heads that symdb did not make");
  fs::create_directories(folder, error);
  if (error)
    return absl::UnknownError(Cat("cannot create ", folder.string(), ": ", error.message()));
  ASSIGN_OR_RETURN(File lock, File::Open(folder / kPublishLock, File::Mode::kUpdate));
  if (lock.TryExclusiveLock() == File::Lock::kBusy)
    return absl::UnavailableError(Cat("another symdb process is publishing to ", folder.string()));
  fs::create_directory(folder / "heads", error);
  return lock;
}

StatusOr<db::PublishedHead> ReadPublishedHead(const fs::path& path) {
  ASSIGN_OR_RETURN(const std::string file, ReadFile(path, limits::kHeadBytes));
  StatusOr<db::PublishedHead> head = db::PublishedHead::Decode(file, nullptr);
  RETURN_IF_ERROR(InContext(path.string(), head.status()));
  return head;
}

// If the current one is damaged or gone, its newest sound copy.
StatusOr<db::PublishedHead> PreviousHead(const fs::path& folder) {
  StatusOr<db::PublishedHead> current = ReadPublishedHead(folder / db::kPublishedHeadFile);
  if (current.ok()) return current;
  db::PublishedHead newest;
  std::error_code error;
  for (fs::directory_iterator file(folder / "heads", error), end; !error && file != end;
       file.increment(error)) {
    StatusOr<db::PublishedHead> head = ReadPublishedHead(file->path());
    if (head.ok() && head->serial > newest.serial) newest = *std::move(head);
  }
  // It may be the work of a later symdb, or another program's file.
  if (newest.serial == 0 && absl::IsFailedPrecondition(current.status())) return current;
  return newest;
}

// A web server's ETag may be made of the file's size and the second of its last change. Two heads
// with the same would leave readers with the first.
Status ReplaceHead(const fs::path& path, const std::string& content) {
  const uint64_t before = FactsOfFile(path).value_or(FileFacts()).modified_seconds();
  return ReplaceFile(path, [&](File& file) {
    RETURN_IF_ERROR(file.Write(content));
    file.SetModified(std::max<uint64_t>(std::time(nullptr), before + 1));
    return OkStatus();
  });
}

// A piece that is there is compared, so that publishing again mends a damaged folder.
Status WritePiece(const fs::path& path, const std::string& bytes, PublishResult& result) {
  if (ReadFile(path, bytes.size()).value_or("") == bytes) return OkStatus();
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  const std::string draft = path.string() + ".tmp";
  ASSIGN_OR_RETURN(File file, File::Open(draft, File::Mode::kOverwrite));
  RETURN_IF_ERROR(file.Write(bytes));
  if (std::rename(draft.c_str(), path.c_str()) != 0)
    return SystemError("cannot write ", path.string());
  ++result.written.files;
  result.written.bytes += bytes.size();
  return OkStatus();
}

Status AddFilesOfHead(const fs::path& folder, const db::PublishedHead& head,
                      std::set<db::Digest>& files) {
  for (const db::RunListings& run : head.runs) {
    for (const db::PieceRef& ref : run) {
      if (!files.insert(ref.digest).second) continue;
      ASSIGN_OR_RETURN(const std::string bytes,
                       ReadFile(folder / db::PiecePath(ref.digest), ref.size));
      ASSIGN_OR_RETURN(const db::PieceListing listing, db::PieceListing::Decode(bytes));
      for (const db::PieceRef& piece : listing.pieces) files.insert(piece.digest);
      files.insert(listing.bundles.begin(), listing.bundles.end());
    }
  }
  return OkStatus();
}

// Deletes the heads that are too old, and gives the files that the others need.
StatusOr<std::set<db::Digest>> PruneHeads(const fs::path& folder, const db::PublishedHead& current,
                                          uint64_t days) {
  std::map<uint64_t, fs::path, std::greater<>> paths;
  std::error_code error;
  for (fs::directory_iterator file(folder / "heads", error), end; !error && file != end;
       file.increment(error)) {
    const std::optional<uint64_t> serial = ParseUnsigned(file->path().filename().string());
    if (serial && *serial < current.serial) paths[*serial] = file->path();
  }
  if (error) return absl::UnknownError(Cat("cannot list the earlier heads: ", error.message()));
  std::set<db::Digest> needed;
  RETURN_IF_ERROR(AddFilesOfHead(folder, current, needed));
  uint64_t replaced = current.date;
  for (const auto& [serial, path] : paths) {
    if (serial + 1 < current.serial && (current.date - replaced) / kDaySeconds >= days) {
      fs::remove(path, error);
      continue;
    }
    ASSIGN_OR_RETURN(const db::PublishedHead head, ReadPublishedHead(path));
    RETURN_IF_ERROR(AddFilesOfHead(folder, head, needed));
    replaced = std::min(head.date, current.date);
  }
  return needed;
}

Status Prune(const fs::path& folder, const db::PublishedHead& current, uint64_t days,
             PublishResult& result) {
  ASSIGN_OR_RETURN(const std::set<db::Digest> needed, PruneHeads(folder, current, days));
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder / "pieces", error), end; !error && file != end;
       file.increment(error)) {
    const std::string path = file->path().lexically_relative(folder);
    std::string_view name = path;
    const bool draft = ConsumeSuffix(name, ".tmp");
    const std::optional<db::Digest> digest = db::DigestOfPath(name);
    if (!digest || (needed.contains(*digest) && !draft)) continue;
    result.pruned.bytes += file->file_size(error);
    ++result.pruned.files;
    if (!RemoveFile(file->path())) return SystemError("cannot delete ", path);
  }
  return OkStatus();
}

}  // namespace

StatusOr<PublishResult> Publish(const db::Generation& generation, const PublishOptions& options) {
  ASSIGN_OR_RETURN(db::Edition edition, db::MakeEdition(generation));
  const fs::path folder = options.folder;
  ASSIGN_OR_RETURN(File lock, LockFolder(folder));
  ASSIGN_OR_RETURN(const db::PublishedHead previous, PreviousHead(folder));
  db::PublishedHead& head = edition.head;
  head.serial = previous.serial + 1;
  head.date = std::max<uint64_t>(previous.date, std::time(nullptr));

  PublishResult result{.folder = options.folder, .serial = head.serial};
  result.is_signed = options.key != nullptr;
  result.was_signed = previous.is_signed;
  result.totals = generation.meta.totals;
  for (const auto& file : edition.files) {
    for (const auto& [digest, size] : file->Files()) {
      RETURN_IF_ERROR(
          WritePiece(folder / db::PiecePath(digest), file->Read(digest).value_or(""), result));
      ++result.all.files;
      result.all.bytes += size;
    }
  }
  // One call makes thousands of pieces durable.
  RETURN_IF_ERROR(lock.SyncWholeFileSystem());
  const std::string head_file = head.Encode(options.key);
  RETURN_IF_ERROR(ReplaceFile(folder / "heads" / Cat(head.serial), head_file));
  RETURN_IF_ERROR(ReplaceHead(folder / db::kPublishedHeadFile, head_file));
  for (FileCount* count : {&result.all, &result.written}) {
    ++count->files;
    count->bytes += head_file.size();
  }
  ASSIGN_OR_RETURN(result.withdrew_secrets, HasPiecesWithSecrets(folder, lock, edition));
  if (result.withdrew_secrets) {
    std::error_code ignored;
    for (uint64_t serial = 1; serial < head.serial; ++serial)
      fs::remove(folder / "heads" / Cat(serial), ignored);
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
