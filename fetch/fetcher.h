// Downloads for the option "fetch", within one limit for the whole command.
#pragma once

#include <map>
#include <set>

#include "core/os/temporary_folder.h"
#include "fetch/sources.h"

namespace symdb {

class Fetcher {
 public:
  Fetcher(Call& call, uint64_t limit_bytes, Sources& sources)
      : call_(call), limit_bytes_(limit_bytes), sources_(sources) {}

  // If the usual index cannot be written, it then fills a temporary one, which lasts as long as it
  // does.
  void AllowScratchIndex() { may_use_scratch_ = true; }

  // Indexes the next few builds that the diagnosis wants. Returns whether it has learned anything.
  StatusOr<bool> Step(const Diagnosis& diagnosis);

  // Of each package of the list, the one file that an installer would take, if it is listed.
  StatusOr<std::vector<ListedFile>> ListPinned(const PackageList& list, const Diagnosis& diagnosis);
  Status Download(std::vector<ListedFile> files);

  // What the listings lacked, or what could not be downloaded.
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  using Key = std::pair<Ecosystem, std::string>;

  Status UseScratchIndex();
  void RememberSources(const SyncOptions& options);
  Status ListWanted(const Diagnosis& diagnosis);
  std::vector<ListedFile> FilesToSearch(const WantedPackage& wanted, const Diagnosis& diagnosis);
  std::vector<ListedFile> FilesOfRange(const WantedPackage& wanted, const Diagnosis& diagnosis);
  Status AskIfLarge(const std::vector<ListedFile>& files);

  Call& call_;
  uint64_t limit_bytes_;
  Sources& sources_;
  SyncOptions listed_;  // Of every listing so far, for their credentials.
  bool may_use_scratch_ = false;
  TemporaryFolder scratch_;
  uint64_t bytes_ = 0;
  bool has_new_listings_ = false;
  std::map<Key, std::vector<ListedFile>> listings_;
  std::map<Key, std::set<std::string>> fetched_versions_;
  std::set<std::string> fetched_urls_;
  std::vector<std::string> failures_;
};

}  // namespace symdb
