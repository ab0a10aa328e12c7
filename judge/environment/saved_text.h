// The grammar of a saved report: fields of text that end in a tab or a line break.
//
// saved.cc lists each record's fields once, in a function that takes a Writer or a Reader.
#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include "core/base/limits.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "core/records/binary_facts.h"
#include "judge/environment/path_disguise.h"

namespace symdb::saved {

inline constexpr uint64_t kReportVersion = 3;

template <class T>
concept FactWithParts =
    std::same_as<T, Platform> || std::same_as<T, VersionNeed> || std::same_as<T, Filtee> ||
    std::same_as<T, NumpyBuild> || std::same_as<T, OrdinalRange>;

// Fields that may say where the user works: a path or a list of them, and a text that may hold one.
struct Path {
  std::string& text;
};
struct MayHoldPath {
  std::string& text;
};

class Writer {
 public:
  explicit Writer(PathDisguise& disguise, FactText kind = FactText::kPlain)
      : disguise_(disguise), kind_(kind) {}

  template <class... Values>
  void operator()(Values&&... values) {
    (Put(values), ...);
  }
  template <class Items, class Each>
  void List(Items& items, Each each) {
    Put(items.size());
    for (auto& item : items) each(item);
  }
  // Each that is not empty or zero, as its name, the number of its fields and those fields. An
  // empty name ends them.
  void Facts(Binary& binary) {
    ForEachFact(binary, [this](FactTag tag, auto& value) {
      Writer fact(disguise_, tag.text);
      fact(value);
      if (fact.is_default_) return;
      (*this)(tag.name, std::ranges::count(fact.out_, '\t'));
      out_ += fact.out_;
    });
    Put(std::string_view());
  }
  static uint64_t version() { return kReportVersion; }
  void EndLine() { out_.back() = '\n'; }
  std::string& out() { return out_; }

 private:
  void Put(std::string_view text) {
    is_default_ = is_default_ && text.empty();
    for (const char c : text) {
      if (c == '%' || static_cast<uint8_t>(c) < ' ') {
        Append(out_, '%', ToHex({&c, 1}));
      } else {
        out_ += c;
      }
    }
    out_ += '\t';
  }
  void Put(std::string& text) {
    switch (kind_) {
      case FactText::kPlain:
        return Put(std::string_view(text));
      case FactText::kBytes:
        return Put(ToHex(text));
      case FactText::kPaths:
        return Put(Path{text});
      case FactText::kMayHoldPaths:
        return Put(MayHoldPath{text});
    }
  }
  void Put(TableHash& hash) { Put(ToHex({hash.data(), hash.size()})); }
  template <class T>
  void Put(std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  template <class T>
  void Put(std::vector<T>& items) {
    List(items, [this](T& item) { Put(item); });
  }
  template <FactWithParts T>
  void Put(T& fact) {
    Fields(*this, fact);
  }
  void Put(const Path& path) { Put(disguise_.Of(path.text)); }
  void Put(const MayHoldPath& field) {
    const std::string text = WithoutSecrets(field.text);
    const size_t address = text.find("file://");
    if (address != std::string::npos)
      return Put(Cat(text.substr(0, address), "file:", disguise_.Of(text.substr(address + 5))));
    const bool has_path = text.find_first_of("/\\") != std::string::npos && !Contains(text, "://");
    Put(has_path ? disguise_.Of(text) : text);
  }
  template <class T>
  void Put(const T& number)
    requires std::integral<T> || std::is_enum_v<T>
  {
    is_default_ = is_default_ && number == T();
    Append(out_, static_cast<uint64_t>(number), '\t');
  }

  PathDisguise& disguise_;
  const FactText kind_;  // Of all text that it is given.
  bool is_default_ = true;
  std::string out_;
};

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text) {}

  template <class... Values>
  void operator()(Values&&... values) {
    (Get(values), ...);
  }
  template <class Items, class Each>
  void List(Items& items, Each each) {
    uint64_t count = 0;
    Get(count);
    items_ += count;
    ok_ = ok_ && count <= limits::kSymbols && items_ <= limits::kReportItems;
    for (; count > 0 && ok_; --count) each(items.emplace_back());
  }
  void Facts(Binary& binary) {
    for (std::string_view name; ok_ && !(name = Next()).empty();) {
      uint64_t unread = 0;
      Get(unread);
      ForEachFact(binary, [&](FactTag tag, auto& value) {
        if (tag.name != name) return;
        is_hex_ = tag.text == FactText::kBytes;
        Get(value);
        is_hex_ = false;
        unread = 0;
      });
      for (; unread > 0 && ok_; --unread) Next();
    }
  }
  uint64_t ReadVersion() {
    Get(version_);
    return version_;
  }
  uint64_t version() const { return version_; }
  void EndLine() {}
  void Fail() { ok_ = false; }
  bool ok() const { return ok_; }

 private:
  std::string_view Next() {
    const std::string_view field =
        ConsumeWhile(text_, [](char c) { return static_cast<uint8_t>(c) >= ' '; });
    ConsumePrefix(text_, "\r");
    ok_ = ok_ && (ConsumePrefix(text_, "\t") || ConsumePrefix(text_, "\n"));
    return field;
  }
  void Get(std::string& text) {
    text = is_hex_ ? FromHex(Next()).value_or("") : PercentDecode(Next());
  }
  void Get(TableHash& hash) { FromHex(Next()).value_or("").copy(hash.data(), hash.size()); }
  template <class T>
  void Get(std::optional<T>& value) {
    bool is_present = false;
    Get(is_present);
    if (is_present) Get(value.emplace());
  }
  template <class T>
  void Get(std::vector<T>& items) {
    List(items, [this](T& item) { Get(item); });
  }
  template <FactWithParts T>
  void Get(T& fact) {
    Fields(*this, fact);
  }
  void Get(Path& path) { Get(path.text); }
  void Get(MayHoldPath& field) { Get(field.text); }
  template <class T>
  void Get(T& value)
    requires std::integral<T> || std::is_enum_v<T>
  {
    std::optional<uint64_t> number = ParseUnsigned(Next());
    if constexpr (std::is_enum_v<T>) {
      if (number >= ValueCount<T>()) number.reset();
    }
    ok_ = ok_ && number;
    value = static_cast<T>(number.value_or(0));
  }

  std::string_view text_;
  uint64_t version_ = 0;
  uint64_t items_ = 0;
  bool is_hex_ = false;
  bool ok_ = true;
};

}  // namespace symdb::saved
