// The byte grammar of stored values; see docs/format.md.
//
// A record lists its fields once, in a function `Fields(io, record)` that serves both directions:
// `io` is an Encoder or a Decoder.
#pragma once

#include <array>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/status.h"

namespace symdb::db {

// For every sign of damage in an index, so that each comes with the same advice.
template <class... Pieces>
Status IndexDamaged(const Pieces&... pieces) {
  return MarkedAsIndexDamage(Damaged("the index is damaged: ", pieces...));
}

inline void PutVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

class Encoder {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (Put(values), ...);
  }
  // Whether a record goes on with fields that it may leave out.
  static bool HasTail(bool worth_writing) { return worth_writing; }

  // Whether a record has these bytes here.
  bool Mark(std::string_view mark) {
    bytes_.append(mark);
    return true;
  }
  // Fields that each have a number, and are left out if they are empty or zero. `list` passes each
  // number and field to its argument.
  void Tagged(const auto& list) {
    list([this](uint64_t tag, const auto& value) {
      Encoder field;
      field(value);
      if (field.bytes_.find_first_not_of('\0') != std::string::npos) (*this)(tag, field.bytes_);
    });
    Put(0);
  }
  std::string& bytes() { return bytes_; }

 private:
  void Put(std::string_view text) {
    Put(text.size());
    bytes_.append(text);
  }
  void Put(const std::string& text) { Put(std::string_view(text)); }
  template <size_t N>
  void Put(const std::array<char, N>& raw) {
    bytes_.append(raw.data(), N);
  }
  template <class T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  template <class T>
  void Put(const std::vector<T>& items) {
    Put(items.size());
    for (const T& item : items) Put(item);
  }
  template <class T>
  void Put(const T& value) {
    if constexpr (std::integral<T> || std::is_enum_v<T>) {
      PutVarint(bytes_, static_cast<uint64_t>(value));
    } else {
      Fields(*this, const_cast<T&>(value));
    }
  }

  std::string bytes_;
};

// After the first malformed field it gives zeros and empty values, and ok() is false.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : bytes_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (Get(values), ...);
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !bytes_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes_.front());
      bytes_.remove_prefix(1);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    return Fail();
  }
  uint64_t Below(uint64_t end) {
    const uint64_t value = Varint();
    return value < end ? value : Fail();
  }
  // A number of items, each of which takes at least a byte.
  uint64_t Count() { return Below(bytes_.size()); }
  std::string_view Raw(uint64_t size) {
    if (size > bytes_.size()) size = Fail();
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }
  std::string_view Text() { return Raw(Varint()); }
  std::string_view Rest() { return Raw(bytes_.size()); }

  uint64_t Fail() {
    ok_ = false;
    bytes_ = {};
    return 0;
  }
  bool ok() const { return ok_; }
  bool done() const { return bytes_.empty(); }
  bool HasTail(bool /*worth_writing*/) const { return !done(); }
  bool Mark(std::string_view mark) { return ConsumePrefix(bytes_, mark); }
  // Skips the fields that `list` does not know.
  void Tagged(const auto& list) {
    while (const uint64_t stored = Varint()) {
      Decoder field(Text());
      list([&](uint64_t tag, auto& value) {
        if (tag == stored) field(value);
      });
      if (!field.ok()) Fail();
    }
  }

 private:
  void Get(std::string& text) { text = Text(); }
  template <size_t N>
  void Get(std::array<char, N>& raw) {
    Raw(N).copy(raw.data(), N);
  }
  template <class T>
  void Get(std::optional<T>& value) {
    if (Below(2) == 1) Get(value.emplace());
  }
  template <class T>
  void Get(std::vector<T>& items) {
    for (uint64_t left = Count(); left > 0 && ok_; --left) Get(items.emplace_back());
  }
  template <class T>
  void Get(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(Below(ValueCount<T>()));
    } else if constexpr (std::integral<T>) {
      value = static_cast<T>(Varint());
    } else {
      Fields(*this, value);
    }
  }

  std::string_view bytes_;
  bool ok_ = true;
};

}  // namespace symdb::db
