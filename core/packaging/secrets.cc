#include "core/packaging/secrets.h"

#include <xxhash.h>

#include <algorithm>
#include <span>

#include "core/base/text.h"
#include "core/packaging/url.h"

namespace symdb {
namespace {

constexpr std::string_view kHiddenMark = "***";
constexpr size_t kMarkHashBytes = 3;

bool IsAmong(std::string_view word, std::string_view words) {
  return !Contains(word, " ") && Contains(words, Cat(' ', word, ' '));
}

bool IsConventionalFolder(std::string_view name) {
  return name.empty() || IsCondaSubdir(name) ||
         IsAmong(name,
                 " simple +simple whl nightly packages files pypi python conda pkgs label main api "
                 "artifactory repository ");
}

bool IsHiddenMark(std::string_view name) {
  return ConsumePrefix(name, kHiddenMark) && name.size() == 2 * kMarkHashBytes && FromHex(name);
}

// "forge", "12" and "cu121" are. "hunter2", "x7Kq2" and "mytoken" are not.
bool IsPlainWordOfName(std::string_view word) {
  constexpr size_t kMostLetters = 9;
  constexpr size_t kMostDigits = 4;
  const std::string_view letters = ConsumeWhile(word, [](char c) { return c >= 'a' && c <= 'z'; });
  if (word.empty())
    return letters.size() <= kMostLetters && !Contains(letters, "token") &&
           !Contains(letters, "secret");
  return AllDigits(word) && word.size() <= kMostDigits &&
         (letters.size() <= 1 || IsAmong(letters, " cu cuda rocm py cp torch "));
}

// Such as people give to a channel or a page, and no generator gives to a token.
bool IsPlainName(std::string_view name) {
  constexpr size_t kLongestName = 32;
  std::string spaced = ReplaceAll(ReplaceAll(name, "%2B", "+"), "%2b", "+");
  std::ranges::replace_if(spaced, [](char c) { return Contains("-_.+", {&c, 1}); }, ' ');
  return name.size() <= kLongestName && std::ranges::all_of(Words(spaced), IsPlainWordOfName);
}

bool IsPackageFile(std::string_view name) {
  return name.ends_with(".whl") || name.ends_with(".conda") || name.ends_with(".tar.bz2");
}

// `rest` starts with the folder in question. A channel's name stands before its label or its
// subdir.
bool IsKnownToBePublic(std::span<const std::string_view> rest) {
  const std::string_view name = rest[0];
  if (IsConventionalFolder(name) || IsHiddenMark(name)) return true;
  const bool is_last = rest.size() == 1 || (rest.size() == 2 && rest[1].empty());
  if (is_last) return IsPlainName(name) || IsPackageFile(name);
  return (rest[1] == "label" || IsCondaSubdir(rest[1])) && IsPlainName(name);
}

std::string MarkFor(std::string_view hidden) {
  XXH64_canonical_t hash{};
  XXH64_canonicalFromHash(&hash, XXH3_64bits(hidden.data(), hidden.size()));
  return Cat(kHiddenMark, ToHex({reinterpret_cast<const char*>(hash.digest), kMarkHashBytes}));
}

std::string PublicPath(std::string_view path) {
  const std::vector<std::string_view> names = Split(path, '/');
  std::vector<std::string> shown;
  std::string hidden;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!IsKnownToBePublic(std::span(names).subspan(i))) {
      Append(hidden, '/', names[i]);
      continue;
    }
    if (!hidden.empty()) shown.push_back(MarkFor(hidden));
    hidden.clear();
    shown.emplace_back(names[i]);
  }
  if (!hidden.empty()) shown.push_back(MarkFor(hidden));
  return Join(shown, "/");
}

// People leave the scheme out, as in "me:hush@host/simple" and "host.org/t/TOKEN/channel".
bool IsAddressWithoutScheme(std::string_view word) {
  if (word.starts_with('/') || word.starts_with('.')) return false;
  const std::string_view first = word.substr(0, word.find('/'));
  const bool has_login = first.find(':') < first.find('@') && Contains(first, "@") &&
                         !Contains(first, "::");  // That is a C++ name with its version.
  const size_t colon = first.rfind(':');
  const bool has_port = colon != std::string_view::npos && colon + 1 < first.size() &&
                        AllDigits(first.substr(colon + 1)) && Contains(word, "/");
  return has_login || has_port || (Contains(first, ".") && Contains(word, "/t/"));
}

std::string WordWithoutSecrets(std::string_view word) {
  const bool has_scheme = Contains(word, "://");
  if (!has_scheme && !IsAddressWithoutScheme(word)) return std::string(word);
  // What follows the address: the marks of a sentence, or the package in "CHANNEL::numpy=1.26".
  size_t end = word.find_last_not_of("'\"`:;,.)>") + 1;
  const size_t package = word.rfind("::");
  if (package < end && word.find_first_of("/@]", package) == std::string_view::npos) end = package;
  const std::string_view address = word.substr(0, end);
  if (has_scheme) return Cat(PublicAddress(address), word.substr(end));
  const size_t start = std::min(address.find_first_not_of("'\"`(<"), address.size());
  return Cat(address.substr(0, start), PublicAddress(Cat("://", address.substr(start))).substr(3),
             word.substr(end));
}

std::string PublicChannel(std::string_view channel) { return PublicAddress(ChannelName(channel)); }

}  // namespace

std::string PublicAddress(std::string_view url) {
  if (!Contains(url, "://")) return WithoutCredentials(url);
  const std::string plain = WithoutCredentials(url);
  const std::optional<UrlParts> parts = SplitUrl(plain);
  if (!parts || !SplitUrl(url)) return Cat(url.substr(0, url.find("://")), "://", kHiddenMark);
  if (parts->IsFile()) return plain;
  return Cat(parts->scheme, "://", parts->host, PublicPath(parts->path));
}

std::string WithoutSecrets(std::string_view text) {
  if (!Contains(text, "/") && !Contains(text, "@")) return std::string(text);
  std::string out;
  while (!text.empty()) {
    out += ConsumeWhile(text, IsSpace);
    out += WordWithoutSecrets(ConsumeWhile(text, [](char c) { return !IsSpace(c); }));
  }
  return out;
}

std::optional<std::string> AddressForCommand(std::string_view url) {
  std::string plain = WithoutCredentials(url);
  if (!Contains(url, "://")) return plain;
  const std::optional<UrlParts> parts = SplitUrl(plain);
  if (!parts || !SplitUrl(url)) return std::nullopt;
  const auto may_be_shown = [](std::string_view name) {
    return IsConventionalFolder(name) || IsPlainName(name) || IsPackageFile(name);
  };
  if (parts->IsFile() || std::ranges::all_of(Split(parts->path, '/'), may_be_shown)) return plain;
  return std::nullopt;
}

bool IsSameSource(std::string_view a, std::string_view b) {
  return PublicChannel(a) == PublicChannel(b);
}

bool IsChannel(std::string_view address, std::string_view named) {
  if (Contains(named, "://")) return IsSameSource(address, named);
  // A name may be hidden in a public address, and then it is hidden in the same way here.
  const std::string ending = '/' + ChannelName(named);
  return ('/' + ChannelName(address)).ends_with(ending) ||
         PublicChannel(address).ends_with(PublicPath(ending));
}

}  // namespace symdb
