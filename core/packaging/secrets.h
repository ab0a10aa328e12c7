// Addresses as they may be stored and shown.
//
// A private index can have its token anywhere: as the user, as the password, in the query, or as
// any folder of the path, and nothing in the address says which. So symdb keeps only what it knows
// to be no secret: the scheme, the host, the folders that registries have by convention, and a
// plain name at the end. Each run of other folders becomes "***" and six hex digits of its hash,
// which tell two indexes of one host apart and are too few to recover a token from.
//
//   https://me:hush@host/x7Kq2/team/simple/?key=1   ->   https://host/***5c01e2/simple/
//   https://host/t/x7Kq2/bioconda/linux-64          ->   https://host/bioconda/linux-64
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace symdb {

// A path, a channel's name and an address that it has made stay as they are.
std::string PublicAddress(std::string_view url);

// The same for each address in a message or a requirement.
std::string WithoutSecrets(std::string_view text);

// For a command, which needs the whole path: the address without its credentials. Nothing if a
// folder of the path is more than a few short words in lower case, and so may be a token.
std::optional<std::string> AddressForCommand(std::string_view url);

// Whether two addresses lead to one index or channel. Either may be a public address.
bool IsSameSource(std::string_view a, std::string_view b);

// Whether the channel at `address` is the one that a requirement names, by name or by address.
bool IsChannel(std::string_view address, std::string_view named);

}  // namespace symdb
