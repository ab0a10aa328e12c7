// The cache of listings.
#include "indexer/remote/listing.h"

#include <xxhash.h>

#include <filesystem>

#include "core/base/limits.h"
#include "core/os/paths.h"
#include "core/packaging/secrets.h"

namespace symdb {

std::string Below(const std::string& base, std::string_view path) {
  const size_t query = std::min(base.find('?'), base.size());
  const std::string_view start = std::string_view(base).substr(0, query);
  return Cat(start, start.ends_with('/') ? "" : "/", path, base.substr(query));
}

StatusOr<Document> Lister::Fetch(const std::string& source, HttpRequest request) {
  const bool cached =
      !cache_folder_.empty() && PublicAddress(source) == source && !source.starts_with("file:");
  const std::string path =
      Cat(cache_folder_, '/', XXH3_64bits(request.url.data(), request.url.size()));
  // The body's name follows from its ETag, so that two processes cannot pair them wrongly.
  const auto body_path = [&path](std::string_view etag) {
    return Cat(path, '-', XXH3_64bits(etag.data(), etag.size()));
  };
  const std::string note = cache_folder_.empty() ? "" : ReadFile(path, limits::kMiB).value_or("");
  const std::vector<std::string_view> lines = Split(note, '\n');
  if (!cached && !note.empty()) {  // An earlier symdb kept it, with the token in its path.
    RemoveFile(body_path(lines[0]));
    RemoveFile(path);
  }
  StatusOr<File> old =
      cached && lines.size() == 3 ? File::Open(body_path(lines[0])) : absl::NotFoundError("");
  if (old.ok()) request.etag = lines[0];

  std::error_code error;
  if (cached) std::filesystem::create_directories(cache_folder_, error);
  StatusOr<File> file = File::Temporary(cached && !error ? cache_folder_ : "");
  if (!file.ok()) file = File::Temporary("");
  RETURN_IF_ERROR(file.status());
  request.limit = limits::kListingBytes;
  StatusOr<HttpReply> reply = http_.Get(request, *file);
  RETURN_IF_ERROR(reply.status());
  if (reply->kind == HttpReply::Kind::kUnchanged) {
    if (!old.ok()) return Damaged("HTTP 304 without a reason");
    return Document{*std::move(old),
                    {.url = std::string(lines[2]), .content_type = std::string(lines[1])}};
  }
  const bool was_sent_elsewhere =
      reply->url != request.url && PublicAddress(reply->url) != reply->url;
  if (cached && reply->kind == HttpReply::Kind::kWhole && !reply->etag.empty() &&
      !was_sent_elsewhere) {
    if (old.ok()) RemoveFile(body_path(lines[0]));
    if (file->GiveName(body_path(reply->etag))) {
      ReplaceFile(path, Cat(reply->etag, '\n', reply->content_type, '\n', reply->url))
          .IgnoreError();
    }
  }
  return Document{*std::move(file), *std::move(reply)};
}

}  // namespace symdb
