#pragma once

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <concepts>
#include <optional>
#include <string>

#include "core/base/enum_names.h"
#include "core/base/escape.h"

namespace symdb {

// Writes one reply: an object that starts with the schema's number. A struct is written as an
// object by a function `JsonFields(JsonWriter&, const T&)`, a range as an array, and an enum by its
// name.
class JsonWriter {
 public:
  // A foreign document follows another's specification, and has no such number.
  enum class Document : uint8_t { kReply, kForeign };

  explicit JsonWriter(Document document = Document::kReply) {
    writer_.StartObject();
    if (document == Document::kReply) Field("schema", 1);
  }

  std::string Finish() {
    writer_.EndObject();
    buffer_.Put('\n');
    return {buffer_.GetString(), buffer_.GetSize()};
  }

  template <class T>
  void Field(std::string_view key, const T& value) {
    Key(key);
    Value(value);
  }

  // Null for empty text.
  void TextOrNull(std::string_view key, std::string_view text) {
    Field(key, text.empty() ? std::nullopt : std::optional(text));
  }

  // `fields` writes the object's fields.
  template <class Fields>
  void Object(std::string_view key, Fields fields) {
    Key(key);
    Item(fields);
  }

  // `items` calls Item or Value for each element.
  template <class Items>
  void Array(std::string_view key, Items items) {
    Key(key);
    writer_.StartArray();
    items();
    writer_.EndArray();
  }

  template <class Fields>
  void Item(Fields fields) {
    writer_.StartObject();
    fields();
    writer_.EndObject();
  }

  template <class T>
  void Value(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      writer_.Bool(value);
    } else if constexpr (std::integral<T>) {
      writer_.Uint64(value);
    } else if constexpr (std::floating_point<T>) {
      writer_.SetMaxDecimalPlaces(3);
      writer_.Double(value);
    } else if constexpr (std::is_enum_v<T>) {
      Text(Name(value));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      Text(value);
    } else if constexpr (requires { value.has_value(); }) {
      value.has_value() ? Value(*value) : static_cast<void>(writer_.Null());
    } else if constexpr (requires { value.begin(); }) {
      writer_.StartArray();
      for (const auto& element : value) Value(element);
      writer_.EndArray();
    } else {
      Item([&] { JsonFields(*this, value); });
    }
  }

 private:
  void Key(std::string_view key) { Plain(key); }

  // Text that needs no escapes, which is nearly all, is copied and not encoded byte by byte.
  void Plain(std::string_view text) {
    writer_.RawValue("", 0, rapidjson::kStringType);
    char* out = buffer_.Push(text.size() + 2);
    out[0] = out[text.size() + 1] = '"';
    text.copy(out + 1, text.size());
  }

  void Text(std::string_view text) {
    if (IsPlainAscii(text)) return Plain(text);
    const std::string valid = ValidUtf8(text);
    writer_.String(valid.data(), static_cast<unsigned>(valid.size()));
  }

  rapidjson::StringBuffer buffer_;
  // ASCII only, so that no control character reaches a terminal raw.
  rapidjson::Writer<rapidjson::StringBuffer, rapidjson::UTF8<>, rapidjson::ASCII<>> writer_{
      buffer_};
};

}  // namespace symdb
