#include "db/name_block.h"

#include <algorithm>

#include "db/coding.h"

namespace symdb::db {

std::string NameBlock::Encode(std::span<const std::string_view> names) {
  Encoder encoder;
  std::string_view previous;
  for (const std::string_view name : names) {
    const size_t shared =
        std::mismatch(name.begin(), name.end(), previous.begin(), previous.end()).first -
        name.begin();
    encoder(shared, name.substr(shared));
    previous = name;
  }
  return std::move(encoder.bytes());
}

Status NameBlock::Decode(std::string_view bytes) {
  text_.clear();
  ends_.clear();
  Decoder decoder(bytes);
  for (size_t previous = 0; !decoder.done() && ends_.size() < kBlockNames;) {
    const size_t begin = text_.size();
    text_.append(text_, previous, decoder.Below(begin - previous + 1));
    text_.append(decoder.Text());
    ends_.push_back(text_.size());
    previous = begin;
  }
  return decoder.ok() && decoder.done() ? OkStatus()
                                        : IndexDamaged("a block of names is malformed");
}

}  // namespace symdb::db
