// Removes the secrets that an earlier symdb stored.
//
// Up to 0.2.0, an index kept the whole path of a source, and the address in a requirement such as
// "inner @ git+https://bot:hush@host/inner". Decode hides those as it reads a record. But they are
// still in the sorted files, which are published as they are, and so are the earlier values of keys
// that were since changed or deleted. Only rewriting all the files removes them.
//
// Each commit records its own number under keys::kClean. A generation without that record was last
// written by an earlier symdb.
#pragma once

#include "db/generations.h"

namespace symdb::db {

StatusOr<bool> MayHoldSecrets(const Generation& generation);

// Whether this key and its value hold one.
bool HoldsSecret(std::string_view key, std::string_view value);

// Adds the changes that remove them. Commit those with Packing::kRewritten.
Status RemoveSecrets(const Store& store, Batch& batch);

}  // namespace symdb::db
