#include "db/published/hosts.h"

#include "core/base/limits.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"

namespace symdb::db {
namespace {

// A query, such as an object store's token, stays at the end.
std::string UrlOf(std::string_view address, std::string_view path) {
  address = address.substr(0, address.find('#'));
  const std::string_view query = address.substr(std::min(address.find('?'), address.size()));
  address.remove_suffix(query.size());
  ConsumeSuffix(address, kPublishedHeadFile);
  ConsumeSuffix(address, "/");
  return Cat(address, '/', path, query);
}

// Keeps the code of the first failure that is more than being out of reach.
void AddFailure(const std::string& address, const Status& failure, Status& all) {
  const std::string text = Cat(PublicAddress(address), ": ", Message(failure));
  const absl::StatusCode code = all.ok() || absl::IsUnknown(all) ? failure.code() : all.code();
  all = Status(code, all.ok() ? text : Cat(Message(all), "; ", text));
}

Status Unusable(const Status& failures) {
  return {failures.code(), Cat("cannot use the index at ", Message(failures))};
}

}  // namespace

Hosts::Hosts(HostOptions options)
    : options_(std::move(options)), cache_(options_.cache_folder, options_.cache_bytes) {}

std::string Hosts::address() const { return PublicAddress(options_.addresses[current_]); }

std::string Hosts::CacheName(const std::string& address) const {
  return Cat(WithoutCredentials(UrlOf(address, "")), ' ', options_.key ? options_.key->Id() : "");
}

StatusOr<PublishedHead> Hosts::Decode(std::string_view file) const {
  return PublishedHead::Decode(file, options_.key ? &*options_.key : nullptr);
}

StatusOr<PublishedHead> Hosts::AskForHead(const std::string& address,
                                          const PublishedHead* newest_seen,
                                          std::vector<std::string>& warnings) {
  const PieceCache::KeptHead kept = cache_.GetHead(CacheName(address));
  const bool usable = Decode(kept.file).ok();
  ASSIGN_OR_RETURN(const FetchedFile fetched,
                   options_.fetch({UrlOf(address, kPublishedHeadFile), limits::kHeadBytes,
                                   usable ? kept.etag : ""}));
  if (fetched.kind == FetchedFile::Kind::kAbsent) {
    return absl::FailedPreconditionError(
        Cat("no index is published there (it has no ", kPublishedHeadFile, ')'));
  }
  const std::string& file = fetched.kind == FetchedFile::Kind::kContent ? fetched.bytes : kept.file;
  ASSIGN_OR_RETURN(PublishedHead head, Decode(file));
  if (newest_seen != nullptr && head.IsOlderThan(*newest_seen)) {
    return Damaged("its head (serial ", head.serial, ") is older than one seen before (serial ",
                   newest_seen->serial, "); if it was set back on purpose, delete ",
                   options_.cache_folder, "/heads");
  }
  if (fetched.kind == FetchedFile::Kind::kContent &&
      (file != kept.file || fetched.etag != kept.etag)) {
    const Status written = cache_.PutHead(CacheName(address), {fetched.etag, file});
    if (!written.ok() && options_.key)
      warnings.push_back(Cat(Message(written), "; so an older head would not be noticed"));
  }
  return head;
}

StatusOr<Hosts::FoundHead> Hosts::FindHead() {
  std::optional<PublishedHead> newest_seen;
  for (const std::string& address : options_.addresses) {
    StatusOr<PublishedHead> head = Decode(cache_.GetHead(CacheName(address)).file);
    if (head.ok() && (!newest_seen || newest_seen->IsOlderThan(*head)))
      newest_seen = *std::move(head);
  }
  FoundHead found;
  Status failures;
  for (size_t i = 0; i < options_.addresses.size(); ++i) {
    const std::string& address = options_.addresses[i];
    StatusOr<PublishedHead> head =
        AskForHead(address, newest_seen ? &*newest_seen : nullptr, found.warnings);
    if (!head.ok()) {
      AddFailure(address, head.status(), failures);
      continue;
    }
    current_ = i;
    found.head = *std::move(head);
    if (!failures.ok()) found.warnings.push_back(Cat("passed over ", Message(failures)));
    return found;
  }
  unreachable_ = Unusable(failures);
  if (!newest_seen || !absl::IsUnknown(failures)) return unreachable_;
  found.head = *std::move(newest_seen);
  found.offline = true;
  found.warnings.push_back(Cat("cannot reach ", Message(failures)));
  return found;
}

StatusOr<std::string> Hosts::Download(const Digest& digest, uint64_t size) {
  if (!unreachable_.ok())
    return InContext("the cache lacks what this question needs", unreachable_);
  const std::string path = PiecePath(digest);
  const size_t first = current_;
  Status failures;
  for (size_t i = 0; i < options_.addresses.size(); ++i) {
    const size_t position = (first + i) % options_.addresses.size();
    StatusOr<FetchedFile> fetched =
        options_.fetch({UrlOf(options_.addresses[position], path), size});
    Status status = fetched.status();
    if (fetched.ok() && fetched->kind != FetchedFile::Kind::kContent) {
      status = Damaged("it is missing");
    } else if (fetched.ok() && DigestOf(fetched->bytes) != digest) {
      status = Damaged("it was changed");
    }
    if (status.ok()) {
      current_ = position;
      return std::move(fetched->bytes);
    }
    AddFailure(options_.addresses[position], InContext(path, status), failures);
  }
  return Unusable(failures);
}

}  // namespace symdb::db
