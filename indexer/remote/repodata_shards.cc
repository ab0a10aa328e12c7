// A conda channel's sharded repodata (CEP 16). An index gives each package's shard by its SHA-256,
// so a shard that was kept is never asked for again.
#include <llvm/BinaryFormat/MsgPackReader.h>
#include <openssl/sha.h>
#include <zstd.h>

#include "core/base/limits.h"
#include "indexer/remote/repodata_records.h"

namespace symdb {
namespace {

namespace msgpack = llvm::msgpack;

constexpr uint64_t kLargestShard = 256 * limits::kMiB;  // Packed or not. So is their index.

StatusOr<std::string> Unpack(std::string_view packed) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  std::string bytes;
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  for (size_t left = 1; left != 0 || input.pos < input.size;) {
    const size_t start = bytes.size();
    if (start > kLargestShard)
      return OverLimit("it unpacks to more than ", Grouped(kLargestShard), " bytes");
    bytes.resize(start + ZSTD_DStreamOutSize());
    ZSTD_outBuffer output{bytes.data(), bytes.size(), start};
    left = ZSTD_decompressStream(context.get(), &output, &input);
    const bool is_cut_short = left != 0 && input.pos == input.size && output.pos == start;
    if (ZSTD_isError(left) != 0 || is_cut_short) return Damaged("its zstd data cannot be read");
    bytes.resize(output.pos);
  }
  return bytes;
}

// Hashes are bytes here, where JSON has hex.
std::optional<std::string> TextOf(const msgpack::Object& object) {
  switch (object.Kind) {
    case msgpack::Type::String:
      return object.Raw.str();
    case msgpack::Type::Binary:
      return ToHex(object.Raw);
    case msgpack::Type::UInt:
      return Cat(object.UInt);
    case msgpack::Type::Int:
      return Cat(object.Int);
    default:
      return std::nullopt;
  }
}

bool ReadObject(msgpack::Reader& reader, msgpack::Object& object) {
  return llvm::expectedToOptional(reader.read(object)).value_or(false);
}

// Gives one value to `handler` as RapidJSON would. The handler bounds the depth.
bool Replay(msgpack::Reader& reader, auto& handler) {
  msgpack::Object object;
  if (!ReadObject(reader, object)) return false;
  if (object.Kind == msgpack::Type::Array) {
    bool ok = handler.StartArray();
    for (size_t i = 0; ok && i < object.Length; ++i) ok = Replay(reader, handler);
    return ok && handler.EndArray(0);
  }
  if (object.Kind == msgpack::Type::Map) {
    bool ok = handler.StartObject();
    msgpack::Object key;
    for (size_t i = 0; ok && i < object.Length; ++i) {
      ok = ReadObject(reader, key) && key.Kind == msgpack::Type::String &&
           handler.Key(key.Raw.data(), key.Raw.size(), true) && Replay(reader, handler);
    }
    return ok && handler.EndObject(0);
  }
  const std::optional<std::string> text = TextOf(object);
  return !text || handler.String(text->data(), text->size(), true);
}

Status ReadPacked(std::string_view packed, auto& handler) {
  ASSIGN_OR_RETURN(const std::string bytes, Unpack(packed));
  msgpack::Reader reader(bytes);
  return Replay(reader, handler) ? OkStatus() : Damaged("its MessagePack data cannot be read");
}

class ShardIndex {
 public:
  std::string version;
  std::string base_url;
  std::string shards_base_url;
  std::vector<std::pair<std::string, std::string>> shards;  // A package, and a hash in hex.
  bool has_shards = false;                                  // Even if they are none.

  bool StartObject() {
    has_shards = has_shards || (keys_.size() == 1 && keys_[0] == "shards");
    keys_.emplace_back();
    return keys_.size() < kDeepest;
  }
  bool EndObject(unsigned /*count*/) {
    keys_.pop_back();
    return true;
  }
  // A hash that is no binary value would be passed over.
  bool StartArray() { return !keys_.empty() && keys_[0] != "shards" && StartObject(); }
  bool EndArray(unsigned count) { return EndObject(count); }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    keys_.back().assign(text, size);
    return true;
  }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    const std::string value(text, size);
    if (keys_.size() == 1 && keys_[0] == "version") version = value;
    if (keys_.size() != 2) return true;
    if (keys_[0] == "info" && keys_[1] == "base_url") base_url = value;
    if (keys_[0] == "info" && keys_[1] == "shards_base_url") shards_base_url = value;
    if (keys_[0] != "shards") return true;
    shards.emplace_back(keys_[1], value);
    return value.size() == size_t{2} * SHA256_DIGEST_LENGTH && FromHex(value);
  }

 private:
  static constexpr size_t kDeepest = 32;
  std::vector<std::string> keys_;
};

std::string Sha256InHex(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return ToHex(digest);
}

// The index's query may be a token that the shards need too.
std::string ShardUrl(const std::string& index_url, const std::string& base,
                     const std::string& hash) {
  const std::string query = index_url.substr(std::min(index_url.find('?'), index_url.size()));
  const std::string folder = base.empty() ? "./" : Below(base, "");
  return ResolveUrl(index_url,
                    Cat(folder, hash, ".msgpack.zst", Contains(base, "://") ? "" : query));
}

}  // namespace

StatusOr<std::string> Lister::Shard(const std::string& channel, const std::string& url,
                                    const Edition& edition) {
  ASSIGN_OR_RETURN(const Document document,
                   Fetch(channel, {.url = url, .accept = "*/*", .limit = kLargestShard}, edition));
  if (document.absent()) return absl::NotFoundError("it is missing");
  ASSIGN_OR_RETURN(std::string packed, ReadFile(document.file.DescriptorPath(), kLargestShard));
  if (Sha256InHex(packed) == edition.name) return packed;
  Forget(edition.key);
  return Damaged("it does not have its hash");
}

StatusOr<bool> Lister::ShardedSubdir(const std::string& channel, std::string_view subdir,
                                     const Sink& sink) {
  constexpr size_t kShardsAtOnce = 64;
  const std::string url = Below(channel, Cat(subdir, "/repodata_shards.msgpack.zst"));
  const StatusOr<Document> document = Fetch(channel, {.url = url, .accept = "*/*"}, {});
  if (document.ok() ? document->absent() : HttpStatusOf(document.status()) / 100 == 4) return false;
  RETURN_IF_ERROR(InContext(Cat(subdir, " at ", PublicAddress(channel)), document.status()));
  ShardIndex index;
  const std::string packed = ReadFile(document->file.DescriptorPath(), kLargestShard).value_or("");
  if (!ReadPacked(packed, index).ok() || !index.has_shards ||
      (!index.version.empty() && index.version != "1"))
    return false;

  std::erase_if(index.shards, [&sink](const auto& shard) { return !sink.may_want(shard.first); });
  for (size_t first = 0; first < index.shards.size(); first += kShardsAtOnce) {
    const auto some = std::span(index.shards)
                          .subspan(first, std::min(kShardsAtOnce, index.shards.size() - first));
    std::vector<StatusOr<std::string>> bodies(some.size());
    http_.InParallel(some.size(), [&](size_t i) {
      const auto& [package, hash] = some[i];
      bodies[i] = Shard(channel, ShardUrl(url, index.shards_base_url, hash),
                        {Cat(url, '#', package), hash});
    });
    if (http_.interrupted()) return absl::CancelledError("interrupted");
    for (size_t i = 0; i < some.size(); ++i) {
      // A mirror may have copied the index of the shards, and not them.
      if (absl::IsNotFound(bodies[i].status()) || HttpStatusOf(bodies[i].status()) / 100 == 4) {
        sink.restart();
        return false;
      }
      RepodataRecords records(PublicAddress(ChannelName(channel)), subdir, url, sink);
      records.base_url = index.base_url;
      const Status read = bodies[i].ok() ? ReadPacked(*bodies[i], records) : bodies[i].status();
      RETURN_IF_ERROR(records.status);
      RETURN_IF_ERROR(InContext(
          Cat("the shard of ", some[i].first, " in ", subdir, " at ", PublicAddress(channel)),
          read));
    }
  }
  return true;
}

}  // namespace symdb
