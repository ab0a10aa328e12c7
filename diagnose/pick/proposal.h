// One solution of a resolver's, with what is known of each of its packages.
#pragma once

#include <memory>

#include "diagnose/pick/pairs.h"

namespace symdb::pick {

struct Member {
  PackageRef package;
  std::optional<Build> build;           // Nothing if it is not indexed.
  const LockedBuild* locked = nullptr;  // Null if the installed files stay.
  bool is_kept = false;                 // It is installed, and may not change.
};

class Proposal {
 public:
  static StatusOr<std::unique_ptr<Proposal>> Of(Lock lock, const PickQuestion& question,
                                                Candidates& candidates, Index& index);

  const Lock& lock() const { return lock_; }
  std::span<const LockedBuild> builds() const { return builds_; }  // That would be installed.
  std::span<const Member> members() const { return members_; }     // Those, and the ones that stay.
  const Member* Find(std::string_view name) const;

 private:
  Lock lock_;
  std::vector<LockedBuild> builds_;
  std::vector<Member> members_;
};

}  // namespace symdb::pick
