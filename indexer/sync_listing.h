// The first step of a sync: reads the listings, and spools the files that the choice allows.
#pragma once

#include "indexer/spool.h"
#include "indexer/sync.h"

namespace symdb {

class ListingWalk {
 public:
  struct Observer {
    std::function<void(std::string what, std::string cause)> on_failure;
    // Gets all the files of a project's page, allowed or not. May be null.
    std::function<Status(const std::string& source, const std::string& project,
                         std::span<const ListedFile>)>
        on_page;
  };

  ListingWalk(const SyncOptions& options, HttpClient& http, Observer observer)
      : options_(options),
        choice_(options.choice),
        http_(http),
        lister_(http, options.cache_folder),
        observer_(std::move(observer)) {}

  // A conda build that was withdrawn is spooled too, as yanked and without an address.
  Status Run(Spool& spool);

  // Of the packages that the choice names.
  const ListedReleases& releases() const { return releases_; }

  // The projects that were not listed, since their share of the time was up.
  uint64_t unlisted() const { return unlisted_; }
  bool failed() const { return failed_; }    // Some listing could not be had.
  bool gave_up() const { return gave_up_; }  // And no more were asked for.

 private:
  using ProjectPage = StatusOr<std::optional<std::vector<ListedFile>>>;
  using ProjectPages = std::vector<std::pair<WheelSource, ProjectPage>>;

  bool Stopped() const { return gave_up_ || http_.interrupted(); }
  bool Listed(const Status& listing);
  bool Wants(Ecosystem ecosystem) const;
  Status AddAllowed(std::span<const ListedFile> files, Spool& spool) const;
  std::set<std::string> ProjectsToList();
  const ListedProject* Announced(const std::string& index, const std::string& name) const;
  ProjectPages PagesOf(const std::string& name, std::set<ListedRelease>& releases);
  Status AddPages(const std::string& name, const ProjectPages& pages, Spool& spool);
  Status ListProjects(std::span<const std::string> names, Spool& spool);
  Status ListLinks(const WheelSource& page, Spool& spool);
  Status ListWheels(Spool& spool);
  void ListChannel(const std::string& channel, Spool& spool);

  const SyncOptions& options_;
  const SyncChoice& choice_;
  HttpClient& http_;
  Lister lister_;
  const Observer observer_;
  std::set<std::string> linked_;  // Projects that a page of links has.
  std::map<std::string, std::vector<ListedProject>> announced_;  // By index: its projects, sorted.
  ListedReleases releases_;
  uint64_t unlisted_ = 0;
  bool failed_ = false;
  bool gave_up_ = false;
};

// A channel may offer a build in both formats, and .conda is the faster to read.
void DropOlderFormats(std::vector<ListedFile>& files);

}  // namespace symdb
