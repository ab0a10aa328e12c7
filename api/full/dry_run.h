// Asks uv, pip or micromamba what it would install.
//
// An installer starts the environment's Python, which runs the packages' .pth files, and it may
// build a source archive, which runs that. symdb runs no package's code. So the installer is taken
// from outside the environment, is told to take only binaries, and is shown a shadow: a temporary
// prefix that holds nothing but a record of each package.
#pragma once

#include <map>

#include "api/full/sources.h"
#include "diagnose/fixes/solver.h"

namespace symdb {

class DryRunSolver : public Solver {
 public:
  // `base` is as for Fetcher.
  DryRunSolver(Call& call, PackageList base) : call_(call), base_(std::move(base)) {}

  std::optional<Resolution> Resolve(const Environment& environment, Ecosystem ecosystem,
                                    const std::vector<std::string>& requirements) override;

 private:
  StatusOr<Resolution> Ask(const Environment& environment, Ecosystem ecosystem,
                           const std::vector<std::string>& requirements);

  Call& call_;
  const PackageList base_;
  std::map<std::vector<std::string>, std::optional<Resolution>> answers_;
  std::set<Ecosystem> given_up_;
};

}  // namespace symdb
