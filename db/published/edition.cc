#include "db/published/edition.h"

#include <algorithm>

#include "core/os/paths.h"
#include "core/os/temporary_folder.h"
#include "db/coding.h"
#include "db/keys.h"
#include "db/old_secrets.h"
#include "db/published/blocks.h"

namespace symdb::db {
namespace {

constexpr size_t kLeastPieceBytes = size_t{24} << 10;
constexpr size_t kListingPieces = 20 * kBundlePieces;

using Blocks = std::span<const std::string_view>;

// Each block follows its size, so a bundle is its pieces one after the other.
std::string JoinBlocks(Blocks blocks) {
  Encoder encoder;
  for (const std::string_view block : blocks) encoder(block);
  return std::move(encoder.bytes());
}

StatusOr<std::pair<std::string, std::string>> FirstAndLastKey(std::string_view block) {
  Changes changes;
  RETURN_IF_ERROR(changes.AddBlock(block));
  if (changes.all().empty()) return IndexDamaged("a block is empty");
  return std::pair(std::string(changes.all().front().key), std::string(changes.all().back().key));
}

struct Span {
  std::string first_key;
  Blocks blocks;
};

// The changes of one key stay in one piece.
StatusOr<std::vector<Span>> DivideIntoPieces(Blocks blocks) {
  ASSIGN_OR_RETURN(const auto opening, FirstAndLastKey(blocks[0]));
  std::vector<Span> spans = {{opening.first, blocks}};
  size_t bytes = 0;
  for (size_t i = 1; i < blocks.size(); ++i) {
    bytes += blocks[i - 1].size();
    if (bytes < kLeastPieceBytes) continue;
    ASSIGN_OR_RETURN(const auto before, FirstAndLastKey(blocks[i - 1]));
    ASSIGN_OR_RETURN(const auto after, FirstAndLastKey(blocks[i]));
    if (before.second == after.first) continue;
    const size_t shared =
        std::ranges::mismatch(after.first, before.second).in1 - after.first.begin();
    spans.back().blocks = {spans.back().blocks.data(), &blocks[i]};
    spans.push_back({after.first.substr(0, shared + 1), blocks.subspan(i)});
    bytes = 0;
  }
  return spans;
}

// The index itself is not changed, since it may be another user's.
StatusOr<std::shared_ptr<const Store>> CopyWithoutSecrets(const Generation& generation,
                                                          const std::string& folder) {
  Batch batch;
  RETURN_IF_ERROR(RemoveSecrets(*generation.store, batch));
  batch.Put(keys::kClean, keys::Number(generation.meta.generation, 8));
  const std::string original(DirName(generation.store->SortedFiles()[0]));
  RETURN_IF_ERROR(DeriveRocksStore(original, batch, folder, Packing::kRewritten));
  return OpenRocksStore(folder, File());
}

}  // namespace

std::string CutFile::IdentityOf(const std::string& path) {
  const FileFacts facts = FactsOfFile(path).value_or(FileFacts());
  return Cat(BaseName(path), ' ', facts.identity.first, ' ', facts.identity.second, ' ',
             facts.size);
}

StatusOr<std::shared_ptr<const CutFile>> CutFile::Open(const std::string& path) {
  const auto cut = std::make_shared<CutFile>();
  cut->identity_ = IdentityOf(path);
  ASSIGN_OR_RETURN(cut->file_, MappedFile::Open(path));
  ASSIGN_OR_RETURN(cut->blocks_, DataBlocksOf(cut->file_->bytes()));
  if (cut->blocks_.empty()) return IndexDamaged(path, " has no blocks");
  RETURN_IF_ERROR(cut->Cut());
  return cut;
}

PieceRef CutFile::AddBlocks(Blocks blocks) {
  const std::string bytes = JoinBlocks(blocks);
  const Digest digest = DigestOf(bytes);
  contents_[digest] = {.blocks = blocks, .size = bytes.size()};
  return {.digest = digest, .size = bytes.size()};
}

Status CutFile::Cut() {
  ASSIGN_OR_RETURN(const std::vector<Span> spans, DivideIntoPieces(blocks_));
  PieceListing listing;
  for (size_t i = 0; i < spans.size(); ++i) {
    listing.pieces.push_back(AddBlocks(spans[i].blocks));
    listing.pieces.back().first_key = spans[i].first_key;
    const bool last = i + 1 == spans.size();
    if (last || (i + 1) % kBundlePieces == 0) {
      const Blocks bundle(spans[i - i % kBundlePieces].blocks.begin(), spans[i].blocks.end());
      listing.bundles.push_back(AddBlocks(bundle).digest);
    }
    if (last || (i + 1) % kListingPieces == 0) {
      const std::string bytes = listing.Encode();
      listings_.push_back({listing.pieces[0].first_key, DigestOf(bytes), bytes.size()});
      contents_[listings_.back().digest] = {.bytes = bytes, .size = bytes.size()};
      listing = {};
    }
  }
  return OkStatus();
}

std::vector<std::pair<Digest, uint64_t>> CutFile::Files() const {
  std::vector<std::pair<Digest, uint64_t>> files;
  files.reserve(contents_.size());
  for (const auto& [digest, content] : contents_) files.emplace_back(digest, content.size);
  return files;
}

std::optional<std::string> CutFile::Read(const Digest& digest) const {
  const auto found = contents_.find(digest);
  if (found == contents_.end()) return std::nullopt;
  const Content& content = found->second;
  return content.blocks.empty() ? content.bytes : JoinBlocks(content.blocks);
}

StatusOr<Edition> MakeEdition(const Generation& generation, const CutFiles& known) {
  if (generation.store->is_remote())
    return Invalid("the index at ", generation.index_folder, " is published already");
  // From here on, damage would carry a valid hash and signature.
  if (known.empty()) RETURN_IF_ERROR(generation.store->VerifyChecksums());
  std::shared_ptr<const Store> store = generation.store;
  TemporaryFolder scratch;
  ASSIGN_OR_RETURN(const bool may_hold_secrets, MayHoldSecrets(generation));
  if (may_hold_secrets) {
    ASSIGN_OR_RETURN(scratch, TemporaryFolder::Make());
    ASSIGN_OR_RETURN(store, CopyWithoutSecrets(generation, scratch.path() + "/copy"));
  }
  Edition edition{{.index_format = generation.format,
                   .meta = Encode(generation.meta),
                   .run_sizes = store->RunSizes()}};
  for (const std::string& path : store->SortedFiles()) {
    const auto same = std::ranges::find(known, CutFile::IdentityOf(path), &CutFile::identity);
    if (same != known.end()) {
      edition.files.push_back(*same);
    } else {
      ASSIGN_OR_RETURN(edition.files.emplace_back(), CutFile::Open(path));
    }
    edition.head.runs.push_back(edition.files.back()->listings());
  }
  return edition;
}

}  // namespace symdb::db
