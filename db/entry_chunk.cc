#include "db/entry_chunk.h"

#include <absl/container/btree_map.h>

#include "db/coding.h"

namespace symdb::db {
namespace {

// Few distinct values occur in a chunk, so each is written once and then referred to by position.
template <class T>
class Dictionary {
 public:
  size_t Position(const T& value) {
    const auto [at, added] = positions_.try_emplace(value, values_.size());
    if (added) values_.push_back(value);
    return at->second;
  }
  const std::vector<T>& values() const { return values_; }

 private:
  absl::btree_map<T, size_t> positions_;
  std::vector<T> values_;
};

}  // namespace

std::string EncodeChunk(std::span<const Entry> entries) {
  Dictionary<SymbolAttributes> attributes;
  Dictionary<uint64_t> table_sets;
  Encoder body;
  NameId previous = 0;
  for (const Entry& entry : entries) {
    body(entry.name % kChunkIds - previous, attributes.Position(entry.attributes),
         table_sets.Position(entry.tables));
    previous = entry.name % kChunkIds;
  }
  Encoder head;
  head(attributes.values().size());
  for (const SymbolAttributes& value : attributes.values()) {
    head(value.traits.Pack(), value.version, value.origin);
  }
  head(table_sets.values());
  return head.bytes() + body.bytes();
}

Status DecodeChunk(std::string_view bytes, uint64_t chunk, std::optional<NameId> only,
                   std::vector<Entry>& entries) {
  thread_local std::vector<SymbolAttributes> attributes;
  thread_local std::vector<uint64_t> table_sets;
  attributes.clear();
  table_sets.clear();
  Decoder decoder(bytes);
  for (uint64_t left = decoder.Count(); left > 0; --left) {
    const std::optional<SymbolTraits> traits = SymbolTraits::Unpack(decoder.Varint());
    if (!traits) decoder.Fail();
    attributes.push_back({traits.value_or(SymbolTraits()), decoder.Text(), decoder.Text()});
  }
  decoder(table_sets);
  for (NameId name = chunk * kChunkIds; !decoder.done();) {
    name += decoder.Below(kChunkIds - name % kChunkIds);
    const uint64_t attribute = decoder.Below(attributes.size());
    const uint64_t tables = decoder.Below(table_sets.size());
    if (!decoder.ok() || (only && name > *only)) break;
    if (!only || name == *only)
      entries.push_back({name, attributes[attribute], table_sets[tables]});
  }
  return decoder.ok() ? OkStatus() : IndexDamaged("a chunk of symbol entries is malformed");
}

}  // namespace symdb::db
