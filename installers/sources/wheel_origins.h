// Where each wheel comes from, and so which indexed builds may be offered in its place.
//
// A team has `own` 2.0 in its private index, and the public index has a stranger's `own` 1.5. If
// the package is tied to a source (ties.h), only that one counts. pip has no ties, and asks every
// index. There the installed version tells: only a source that has it is taken for the package's
// home.
#pragma once

#include <map>
#include <set>
#include <span>

#include "installers/sources/owner.h"

namespace symdb {

// What the user has said outside any settings.
struct NamedSources {
  std::vector<WheelSource> wheels;    // By the flags of this command.
  std::vector<std::string> channels;  // Likewise.
  std::set<std::string> earlier;      // By those of earlier ones, as ArtifactInfo::source has them.
  bool index_is_published = false;  // Its publisher's sources are taken for mirrors of the user's.
};

class WheelOrigins {
 public:
  // Both must outlive it.
  WheelOrigins(const Owner& owner, const NamedSources& named);

  const WheelSettings& settings() const { return settings_; }

  // To look for other builds in. The flags replace all sources but those that a package is tied to.
  const WheelSources& sources() const { return sources_; }

  // Drops the files that are not from the package's home. What is left then decides each match.
  void NarrowListing(const std::string& name, const std::set<ListedRelease>& releases,
                     std::vector<ListedFile>& files);

  // One for each. `builds` are all the indexed ones of a package.
  std::vector<SourceMatch> Match(std::span<const ArtifactPtr> builds) const;

  // The wheels of a package in the folders of links on this machine.
  std::vector<ListedFile> LocalFilesOf(const std::string& name) const;

  // Tells it what its command has to say of sources.
  void FillIn(Installation& installation) const;

 private:
  std::vector<WheelSource> RivalsFor(const std::string& name) const;
  bool IsPrivate(const WheelSource& source) const;
  bool NamesNoIndex() const;
  std::set<std::string> HomesByListing(const ArtifactInfo& installed,
                                       const std::set<ListedRelease>& releases,
                                       std::span<const ListedFile> files) const;
  std::optional<WheelSource> KnownSourceOf(const ArtifactInfo& build) const;
  SourceMatch::Kind KindOf(const ArtifactInfo& build, const std::set<std::string>& homes) const;
  std::optional<WheelSource> SourceToInstallFrom(const ArtifactInfo& build) const;

  const Owner& owner_;
  const NamedSources& named_;
  const WheelSettings settings_;
  WheelSources sources_;
  std::map<std::string, std::vector<ListedFile>> listings_;
  mutable std::optional<std::vector<ListedFile>> local_files_;
};

}  // namespace symdb
