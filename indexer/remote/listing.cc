// The cache of listings.
#include "indexer/remote/listing.h"

#include <xxhash.h>

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "core/packaging/secrets.h"

namespace symdb {
namespace {

// What is known of a kept body.
struct CacheNote {
  std::string etag;
  std::string content_type;
  std::string url;
  std::string edition;

  static std::optional<CacheNote> Read(const std::string& path) {
    const std::string text = ReadFile(path, limits::kMiB).value_or("");
    std::vector<std::string_view> lines = Split(text, '\n');
    if (lines.size() < 3) return std::nullopt;
    lines.resize(4);
    return CacheNote{.etag = std::string(lines[0]),
                     .content_type = std::string(lines[1]),
                     .url = std::string(lines[2]),
                     .edition = std::string(lines[3])};
  }

  // A registry has a note for each project, and a lost one costs a request. So none is synced.
  void Write(const std::string& path) const {
    StatusOr<File> file = File::Temporary(std::string(DirName(path)));
    if (!file.ok() || !file->Write(Cat(etag, '\n', content_type, '\n', url, '\n', edition)).ok())
      return;
    RemoveFile(path);
    file->GiveName(path);
  }

  // The body's name follows from the note, so that two processes cannot pair them wrongly.
  std::string BodyPath(const std::string& note_path) const {
    const std::string identity = etag + edition;
    return Cat(note_path, '-', XXH3_64bits(identity.data(), identity.size()));
  }
};

}  // namespace

std::string Below(const std::string& base, std::string_view path) {
  const size_t query = std::min(base.find('?'), base.size());
  const std::string_view start = std::string_view(base).substr(0, query);
  return Cat(start, start.ends_with('/') ? "" : "/", path, base.substr(query));
}

std::string Lister::NotePath(std::string_view key) const {
  return Cat(cache_folder_, '/', XXH3_64bits(key.data(), key.size()));
}

void Lister::Forget(std::string_view key) const {
  if (cache_folder_.empty()) return;
  const std::string path = NotePath(key);
  if (const std::optional<CacheNote> note = CacheNote::Read(path)) RemoveFile(note->BodyPath(path));
  RemoveFile(path);
}

StatusOr<Document> Lister::Fetch(const std::string& source, HttpRequest request,
                                 const Edition& edition) {
  const bool cached =
      !cache_folder_.empty() && PublicAddress(source) == source && !source.starts_with("file:");
  const std::string key = edition.key.empty() ? request.url : edition.key;
  if (!cached) Forget(key);  // An earlier symdb kept it, with the token in its path.
  const std::string path = NotePath(key);
  const CacheNote old = (cached ? CacheNote::Read(path) : std::nullopt).value_or(CacheNote());
  StatusOr<File> kept = old.url.empty() ? absl::NotFoundError("") : File::Open(old.BodyPath(path));
  const HttpReply kept_reply{.url = old.url, .content_type = old.content_type};
  if (kept.ok() && !edition.name.empty() && edition.name == old.edition)
    return Document{*std::move(kept), kept_reply};
  if (kept.ok() && edition.name.empty()) request.etag = old.etag;

  StatusOr<File> file = File::Temporary(cached && MakeFolders(cache_folder_) ? cache_folder_ : "");
  if (!file.ok()) file = File::Temporary("");
  RETURN_IF_ERROR(file.status());
  request.limit = std::min(request.limit, limits::kListingBytes);
  ASSIGN_OR_RETURN(HttpReply reply, http_.Get(request, *file));
  if (reply.kind == HttpReply::Kind::kUnchanged) {
    if (!kept.ok()) return Damaged("HTTP 304 without a reason");
    return Document{*std::move(kept), kept_reply};
  }
  const bool was_sent_elsewhere = reply.url != request.url && PublicAddress(reply.url) != reply.url;
  const bool can_be_checked = !reply.etag.empty() || !edition.name.empty();
  if (cached && reply.kind == HttpReply::Kind::kWhole && can_be_checked && !was_sent_elsewhere) {
    if (kept.ok()) RemoveFile(old.BodyPath(path));
    const CacheNote note{.etag = reply.etag,
                         .content_type = reply.content_type,
                         .url = reply.url,
                         .edition = edition.name};
    if (file->GiveName(note.BodyPath(path))) note.Write(path);
  }
  return Document{*std::move(file), std::move(reply)};
}

}  // namespace symdb
