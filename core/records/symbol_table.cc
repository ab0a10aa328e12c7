#include "core/records/symbol_table.h"

#include <xxhash.h>

#include <algorithm>

#include "core/base/limits.h"

namespace symdb {
namespace {

// Sorting these is several times cheaper than sorting names that share long prefixes.
struct Fingerprint {
  uint64_t high;
  uint64_t low;
  uint32_t index;
};

Fingerprint FingerprintOf(const Symbol& symbol, uint32_t index) {
  const SymbolAttributes& attributes = symbol.attributes;
  uint64_t seed = attributes.traits.Pack();
  if (!attributes.version.empty() || !attributes.origin.empty()) {
    seed = XXH3_64bits_withSeed(attributes.version.data(), attributes.version.size(), seed);
    seed = XXH3_64bits_withSeed(attributes.origin.data(), attributes.origin.size(), seed);
  }
  const XXH128_hash_t hash = XXH3_128bits_withSeed(symbol.name.data(), symbol.name.size(), seed);
  return {hash.high64, hash.low64, index};
}

}  // namespace

Status SymbolTable::Add(Side side, const Symbol& symbol) {
  if (symbol.name.size() > limits::kNameBytes) {
    return OverLimit("a symbol name is longer than the limit of ", Grouped(limits::kNameBytes),
                     " bytes");
  }
  if (size() >= limits::kSymbols) {
    return OverLimit("more than the limit of ", Grouped(limits::kSymbols), " symbols");
  }
  text_bytes_ +=
      symbol.name.size() + symbol.attributes.version.size() + symbol.attributes.origin.size();
  if (text_bytes_ > limits::kAllNameBytes) {
    return OverLimit("symbol names pass the limit of ", Grouped(limits::kAllNameBytes), " bytes");
  }
  symbols_[static_cast<size_t>(side)].push_back(symbol);
  return OkStatus();
}

void SymbolTable::Seal() {
  std::vector<uint64_t> content;
  content.reserve(2 * size() + 2);
  for (std::vector<Symbol>& symbols : symbols_) {
    std::vector<Fingerprint> prints;
    prints.reserve(symbols.size());
    for (uint32_t i = 0; i < symbols.size(); ++i) prints.push_back(FingerprintOf(symbols[i], i));
    std::sort(prints.begin(), prints.end(), [](const Fingerprint& a, const Fingerprint& b) {
      return a.high != b.high ? a.high < b.high : a.low < b.low;
    });
    for (size_t i = 0; i < prints.size(); ++i) {
      const Fingerprint& print = prints[i];
      if (i > 0 && print.high == prints[i - 1].high && print.low == prints[i - 1].low) {
        symbols[print.index].name = {};
      } else {
        content.push_back(print.high);
        content.push_back(print.low);
      }
    }
    std::erase_if(symbols, [](const Symbol& symbol) { return symbol.name.empty(); });
    content.push_back(symbols.size());
  }
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(content.data(), content.size() * 8));
  std::memcpy(hash_.data(), canonical.digest, hash_.size());
}

}  // namespace symdb
