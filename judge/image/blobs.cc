#include "judge/image/blobs.h"

#include <openssl/evp.h>

#include <array>

#include "absl/strings/escaping.h"
#include "core/base/limits.h"
#include "core/base/path.h"

namespace symdb::image {
namespace {

// The bytes of the archive's current member, hashed as they go by.
class HashedMember {
 public:
  explicit HashedMember(TarStream& archive) : archive_(archive) {
    EVP_DigestInit_ex(hash_.get(), EVP_sha256(), nullptr);
  }

  StatusOr<std::string_view> Peek() {
    ASSIGN_OR_RETURN(peeked_, Next());
    return peeked_;
  }

  StatusOr<std::string_view> Next() {
    if (!peeked_.empty()) return std::exchange(peeked_, {});
    ASSIGN_OR_RETURN(const std::string_view bytes, archive_.NextBytes());
    EVP_DigestUpdate(hash_.get(), bytes.data(), bytes.size());
    return bytes;
  }

  // Reads the rest, into `text` unless that is null, and gives the hash.
  StatusOr<std::string> Finish(std::string* text) {
    while (true) {
      ASSIGN_OR_RETURN(const std::string_view bytes, Next());
      if (bytes.empty()) break;
      if (text != nullptr) *text += bytes;
    }
    std::array<char, 32> digest{};
    EVP_DigestFinal_ex(hash_.get(), reinterpret_cast<uint8_t*>(digest.data()), nullptr);
    return absl::BytesToHexString({digest.data(), digest.size()});
  }

 private:
  TarStream& archive_;
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash_{EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free};
  std::string_view peeked_;
};

StatusOr<Blob> ReadBlob(TarStream& archive, uint64_t size, Allowance& allowance) {
  Blob blob{.layer = Damaged("it is no tar archive")};
  HashedMember member(archive);
  ASSIGN_OR_RETURN(const std::string_view start, member.Peek());
  const std::string_view text = Trim(start);
  const bool is_json = (text.starts_with('{') || text.starts_with('[')) &&
                       text.find('\0') == std::string_view::npos && size <= limits::kMetadataBytes;
  if (is_json) {
    RETURN_IF_ERROR(allowance.TakeMemory(size));
  } else {
    TarStream layer([&member] { return member.Next(); });
    blob.layer = ReadLayer(layer, allowance);
    blob.is_compressed = layer.is_compressed();
    if (absl::IsResourceExhausted(blob.layer.status())) return blob.layer.status();
  }
  ASSIGN_OR_RETURN(blob.sha256, member.Finish(is_json ? &blob.document : nullptr));
  return blob;
}

// As in "blobs/sha256/HASH", "HASH.tar.gz" and "sha256:HASH". Empty if it has none.
std::string_view HashInName(std::string_view path) {
  std::string_view name = BaseName(path);
  ConsumePrefix(name, "sha256:");
  name = name.substr(0, name.find('.'));
  const bool is_hash =
      name.size() == 64 && name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return is_hash ? name : "";
}

}  // namespace

StatusOr<Blobs> ReadBlobs(const std::string& path) {
  ASSIGN_OR_RETURN(File file, File::Open(path));
  const uint64_t size = file.Size().value_or(0);  // A pipe has none.
  const uint64_t most_unpacked = limits::UnpackedBytes(size > 0 ? size : UINT32_MAX);
  Allowance for_members(most_unpacked);
  Allowance for_files(most_unpacked);
  std::string buffer(limits::kMiB, 0);
  TarStream archive([&]() -> StatusOr<std::string_view> {
    ASSIGN_OR_RETURN(const size_t count, file.Read(buffer.data(), buffer.size()));
    return std::string_view(buffer).substr(0, count);
  });
  Blobs blobs;
  while (true) {
    using Type = TarStream::Member::Type;
    ASSIGN_OR_RETURN(const std::optional<TarStream::Member> member, archive.NextMember());
    if (!member) return blobs;
    RETURN_IF_ERROR(for_members.TakeFile(member->size));
    RETURN_IF_ERROR(for_files.TakeMemory(member->path.size() + member->target.size()));
    if (member->type == Type::kHardLink) blobs[member->path].link = member->target;
    if (member->type == Type::kSymlink)
      blobs[member->path].link = NormalPath(JoinPath(DirName(member->path), member->target));
    if (member->type != Type::kFile) continue;
    ASSIGN_OR_RETURN(blobs[member->path], ReadBlob(archive, member->size, for_files));
  }
}

StatusOr<const Blob*> FindBlob(const Blobs& blobs, const std::string& name) {
  auto found = blobs.find(NormalPath("/" + name));
  if (found != blobs.end() && !found->second.link.empty()) found = blobs.find(found->second.link);
  if (found == blobs.end()) return Damaged("it lacks its part ", name);
  const std::string_view hash = HashInName(found->first);
  if (!hash.empty() && hash != found->second.sha256)
    return Damaged("its part ", name, " is damaged: its SHA-256 is not the one in its name");
  return &found->second;
}

}  // namespace symdb::image
