#include "core/packaging/url.h"

#include <algorithm>
#include "core/base/text.h"

namespace symdb {

std::string WithoutCredentials(std::string_view url) {
  constexpr size_t kNone = std::string_view::npos;
  const size_t scheme = url.find("://");
  if (scheme == kNone) {  // conda may name a channel by its host alone.
    const std::string_view first = url.substr(0, url.find('/'));
    const bool host = Contains(first, ".") && !first.starts_with('.') && Contains(url, "/t/");
    return host ? WithoutCredentials(Cat("://", url)).substr(3) : std::string(url);
  }
  std::string_view rest = url.substr(scheme + 3);
  // A password may hold a "?", "#" or "/" that nobody escaped. With a "/", what then looks like the
  // port is no number.
  std::string_view authority = rest.substr(0, rest.find('/'));
  if (const size_t colon = authority.rfind(':'); colon != kNone && !Contains(authority, "@") &&
                                                 !authority.ends_with(']') &&
                                                 !AllDigits(authority.substr(colon + 1)))
    authority = rest;
  if (const size_t at = authority.rfind('@'); at != kNone) rest.remove_prefix(at + 1);
  std::string plain(rest.substr(0, rest.find_first_of("?#")));
  if (const size_t token = plain.find("/t/");
      token != kNone && token + 3 < plain.size() && !url.starts_with("file:")) {
    plain.erase(token, std::min(plain.find('/', token + 3), plain.size()) - token);
  }
  return Cat(url.substr(0, scheme + 3), plain);
}

std::string ChannelName(std::string_view channel) {
  const std::string plain = WithoutCredentials(channel);
  std::string_view name = plain;
  ConsumeSuffix(name, "/");
  const std::string_view last = BaseName(name);
  if (last != name && (last == "noarch" || last.starts_with("linux-") || last.starts_with("osx-") ||
                       last.starts_with("win-")))
    name = DirName(name);
  return std::string(name);
}

std::string PercentEncode(std::string_view text, std::string_view kept) {
  std::string out;
  for (const char c : text) {
    const bool plain = IsWordChar(c) || c == '.' || c == '-' || Contains(kept, {&c, 1});
    out += plain ? std::string(1, c) : '%' + ToHex({&c, 1});
  }
  return out;
}

bool IsChannel(std::string_view address, std::string_view named) {
  return ('/' + ChannelName(address)).ends_with('/' + ChannelName(named));
}

}  // namespace symdb
