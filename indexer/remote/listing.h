// What package indexes and conda channels offer.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/records/artifact.h"
#include "indexer/remote/http.h"

namespace symdb {

struct ListedFile {
  std::string url;
  ArtifactInfo info;  // As listed. The hash may be empty, and the size 0.
  // A channel's, which may be patched since the package was built.
  std::vector<std::string> dependencies;
  std::vector<std::string> constraints;
  bool has_record = false;    // Those two are given.
  bool is_locked = false;     // A lock file names it, which says nothing of yanking.
  std::string stamp;          // Whatever else the listing says that changes when the file does.
  std::string other_hash;     // Of the file, such as "md5=HEX". May be empty.
  std::string metadata_hash;  // The SHA-256 of a wheel's METADATA, in hex. May be empty.
};

// A version of which a source has any file, be it for another system or a source archive.
struct ListedRelease {
  std::string source;  // As in ArtifactInfo.
  std::string version;
  auto operator<=>(const ListedRelease&) const = default;
};
using ListedReleases = std::map<std::string, std::set<ListedRelease>>;  // By package.

// A project of an index. Its serial, if the index gives one, changes whenever its page does.
struct ListedProject {
  std::string name;
  std::string serial;
  auto operator<=>(const ListedProject&) const = default;
};

// A listing's body, fetched only if its edition or its ETag has changed.
struct Document {
  File file;  // At its start.
  HttpReply reply;
  bool absent() const { return reply.kind == HttpReply::Kind::kAbsent; }
};

// Thread-safe.
class Lister {
 public:
  // Listings are kept in `cache_folder`, if it is not empty, except from an address that may hold
  // a secret.
  Lister(HttpClient& http, std::string cache_folder)
      : http_(http), cache_folder_(std::move(cache_folder)) {}

  // A Simple API index, in JSON or HTML. Nothing for a project that it does not have.
  StatusOr<std::vector<ListedProject>> Projects(const std::string& index);
  StatusOr<std::optional<std::vector<ListedFile>>> Wheels(const std::string& index,
                                                          const ListedProject& project,
                                                          std::set<ListedRelease>& releases);

  // A page of links, or a folder.
  StatusOr<std::vector<ListedFile>> Links(const std::string& page);

  // One subdir of a channel, streamed. Returns whether the channel has it. A withdrawn file is
  // given as yanked, without an address. `restart` is called if what was given so far does not
  // count.
  struct Sink {
    std::function<bool(const ListedFile&)> wants;
    std::function<Status(const ListedFile&)> take;
    std::function<void()> restart;
    // Whether it may want files of a package. With this, only their shards are read, if the channel
    // has shards.
    std::function<bool(std::string_view package)> may_want;
  };
  StatusOr<bool> Subdir(const std::string& channel, std::string_view subdir, const Sink& sink);

 private:
  // What is known of a listing before it is asked for. A kept copy of this edition takes no
  // request.
  struct Edition {
    std::string key;   // Under which it is kept, in place of its address.
    std::string name;  // Such as a serial, or a hash.
  };
  StatusOr<Document> Fetch(const std::string& source, HttpRequest request, const Edition& edition);
  void Forget(std::string_view key) const;
  std::string NotePath(std::string_view key) const;

  // Returns whether the subdir has shards.
  StatusOr<bool> ShardedSubdir(const std::string& channel, std::string_view subdir,
                               const Sink& sink);
  StatusOr<std::string> Shard(const std::string& channel, const std::string& url,
                              const Edition& edition);

  HttpClient& http_;
  const std::string cache_folder_;
};

// `base` ends in one slash, before any query.
std::string Below(const std::string& base, std::string_view path);

}  // namespace symdb
