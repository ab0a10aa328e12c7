// Makes one environment's folder like another: a trial's copy, a backup, or the real one again.
//
// A copy of a 5 GB environment takes well under a second, since code and large files are hard
// links. That is safe because installers replace such a file, and do not write into it. Small files
// of any other kind, such as conda-meta/history, may be written into, and are really copied.
#pragma once

#include <string>
#include <vector>
#include "core/base/status.h"

namespace symdb::cure {

// The folder within a prefix in which `fix` keeps its copies.
inline constexpr std::string_view kWorkFolder = ".symdb";
// Within that, what could not be deleted yet.
inline constexpr std::string_view kInUseFolder = "in-use";

// A script or a variable, in which each mention of one prefix is replaced.
std::string WithOtherPrefix(std::string_view text, const std::string& from, const std::string& to);

// The outermost paths, from the prefix on, that one has and the other lacks or has otherwise.
// Bytecode counts only in a folder where something else differs.
std::vector<std::string> Differences(const std::string& from, const std::string& to);

enum class Copying : uint8_t {
  kForTrial,  // Scripts and links that name the prefix then name the copy.
  kAsUsual,
  kWithoutLinks,
  kOnlyLinks,  // So it takes no room.
};
// Makes each of the paths in `to` as it is in `from`, which may lack it.
Status CopyPaths(const std::string& from, const std::string& to,
                 const std::vector<std::string>& paths, Copying copying);

// Both steps.
Status Mirror(const std::string& from, const std::string& to, Copying copying);

uint64_t BytesOfPaths(const std::string& prefix, const std::vector<std::string>& paths);

}  // namespace symdb::cure
