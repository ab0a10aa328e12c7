// An index and a plain in-memory copy of it, changed together at random.
#pragma once

#include <map>
#include <random>

#include "core/records/artifact.h"
#include "db/writer.h"
#include "query/catalog.h"
#include "support.h"

namespace symdb {

class Model {
 public:
  Model(uint64_t seed, std::vector<std::string> names);

  // Adds, replaces and removes artifacts, with commits and new writers in between; then commits.
  void Churn(int steps);

  const std::string& folder() const { return folder_.path(); }
  Catalog Open() const { return Catalog(Must(db::OpenCurrent(folder()))); }
  const std::map<std::string, Artifact>& artifacts() const { return artifacts_; }
  const std::vector<std::string>& names() const { return names_; }

  size_t Below(size_t end) { return random_() % end; }
  Filter RandomFilter();

  // The naive answer: every binary of every artifact that the filter allows.
  template <class Visit>
  void ForEachBinary(const Filter& filter, Visit visit) const {
    for (const auto& [sha256, artifact] : artifacts_) {
      if (!Chosen(filter, artifact.info)) continue;
      for (const Binary& binary : artifact.contents.binaries) {
        if (filter.Allows(binary)) visit(artifact.info, binary);
      }
    }
  }
  static bool Chosen(const Filter& filter, const ArtifactInfo& artifact);

 private:
  Binary RandomBinary(std::string path, Platform platform);
  Artifact RandomArtifact();

  std::mt19937_64 random_;
  std::vector<std::string> names_;
  TemporaryFolder folder_;
  std::map<std::string, Artifact> artifacts_;  // By SHA-256.
  int serial_ = 0;
};

}  // namespace symdb
