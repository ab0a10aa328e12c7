#include "db/published/layout.h"

#include <openssl/evp.h>

#include <algorithm>

#include "core/base/limits.h"
#include "db/coding.h"

namespace symdb::db {

// The encoder and the decoder find these by their records' namespace.
// NOLINTBEGIN(misc-use-anonymous-namespace, misc-use-internal-linkage)
static void Fields(auto& io, PieceRef& ref) { io(ref.first_key, ref.digest, ref.size); }
static void Fields(auto& io, PieceListing& listing) { io(listing.pieces, listing.bundles); }
static void Fields(auto& io, PublishedHead& head) {
  io(head.serial, head.date, head.index_format, head.meta, head.run_sizes, head.runs);
}
// NOLINTEND(misc-use-anonymous-namespace, misc-use-internal-linkage)

namespace {

constexpr std::string_view kHeadTitle = "symdb published index ";
constexpr std::string_view kPiecesFolder = "pieces/";

std::string HexOf(const Digest& digest) { return ToHex({digest.data(), digest.size()}); }

bool AreInOrder(const std::vector<PieceRef>& refs) {
  const auto too_large = [](const PieceRef& ref) { return ref.size > limits::kPieceBytes; };
  return !refs.empty() && std::ranges::none_of(refs, too_large) &&
         std::ranges::adjacent_find(refs, std::greater_equal(), &PieceRef::first_key) == refs.end();
}

// The rest of the first line, if that starts with `label`.
std::optional<std::string_view> TakeLine(std::string_view& text, std::string_view label) {
  if (!ConsumePrefix(text, label)) return std::nullopt;
  const std::string_view line = ConsumeWhile(text, [](char c) { return c != '\n'; });
  ConsumePrefix(text, "\n");
  return line;
}

}  // namespace

Digest DigestOf(std::string_view bytes) {
  Digest digest{};
  EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr,
             EVP_sha256(), nullptr);
  return digest;
}

std::string PiecePath(const Digest& digest) {
  const std::string hex = HexOf(digest);
  return Cat(kPiecesFolder, hex.substr(0, 2), '/', hex);
}

std::optional<Digest> DigestOfPath(std::string_view path) {
  Digest digest{};
  FromHex(BaseName(path)).value_or("").copy(digest.data(), digest.size());
  return PiecePath(digest) == path ? std::optional(digest) : std::nullopt;
}

std::string PieceListing::Encode() const {
  Encoder encoder;
  encoder(*this);
  return std::move(encoder.bytes());
}

StatusOr<PieceListing> PieceListing::Decode(std::string_view bytes) {
  PieceListing listing;
  Decoder decoder(bytes);
  decoder(listing);
  if (!decoder.ok() || !decoder.done() || !AreInOrder(listing.pieces) ||
      listing.bundles.size() != (listing.pieces.size() + kBundlePieces - 1) / kBundlePieces)
    return Damaged("a list of pieces is malformed");
  return listing;
}

std::string PublishedHead::Encode(const SecretKey* key) const {
  Encoder encoder;
  encoder(*this);
  const std::string& body = encoder.bytes();
  return Cat(kHeadTitle, kPublishedVersion, "\nsha256 ", HexOf(DigestOf(body)), "\nsignature ",
             key != nullptr ? key->Sign(body) : "none", '\n', body);
}

StatusOr<PublishedHead> PublishedHead::Decode(std::string_view file, const PublicKey* key) {
  const std::optional<uint64_t> version = ParseUnsigned(TakeLine(file, kHeadTitle).value_or(""));
  if (!version)
    return absl::FailedPreconditionError(Cat(kPublishedHeadFile, " is no head of a symdb index"));
  if (*version != kPublishedVersion) {
    return absl::FailedPreconditionError(Cat("it is published in format ", *version,
                                             " and this symdb reads format ", kPublishedVersion,
                                             ": use a newer symdb"));
  }
  const std::optional<std::string_view> checksum = TakeLine(file, "sha256 ");
  const std::optional<std::string_view> signature = TakeLine(file, "signature ");
  if (!signature || checksum != HexOf(DigestOf(file))) return Damaged("its head is damaged");
  if (key != nullptr) RETURN_IF_ERROR(key->Verify(file, *signature));
  PublishedHead head{.is_signed = *signature != "none"};
  Decoder decoder(file);
  decoder(head);
  if (!decoder.ok() || !decoder.done() || !std::ranges::all_of(head.runs, AreInOrder))
    return Damaged("its head is malformed");
  if (head.index_format > kFormatVersion) {
    return absl::FailedPreconditionError(Cat("it has format ", head.index_format,
                                             " and this symdb reads format ", kFormatVersion,
                                             ": use a newer symdb"));
  }
  return head;
}

}  // namespace symdb::db
