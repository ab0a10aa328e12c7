// The addresses that the user has given to `sync` or `--fetch` for one index. A fix may name these,
// and no others that the index holds: those are the word of whoever made it.
//
// They are kept in the index's folder, with a mark of that very folder, so that they count for
// nothing in a copy that someone has sent.
#pragma once

#include <set>
#include <string>

namespace symdb {

// Each is as ArtifactInfo::source has it, and so holds no secret.
std::set<std::string> ReadNamedSources(const std::string& index_folder);

// It may fail, and a fix then only says less.
void WriteNamedSources(const std::string& index_folder, const std::set<std::string>& labels);

}  // namespace symdb
