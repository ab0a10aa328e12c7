// One package as several indexes have it together.
//
// The user has indexed torch 2.3.0 and 2.9.1, and the built-in index has 2.3.1 and 2.9.1. Together
// they are three builds in one roster. The libtorch_cpu of both is one family, whose bands are
// first the user's and then the built-in ones. One of the two records of 2.9.1 is hidden.
#pragma once

#include <set>

#include "db/reader.h"

namespace symdb::db {

class JointPackage {
 public:
  // Of a file that several indexes have, the record of the newest reader counts, or else the first.
  static StatusOr<JointPackage> Read(std::span<Reader> layers, std::string_view key);

  const Directory& directory() const { return directory_; }
  // The indexes that have the package.
  const std::vector<uint32_t>& layers() const { return layers_; }
  // Only if they are several.
  const std::optional<Roster>& roster() const { return roster_; }
  bool IsHidden(uint32_t number) const { return hidden_.contains(number); }

  struct StoredBand {
    uint32_t layer = 0;
    uint32_t family = 0;
    uint32_t band = 0;
  };
  StatusOr<StoredBand> Locate(uint32_t family, uint32_t band) const;
  StatusOr<uint32_t> FamilyOf(uint32_t layer, uint32_t stored_family) const;

 private:
  void AddFamilies(uint32_t layer, const Directory& stored);
  Status JoinRosters(std::span<Reader> layers, std::string_view key);

  Directory directory_;
  std::vector<uint32_t> layers_;
  std::vector<std::vector<uint32_t>> families_;  // By layer and stored number.
  std::vector<std::vector<StoredBand>> bands_;   // By family and band.
  std::optional<Roster> roster_;
  std::set<uint32_t> hidden_;
};

// An artifact's number among those of several indexes.
inline uint32_t JointNumber(uint32_t stored_number, size_t layer, size_t layer_count) {
  return static_cast<uint32_t>(stored_number * layer_count + layer);
}

}  // namespace symdb::db
