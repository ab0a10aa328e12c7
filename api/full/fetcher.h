// Downloads for the option "fetch", within one limit for the whole command.
#pragma once

#include <map>
#include <set>

#include "api/full/sources.h"

namespace symdb {

class Fetcher {
 public:
  // `base` gives addresses that go before the settings, as a lock file's do.
  Fetcher(Call& call, uint64_t limit_bytes, PackageList base)
      : call_(call), limit_bytes_(limit_bytes), base_(std::move(base)) {}

  // Indexes the next few builds that the diagnosis wants. Returns whether there were any.
  StatusOr<bool> Step(const Diagnosis& diagnosis);

  // Indexes, of each package of the list, the one file that an installer would take.
  Status FetchPinned(const PackageList& list, const Diagnosis& diagnosis);

  // What the listings lacked, or what could not be downloaded.
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  using Key = std::pair<Ecosystem, std::string>;

  void RememberSources(const SyncOptions& options);
  Status ListWanted(const Diagnosis& diagnosis);
  std::vector<ListedFile> FilesToSearch(const WantedPackage& wanted, const Diagnosis& diagnosis);
  std::vector<ListedFile> FilesOfRange(const WantedPackage& wanted, const Diagnosis& diagnosis);
  Status AskIfLarge(const std::vector<ListedFile>& files);
  Status Download(std::vector<ListedFile> files);

  Call& call_;
  uint64_t limit_bytes_;
  const PackageList base_;
  SyncOptions sources_;  // Of every listing so far, for their credentials.
  uint64_t bytes_ = 0;
  std::map<Key, std::vector<ListedFile>> listings_;
  std::map<Key, std::set<std::string>> fetched_versions_;
  std::set<std::string> fetched_urls_;
  std::vector<std::string> failures_;
};

}  // namespace symdb
