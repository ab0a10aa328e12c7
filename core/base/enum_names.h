// An enum that appears in output declares its spellings once, in the order of its values, as
// `constexpr auto Spellings(Enum)`. Values are stored in the index: append, never reorder.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace symdb {

template <class... Texts>
constexpr std::array<std::string_view, sizeof...(Texts)> Spelled(Texts... texts) {
  return {texts...};
}

template <class Enum>
constexpr std::string_view Name(Enum value) {
  constexpr auto kNames = Spellings(Enum{});
  return kNames[static_cast<size_t>(value)];
}

template <class Enum>
constexpr size_t ValueCount() {
  return Spellings(Enum{}).size();
}

template <class Enum>
constexpr std::optional<Enum> FromName(std::string_view name) {
  for (size_t i = 0; i < ValueCount<Enum>(); ++i) {
    if (Name(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace symdb
