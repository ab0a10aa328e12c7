#include "db/derived_keys.h"

#include "core/abi/demangle.h"
#include "core/abi/library_name.h"
#include "core/records/library_roles.h"
#include "db/keys.h"

namespace symdb::db {
namespace {

constexpr uint32_t kTrigrams = 1U << 18;
constexpr uint32_t kRecent = 4096;

// Six bits a character. Those that are not listed share 0.
constexpr std::array<uint8_t, 256> kClasses = [] {
  constexpr std::string_view kListed = "abcdefghijklmnopqrstuvwxyz0123456789_ :<>(),*&[]~.-=+!'$@?";
  std::array<uint8_t, 256> classes{};
  for (size_t c = 0; c < classes.size(); ++c) {
    classes[c] = static_cast<uint8_t>(kListed.find(Lower(static_cast<char>(c))) + 1);
  }
  return classes;
}();

template <class Visit>
void ForEachTrigram(std::string_view text, Visit visit) {
  uint32_t trigram = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    trigram = (trigram << 6 | kClasses[static_cast<uint8_t>(text[i])]) & (kTrigrams - 1);
    if (i >= 2) visit(trigram);
  }
}

template <class Visit>
void ForEachJunction(std::string_view text, Visit visit) {
  constexpr size_t kSide = 3;
  for (size_t at = kSide; at + kSide <= text.size(); ++at) {
    const char c = text[at];
    size_t width = 0;
    if (c >= 'A' && c <= 'Z') {
      if (text[at - 1] >= 'a' && text[at - 1] <= 'z') width = kSide;
    } else if (c == '_') {
      width = kSide + 1;
    } else if (c == ':' && text[at + 1] == ':') {
      width = kSide + 2;
    }
    if (width == 0 || at + width > text.size()) continue;
    uint64_t word = 0;
    bool letters = true;  // Mangling puts digits and marks anywhere, and nobody searches for those.
    for (const char one : text.substr(at - kSide, kSide + width)) {
      word = word << 8 | static_cast<uint8_t>(Lower(one));
      letters = letters && (IsLetter(one) || one == c);
    }
    if (letters) visit(static_cast<uint32_t>(word * 0x9e3779b97f4a7c15 >> 40));
  }
}

}  // namespace

std::vector<uint32_t> JunctionsOf(std::string_view text) {
  std::set<uint32_t> junctions;
  ForEachJunction(text, [&](uint32_t junction) { junctions.insert(junction); });
  return {junctions.begin(), junctions.end()};
}

uint32_t DerivedVersion() {
  constexpr uint32_t kGenerator = 1;
  return 1000 * kGenerator + DemanglerVersion();
}

std::vector<uint32_t> TrigramsOf(std::string_view text) {
  std::set<uint32_t> trigrams;
  ForEachTrigram(text, [&](uint32_t trigram) { trigrams.insert(trigram); });
  return {trigrams.begin(), trigrams.end()};
}

void DerivedKeys::AddTrigrams(uint64_t block, std::string_view text, std::string& previous) {
  // Neighbours in a block share long prefixes, whose trigrams are known.
  const size_t shared = std::ranges::mismatch(text, previous).in1 - text.begin();
  // This runs for each character of each name. It has no branch, and stays in the nearest cache.
  const std::string_view rest = text.substr(std::max<size_t>(shared, 2) - 2);
  size_t count = block_trigram_count_;
  block_trigrams_.resize(std::max(block_trigrams_.size(), count + rest.size()));
  ForEachTrigram(
      rest, [&count, list = block_trigrams_.data(), bits = in_block_.data()](uint32_t trigram) {
        const uint64_t bit = uint64_t{1} << trigram % 64;
        list[count] = trigram;
        count += size_t{(bits[trigram / 64] & bit) == 0};
        bits[trigram / 64] |= bit;
      });
  block_trigram_count_ = count;
  ForEachJunction(text.substr(std::max<size_t>(shared, 8) - 8), [&](uint64_t junction) {
    const uint64_t posting = junction << 40 | block;
    if (std::exchange(recent_[junction % kRecent], posting) != posting)
      junctions_.push_back(posting);
  });
  previous = text;
}

void DerivedKeys::EndBlock() {
  for (const uint32_t trigram : std::span(block_trigrams_).first(block_trigram_count_)) {
    in_block_[trigram / 64] = 0;
    const uint64_t key = uint64_t{trigram} << 32 | block_ / keys::kSegmentBlocks;
    uint32_t& latest = latest_posting_[trigram];
    if (latest >= postings_.size() || postings_[latest].first != key) {
      latest = postings_.size();
      postings_.emplace_back(key, IdListBuilder());
    }
    postings_[latest].second.Add(block_ % keys::kSegmentBlocks);
  }
  block_trigram_count_ = 0;
  previous_name_.clear();
  previous_text_.clear();
}

void DerivedKeys::AddName(NameId id, std::string_view name) {
  in_block_.resize(kTrigrams / 64);
  latest_posting_.resize(kTrigrams);
  recent_.resize(kRecent, UINT64_MAX);
  if (block_ != id / kBlockNames) EndBlock();
  block_ = id / kBlockNames;
  const NameFacts facts = AnalyzeName(name);
  AddTrigrams(block_, name, previous_name_);
  if (!facts.demangled.empty()) AddTrigrams(block_, facts.demangled, previous_text_);
  // A plain C name is its own key: it is found by an exact lookup.
  if (!facts.demangled.empty() || WithoutNameVersion(name) != name) {
    relatives_.emplace_back(keys::PackRelativeKey(facts.key), id << 8 | facts.key.tag);
  }
}

void DerivedKeys::AddArtifact(const PackageKey& package, const ArtifactContents& contents) {
  std::set<std::pair<Side, std::string_view>> names;
  ForEachLibraryName(contents, [&](const LibraryName& one) { names.emplace(one.side, one.name); });
  for (const auto& [side, name] : names) {
    libraries_.insert(keys::Libraries(side, LibraryKey(name)) + package);
  }
}

Status DerivedKeys::AddStored(Reader& reader) {
  RETURN_IF_ERROR(reader.ForEachName([this](NameId id, std::string_view name) {
    AddName(id, name);
    return OkStatus();
  }));
  return reader.store().Scan(keys::kContents, [this](auto key, auto value) -> Status {
    ASSIGN_OR_RETURN(const ArtifactContents contents, Decode<ArtifactContents>(value));
    AddArtifact(PackageKey(key.substr(1, key.find('\0') - 1)), contents);
    return OkStatus();
  });
}

// In the order of the keys.
template <class Visit>
void DerivedKeys::ForEach(Visit visit) {
  std::sort(junctions_.begin(), junctions_.end());
  for (auto next = junctions_.begin(); next != junctions_.end();) {
    const uint64_t junction = *next >> 40;
    IdListBuilder blocks;
    for (; next != junctions_.end() && *next >> 40 == junction; ++next)
      blocks.Add(*next - (junction << 40));
    visit(keys::Junction(junction), blocks.bytes());
  }
  for (const std::string& key : libraries_) visit(key, "");
  std::sort(relatives_.begin(), relatives_.end());
  for (auto next = relatives_.begin(); next != relatives_.end();) {
    const uint64_t key = next->first;
    IdListBuilder ids;
    for (; next != relatives_.end() && next->first == key; ++next) ids.Add(next->second);
    visit(keys::Relatives(key), ids.bytes());
  }
  EndBlock();
  std::ranges::sort(postings_, {}, &std::pair<uint64_t, IdListBuilder>::first);
  for (const auto& [key, blocks] : postings_)
    visit(keys::Postings(key >> 32, static_cast<uint32_t>(key)), blocks.bytes());
}

void DerivedKeys::Write(Batch& batch) {
  ForEach([&batch](std::string_view key, std::string_view ids) {
    ids.empty() ? batch.Put(key, "") : batch.Merge(key, ids);
  });
}

Status DerivedKeys::Replace(const Store& store, Batch& batch) {
  Cursor stored = store.NewCursor();
  stored.Seek(keys::kDerivedKinds.substr(0, 1));
  const auto delete_before = [&](std::string_view end) {
    while (stored.Within("") && stored.key() < end) {
      if (Contains(keys::kDerivedKinds, stored.key().substr(0, 1))) {
        batch.Delete(stored.key());
        stored.Next();
      } else {
        stored.Seek(std::string(1, static_cast<char>(stored.key().front() + 1)));
      }
    }
  };
  ForEach([&](std::string_view key, std::string_view ids) {
    delete_before(key);
    if (stored.Within("") && stored.key() == key) stored.Next();
    batch.Put(key, ids);
  });
  delete_before("\x7f");
  return stored.status();
}

}  // namespace symdb::db
