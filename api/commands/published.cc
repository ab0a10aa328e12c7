// Asking a published index, and the command publish.
#include "api/commands/published.h"

#include "api/commands/handlers.h"
#include "api/commands/settings.h"
#include "api/places.h"
#include "core/base/utf8.h"
#include "core/os/paths.h"
#include "core/os/terminal.h"
#include "core/os/user_folders.h"
#include "core/packaging/secrets.h"
#include "db/published/published_store.h"
#include "indexer/remote/http.h"
#include "transfer/published/publish.h"

namespace symdb {
namespace {

constexpr uint64_t kLongestKeyFile = 4096;

StatusOr<db::PublicKey> ReadPublicKey(const std::string& given) {
  std::string text = given;
  const bool is_file = Exists(given);
  if (is_file) {
    ASSIGN_OR_RETURN(text, ReadTextFile(given, kLongestKeyFile));
  }
  StatusOr<db::PublicKey> key = db::PublicKey::Parse(text);
  // A key has no full stop. What is given in its place may be a secret, and is not repeated.
  if (!key.ok() && !is_file && Contains(given, "."))
    return Invalid("there is no key file at ", given);
  RETURN_IF_ERROR(InContext(is_file ? given : "the public key", key.status()));
  return key;
}

StatusOr<std::string> KeyPassword() {
  if (const char* password = std::getenv("SYMDB_KEY_PASSWORD")) return std::string(password);
  const std::optional<std::string> typed = AskPassword("The key's password: ");
  if (!typed)
    return Invalid(
        "it has a password: set SYMDB_KEY_PASSWORD, or make a key with `minisign -G -W`");
  return *typed;
}

StatusOr<uint64_t> CacheLimit() {
  constexpr uint64_t kUsualMegabytes = 256;
  const std::string text = EnvironmentVariable("SYMDB_CACHE_MB");
  const std::optional<uint64_t> megabytes = text.empty() ? kUsualMegabytes : ParseUnsigned(text);
  if (!megabytes) return Invalid("SYMDB_CACHE_MB takes a whole number, not '", text, "'");
  return std::min<uint64_t>(*megabytes, UINT32_MAX) * 1'000'000;
}

// A person is waiting for the answer, so a host gets little patience.
HttpOptions HttpOptionsForIndex(const IndexChoice& choice) {
  return {.connections = db::kParallelRequests,
          .retries = 2,
          .timeout_seconds = 10,
          .gives_up = false,
          .retry_timeouts = false,
          .longest_wait_seconds = 5,
          .sources = choice.addresses};
}

StatusOr<db::FetchedFile> FetchIndexFile(HttpClient& client, const db::FileRequest& request) {
  ASSIGN_OR_RETURN(File file, File::InMemory());
  const StatusOr<HttpReply> reply =
      client.Get({.url = request.url, .etag = request.etag, .limit = request.limit}, file);
  if (absl::IsResourceExhausted(reply.status())) return Damaged(Message(reply.status()));
  RETURN_IF_ERROR(reply.status());
  if (reply->kind == HttpReply::Kind::kAbsent)
    return db::FetchedFile{db::FetchedFile::Kind::kAbsent};
  if (reply->kind == HttpReply::Kind::kUnchanged)
    return db::FetchedFile{db::FetchedFile::Kind::kUnchanged};
  db::FetchedFile fetched{.bytes = std::string(std::min(reply->total, request.limit), '\0'),
                          .etag = reply->etag};
  RETURN_IF_ERROR(file.Read(fetched.bytes.data(), fetched.bytes.size()).status());
  return fetched;
}

StatusOr<db::PublishedIndex> OpenAtAddress(const IndexChoice& choice) {
  db::HostOptions options{.addresses = choice.addresses};
  if (!choice.public_key.empty()) {
    ASSIGN_OR_RETURN(options.key, ReadPublicKey(choice.public_key));
  }
  if (!CacheFolder().empty()) options.cache_folder = CacheFolder() + "/published";
  ASSIGN_OR_RETURN(options.cache_bytes, CacheLimit());
  const auto client = std::make_shared<HttpClient>(HttpOptionsForIndex(choice));
  options.fetch = [client](const db::FileRequest& request) {
    return FetchIndexFile(*client, request);
  };
  return db::OpenPublished(std::move(options));
}

StatusOr<db::PublishedIndex> OpenConfiguredIndex() {
  ASSIGN_OR_RETURN(IndexChoice choice, ReadConfiguredIndex());
  if (choice.public_key.empty()) choice.public_key = EnvironmentVariable("SYMDB_PUBLIC_KEY");
  if (choice.addresses.empty()) return db::PublishedIndex();
  ASSIGN_OR_RETURN(db::PublishedIndex index, OpenAtAddress(choice));
  // The cache has only what was asked before, so any other question would fail as a whole.
  if (index.generation.origin.offline)
    return absl::UnavailableError(PublicAddress(choice.addresses[0]) + " cannot be reached");
  return index;
}

}  // namespace

StatusOr<db::Generation> OpenChosenIndex(const IndexChoice& choice, Console& console,
                                         db::Reading reading) {
  const bool is_configured = choice.kind == IndexChoice::Kind::kConfigured;
  if (!is_configured && choice.kind != IndexChoice::Kind::kPublished)
    return OpenLocalIndex(choice, console, reading);
  ASSIGN_OR_RETURN(db::PublishedIndex index,
                   is_configured ? OpenConfiguredIndex() : OpenAtAddress(choice));
  for (const std::string& warning : index.warnings) console.Warn(warning);
  for (const std::string& warning : WarningsAbout(index.generation.origin)) console.Warn(warning);
  return std::move(index.generation);
}

StatusOr<std::optional<db::SecretKey>> SigningKeyOf(const Arguments& arguments) {
  if (!arguments.Has("key")) return std::optional<db::SecretKey>();
  const std::string path = arguments.Value("key");
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, kLongestKeyFile));
  const StatusOr<db::SecretKey> key = db::SecretKey::Parse(text, KeyPassword);
  RETURN_IF_ERROR(InContext(path, key.status()));
  return std::optional(*key);
}

StatusOr<Reply> RunPublish(Call& call) {
  const Arguments& given = call.arguments;
  PublishOptions options{given.Value("dir")};
  if (options.folder.empty() || Contains(options.folder, "://"))
    return Invalid("publish writes into a folder, which you then serve or upload");
  if (given.Has("prune")) {
    ASSIGN_OR_RETURN(options.prune_days, NumberOf(given, "prune", 0));
  }
  ASSIGN_OR_RETURN(const std::optional<db::SecretKey> key, SigningKeyOf(given));
  if (key) options.key = &*key;
  ASSIGN_OR_RETURN(const db::Generation index, call.OpenOneIndex());
  ASSIGN_OR_RETURN(PublishResult result, Publish(index, options));
  if (result.was_signed && !result.is_signed)
    call.console.Warn(
        "the last edition was signed and this one is not, so readers with the key refuse it");
  if (result.withdrew_secrets)
    call.console.Warn(
        "earlier editions held addresses that may be secret, and were deleted: delete their "
        "uploaded copies too, and replace any token");
  return Reply(true, std::move(result));
}

}  // namespace symdb
