// The reader of each format. `path` is where the text is from, and relative paths start there.
#pragma once

#include "indexer/lists/package_list.h"

namespace symdb {

// pip_requirements.cc.
Status ParsePipRequirements(std::string_view text, const std::string& path, PackageList& list);

// conda_lists.cc.
Status ParseCondaEnvironment(const std::string& text, const std::string& path, PackageList& list);
void ParseCondaSpecs(std::string_view text, PackageList& list);
StatusOr<Lock> ParseExplicitList(std::string_view text, const std::string& path, bool is_foreign);
StatusOr<Lock> ParsePixiLock(const std::string& text, const std::string& path);

// toml_locks.cc: uv.lock, pylock.toml, poetry.lock and pdm.lock.
StatusOr<Lock> ParseTomlLock(std::string_view text, const std::string& path);

// The raw hash in "sha256:HEX" or "HEX". Empty for any other.
std::string Sha256In(std::string_view text);

// The address of a file that a list names, perhaps by a relative path.
std::string AddressFrom(const std::string& path, const std::string& place);

}  // namespace symdb
