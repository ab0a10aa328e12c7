// The builds that `pick` chooses among, and those that are installed.
#pragma once

#include <map>

#include "diagnose/pick/question.h"

namespace symdb::pick {

// Other packages plug into its libraries, as into torch's.
bool IsHost(std::string_view package);
// It is a host, or NumPy.
bool IsCommonProvider(std::string_view package);
// The package that most of the build's libraries plug into. Empty if there is none.
std::string_view HostOf(const Build& build);
// Whether the first takes a library or NumPy's interface from the second.
bool Links(const Build& consumer, const Build& provider);
// The version, if the requirement allows just one.
std::optional<std::string> ExactVersionOf(const Requirement& requirement);

class Candidates {
 public:
  // Both must outlive it.
  Candidates(const PickQuestion& question, Index& index);

  // The indexed builds that the target and the user's own requirements take, newest first. Of
  // wheels there is one for each version.
  StatusOr<std::span<const Build>> Of(const std::string& name);

  bool IsNamed(std::string_view name) const;
  // The installed packages that stay as they are.
  std::span<const InstalledPackage* const> kept() const { return kept_; }
  const InstalledPackage* FindKept(std::string_view name) const;
  // With the tables of the files on disk.
  StatusOr<Build> BuildOf(const InstalledPackage& package);

  std::vector<Requirement> RequirementsOf(const Build& build,
                                          std::vector<std::string> extras = {}) const;

 private:
  std::set<const InstalledPackage*> PartsOfNamedHosts() const;
  bool IsAllowed(const ArtifactInfo& build) const;

  const PickQuestion& question_;
  const Environment& environment_;
  Index& index_;
  std::vector<const InstalledPackage*> kept_;
  std::map<std::string, std::vector<Build>> builds_;
  std::map<const InstalledPackage*, Build> installed_;
};

}  // namespace symdb::pick
