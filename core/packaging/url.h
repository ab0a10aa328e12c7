// Addresses of indexes and channels, as they may be stored and shown.
#pragma once

#include <string>
#include <string_view>

namespace symdb {

// Without a user, a password, a conda token ("/t/TOKEN/"), a query and a fragment.
std::string WithoutCredentials(std::string_view url);

// A channel's name or address, without credentials and without a subdir at its end.
std::string ChannelName(std::string_view channel);

// Whether the channel at `address` is the one that a requirement names, by name or by address.
bool IsChannel(std::string_view address, std::string_view named);

// Escapes all but letters, digits, "_", ".", "-" and those in `kept`.
std::string PercentEncode(std::string_view text, std::string_view kept = "");

// Marks the source of a wheel that came from a page of links, and not from an index.
inline constexpr std::string_view kFindLinksMark = "find-links+";

}  // namespace symdb
