// Wording and layout that several answers share. What these return is safe to print.
#pragma once

#include <string>
#include <vector>

#include "core/records/binary.h"
#include "core/results/queries.h"

namespace symdb {

std::string Bytes(uint64_t bytes);  // "2.6 GB".
std::string Duration(double seconds);

// "a", "a and b", "a, b and c".
std::string Listed(const std::vector<std::string>& items);

// Aligned columns, two spaces apart. Makes the cells printable. `align` has an 'r' for each column
// that is set flush right.
std::string Columns(const std::vector<std::vector<std::string>>& rows, std::string_view indent,
                    std::string_view align = "");

// Lines that say what a question was put to, and which of the named packages are not indexed.
std::string SearchedLines(const Searched& searched);
std::string NotIndexedLines(const Searched& searched);

// A line that says how to see the rest of a cut list; empty if it is whole.
std::string CutLine(const Paging& paging, uint64_t shown, std::string_view rows);

// Shown as it is, whatever marks it has.
std::string MarkdownText(std::string_view text);

std::string PlatformsOf(const ArtifactInfo& artifact);
std::string SkippedPhrase(const std::vector<SkipCount>& skipped);

// "NumPy 1.x", or "NumPy 1.19 or later".
std::string NumpyPhrase(const NumpyBuild& build);

}  // namespace symdb
