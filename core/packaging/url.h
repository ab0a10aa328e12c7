// The parts of an address, such as that of an index or a channel. secrets.h says how one may be
// stored and shown.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace symdb {

// Of "https://me:hush@host:8080/a/b?key=1#part". They point into the text.
struct UrlParts {
  std::string_view scheme;  // "https". It may have a prefix, as in "git+https".
  std::string_view login;   // "me:hush".
  std::string_view host;    // "host:8080".
  std::string_view path;    // "/a/b".
  std::string_view query;   // "?key=1#part".

  bool IsFile() const { return scheme.ends_with("file"); }
};

// Nothing if it has no scheme, or if it is unclear where its password ends. In
// "https://me:a@b/c@host/simple" a client would take "b" for the host, and send that to a resolver.
std::optional<UrlParts> SplitUrl(std::string_view url);

// Without a user, a password, a conda token ("/t/TOKEN/"), a query and a fragment. It can be asked
// for, with the credentials from the user's settings. Its path may still hold a token.
std::string WithoutCredentials(std::string_view url);

// A channel's name or address, without credentials and without a subdir at its end.
std::string ChannelName(std::string_view channel);
bool IsCondaSubdir(std::string_view name);

// Escapes all but letters, digits, "_", ".", "-" and those in `kept`.
std::string PercentEncode(std::string_view text, std::string_view kept = "");

// Between an absolute path and "file:///...". The second is empty for any other address.
std::string FileUrlOf(std::string_view path);
std::string PathOfFileUrl(std::string_view url);

// Marks the source of a wheel that came from a page of links, and not from an index.
inline constexpr std::string_view kFindLinksMark = "find-links+";

}  // namespace symdb
