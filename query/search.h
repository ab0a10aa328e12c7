// Finding names by a part of their text, mangled or demangled.
#pragma once

#include "query/catalog.h"

namespace symdb {

struct Pattern {
  // A substring. If it has one of *?[ it also matches the whole name as a glob.
  std::string text;
  bool regex = false;  // RE2's syntax instead, anywhere in the name.
  bool ignore_case = false;
  bool scan = false;  // Read every name, whatever the postings say.
};

StatusOr<SearchResult> Search(Catalog& catalog, const Pattern& pattern, const Filter& filter,
                              const Page& page);

// The words of demangled text that are sure to be in the mangled name too.
std::vector<std::string_view> IdentifiersOf(std::string_view text, size_t shortest = 3);

// Visits the raw names that hold all of `words`.
Status ForEachNameHolding(db::JointReader& reader, std::span<const std::string_view> words,
                          const std::function<void(std::string_view)>& visit);

}  // namespace symdb
