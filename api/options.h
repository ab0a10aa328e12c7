// The makings of a command's list of options, and the groups that several commands share.
#pragma once

#include <vector>

#include "api/command.h"

namespace symdb {

using Options = std::vector<Option>;

template <class T>
std::vector<T> operator+(std::vector<T> left, std::vector<T> right) {
  for (T& item : right) left.push_back(std::move(item));
  return left;
}

Option Flag(std::string_view name, std::string_view help, char letter = 0);
Option TextOption(std::string_view name, std::string_view value, std::string_view help,
                  char letter = 0);
Option PathOption(std::string_view name, std::string_view value, std::string_view help,
                  char letter = 0);
Option NumberOption(std::string_view name, std::string_view value, std::string_view help,
                    char letter = 0);
Option Repeating(Option option);
Option Only(FrontEnds offered, Option option);

Option SigningKeyOption();
Option OsOption(std::string_view help);
Option ArchOption(std::string_view help);
Options PackageFilter();
Options ArtifactFilters();  // By ecosystem, system, architecture and Python.
Options BinaryFilters();    // Those, and by kind.
Options PagingOptions();
Options NetworkOptions();
Options SourceOptions();  // With the network's.
Options ReadingOptions();
Options FetchingOptions(std::string_view help);  // `help` is that of --fetch.

inline constexpr std::string_view kPackageHelp =
    "A name, name==version, or an artifact's file name or SHA-256";

}  // namespace symdb
