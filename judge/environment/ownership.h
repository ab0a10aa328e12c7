// Which packages claim which files.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>
#include "judge/environment/environment.h"

namespace symdb {

class Ownership {
 public:
  // Both must outlive it.
  Ownership(Tree& tree, const Environment& environment);

  struct Claim {
    const InstalledPackage* package;
    const RecordedFile* file;
  };
  // Of the file that `path` leads to.
  std::span<const Claim> Claims(const std::string& path) const;
  // Of that very name, even if it is a link.
  std::span<const Claim> ClaimsOfName(const std::string& path) const;
  const InstalledPackage* Owner(const std::string& path) const;
  // Or else the package whose folder it lies in.
  const InstalledPackage* EnclosingPackage(const std::string& path) const;
  FileRef Refer(const std::string& path) const;  // With its owner.
  bool InEnvironment(const std::string& path) const;

 private:
  Tree& tree_;
  const Environment& environment_;
  std::map<std::string, std::vector<Claim>> claims_;
};

}  // namespace symdb
