#include "core/url.h"

#include "core/text.h"

namespace symdb {

std::string WithoutCredentials(std::string_view url) {
  constexpr size_t kNone = std::string_view::npos;
  const size_t scheme = url.find("://");
  if (scheme == kNone) return std::string(url);
  std::string_view rest = url.substr(scheme + 3);
  // A password may hold a "?" or "#" that nobody escaped.
  if (const size_t at = rest.substr(0, rest.find('/')).rfind('@'); at != kNone)
    rest.remove_prefix(at + 1);
  std::string plain(rest.substr(0, rest.find_first_of("?#")));
  if (const size_t token = plain.find("/t/");
      token != kNone && token == plain.find('/') && plain.find('/', token + 3) != kNone) {
    plain.erase(token, plain.find('/', token + 3) - token);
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

}  // namespace symdb
