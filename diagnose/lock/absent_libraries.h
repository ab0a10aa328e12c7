// What an environment that is built from a lock does about the libraries that it lacks.
//
// torch needs libc.so.6, which no package has, and libcudnn.so.9, whose package may not be indexed.
// Neither is a fault, so an empty library stands in for each, and what they may define counts as
// bound. A library is missing only if the evidence says so: a locked package has it in another
// version, or nothing is left that could supply it.
#pragma once

#include <map>
#include <set>
#include <string>

#include "diagnose/check/local_platform.h"
#include "diagnose/environment/environment.h"
#include "query/index.h"

namespace symdb {

class AbsentLibraries {
 public:
  // `unseen` are the packages whose binaries are not in the tree. The others must outlive it.
  AbsentLibraries(Tree& tree, const Environment& environment, Index& index, LocalPlatform& local,
                  std::set<std::string> unseen);

  // Null if the library is missing.
  Tree::ObjectPtr StandInFor(const std::string& name);
  bool MayDefine(const Binary& consumer, const Symbol& symbol);

  // Those that were left to the system, though not every system has them.
  const std::set<std::string>& of_host() const { return of_host_; }
  const Status& status() const { return status_; }  // Of the reads of the index.

 private:
  bool IsOfLockedPackage(const std::string& name, std::span<const ArtifactPtr> holders) const;
  Tree::ObjectPtr HostsCopy(const std::string& name);
  bool IsUnknown(const std::string& name);
  std::set<std::string> AllNeedsOf(const Binary& consumer);
  bool HasHomeInLock(const Binary& consumer, const Symbol& symbol);
  const ObjectFile* FileNamed(const std::string& name);

  Tree& tree_;
  const Environment& environment_;
  Index& index_;
  LocalPlatform& local_;
  const std::set<std::string> unseen_;
  std::multimap<std::string, const InstalledPackage*> owners_;  // By a library's name.
  std::map<std::string, std::string> paths_;                    // Likewise.
  std::set<std::string> stood_in_;
  std::set<std::string> of_host_;
  Status status_;
};

}  // namespace symdb
