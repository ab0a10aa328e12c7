#pragma once

#include <string>

#include "core/base/status.h"
#include "core/results/maintenance.h"
#include "core/results/queries.h"
#include "db/generations.h"

namespace symdb::db {

// Reads the whole index: every block's checksum, and whether the records agree with each other.
// Each symbol table is rebuilt and compared with the hash that it had when its package was read.
// Damage is a result, also if it kept the index from opening; an error means that there is no index
// to check.
StatusOr<VerifyResult> Verify(StatusOr<Generation> generation);

}  // namespace symdb::db
