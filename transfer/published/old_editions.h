// A folder that an earlier symdb published into may still offer secrets (db/old_secrets.h), in the
// pieces of earlier editions. It is searched once, and its lock file then says that it is clean.
#pragma once

#include "db/published/edition.h"

namespace symdb {

// Apart from the pieces of `current`.
StatusOr<bool> HasPiecesWithSecrets(const std::string& folder, const File& lock,
                                    const db::Edition& current);

Status MarkAsClean(File& lock);

}  // namespace symdb
