// How much several indexes hold together.
#pragma once

#include "db/joint_reader.h"

namespace symdb::db {

struct JointTotals {
  uint64_t artifacts = 0;
  uint64_t packages = 0;
  bool exact = true;  // Otherwise they are those of the largest layer.
};

// What several layers have counts once. Finding that out reads every artifact's hash, so it is done
// only while that takes less than a lookup.
StatusOr<JointTotals> CountTogether(JointReader& reader);

}  // namespace symdb::db
